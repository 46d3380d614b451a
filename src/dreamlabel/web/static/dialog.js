// A dialog with a heading, a button that closes it, and a line for why the server refused.

import { button, element, make, say } from "./dom.js";
import { sentence } from "./wording.js";

export function makeDialog(id, title) {
  const heading = make("h2", { id: `${id}-title` }, title);
  const close = button("Close", () => dialog.close(), "Esc");
  close.ariaKeyShortcuts = "Escape";
  const refusal = make("p", { className: "banner refusal", role: "alert", hidden: true });
  const dialog = Object.assign(element("dialog", "", element("div", "bar", heading, close), refusal), { id });
  dialog.setAttribute("aria-labelledby", heading.id);
  document.body.append(dialog);
  return { dialog, heading, refuse: (why) => say(refusal, why && sentence(why)) };
}

export const textArea = (label, rows) => make("textarea", { ariaLabel: label, rows, dir: "auto" });

export const saveButton = () => make("button", { className: "primary", type: "submit" }, "Save");
