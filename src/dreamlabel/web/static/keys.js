// The keyboard.

const TYPING = "textarea, select, input:not([type=checkbox], [type=radio])";

/** The key in lower case. Where a layout types another script or other signs, it is told by its place. */
function nameOf(event) {
  const key = event.key.toLowerCase();
  if (/^[a-z0-9?/]$/.test(key)) return key;
  if (key === "؟") return "?";
  const place = event.code.match(/^Key([A-Z])$/) ?? (!event.shiftKey && event.code.match(/^Digit([1-9])$/));
  const isLatinSign = /^[!-~]$/.test(key) && event.code.startsWith("Key");
  return place && !isLatinSign ? place[1].toLowerCase() : key;
}

/** `edit` gets each key first and returns whether it used it. `commandFor` is given the key's name. */
export function listenToKeys({ edit, commandFor }) {
  document.addEventListener("keydown", (event) => {
    const isTaken = event.defaultPrevented || event.isComposing || event.altKey;
    if (!event.key || isTaken || document.querySelector("dialog[open]")) return;
    const key = nameOf(event);
    let command;
    if (event.target.matches(TYPING)) {
      if (key === "escape") command = commandFor(key);
      else if (key === "arrowdown" && event.target.type === "search" && edit(event)) event.preventDefault();
    } else if (event.ctrlKey || event.metaKey) {
      if (key === "z" && !event.shiftKey) command = commandFor("u");
    } else if (edit(event)) {
      event.preventDefault();
    } else if (key !== "enter" || event.repeat || !event.target.matches("button, summary")) {
      command = commandFor(key);
    }
    if (!command) return;
    event.preventDefault();
    // A held key would go on to answer questions that nobody has read.
    if (!event.repeat) command();
  });
}
