// A dialog with a heading, a button that closes it, and a line for why the server refused.

import { button, element, say } from "./dom.js";
import { sentence } from "./wording.js";

export function makeDialog(id, title) {
  const heading = Object.assign(element("h2", "", title), { id: `${id}-title` });
  const close = button("Close", () => dialog.close(), "Esc");
  close.ariaKeyShortcuts = "Escape";
  const refusal = Object.assign(element("p", "banner refusal"), { role: "alert", hidden: true });
  const dialog = Object.assign(element("dialog", "", element("div", "bar", heading, close), refusal), { id });
  dialog.setAttribute("aria-labelledby", heading.id);
  document.body.append(dialog);
  return { dialog, heading, refuse: (why) => say(refusal, why && sentence(why)) };
}

export const textArea = (label, rows) =>
  Object.assign(element("textarea"), { ariaLabel: label, rows, dir: "auto" });

export const saveButton = () => Object.assign(element("button", "primary", "Save"), { type: "submit" });
