// The keyboard.

import { byId } from "./dom.js";

/** The digit that a key stands for. On some layouts the number row types other characters. */
function digitOf(event) {
  if (/^[1-9]$/.test(event.key)) return Number(event.key);
  return !event.shiftKey && /^Digit[1-9]$/.test(event.code) ? Number(event.code.at(-1)) : undefined;
}

/** `edit` gets each key first and returns whether it used it. `commands` are keyed by lower-case key. */
export function listenToKeys({ edit, number, commands }) {
  document.addEventListener("keydown", (event) => {
    if (byId("help").open || event.target.matches("input") || event.altKey) return;
    const key = event.key.toLowerCase();
    let command;
    if (event.ctrlKey || event.metaKey) {
      if (key === "z" && !event.shiftKey) command = commands.u;
    } else if (edit(event)) {
      event.preventDefault();
    } else if (key === "enter" && event.target.matches("button") && !event.repeat) {
      return;
    } else {
      const digit = digitOf(event);
      command = commands[key] ?? (digit && (() => number(digit)));
    }
    if (!command) return;
    event.preventDefault();
    // A held key would go on to answer questions that nobody has read.
    if (!event.repeat) command();
  });
}
