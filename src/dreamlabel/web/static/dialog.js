// Dialogs: one to confirm with, and those with a heading and a line for why the server refused.

import { button, byId, element, make, say } from "./dom.js";
import { sentence } from "./wording.js";

export function makeDialog(id, title) {
  const heading = make("h2", { id: `${id}-title` }, title);
  const close = button("Close", () => dialog.close(), "Esc");
  close.ariaKeyShortcuts = "Escape";
  const refusal = make("p", { className: "banner refusal", role: "alert", hidden: true });
  const dialog = make("dialog", { id }, element("div", "bar", heading, close), refusal);
  dialog.setAttribute("aria-labelledby", heading.id);
  document.body.append(dialog);
  return { dialog, heading, refuse: (why) => say(refusal, why && sentence(why)) };
}

export const textArea = (label, rows) => make("textarea", { ariaLabel: label, rows, dir: "auto" });

export const saveButton = () => make("button", { className: "primary", type: "submit" }, "Save");

/** Resolves to whether the person agrees to something that cannot be taken back. */
export function confirmed(title, effect, verb) {
  const dialog = byId("confirm");
  byId("confirm-title").replaceChildren(...title);
  say(byId("confirm-effect"), effect);
  say(byId("confirm-yes"), verb);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}
