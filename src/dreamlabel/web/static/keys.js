// The keyboard. A letter is a command only if it stands alone: one that another follows is typing.

const FIELDS = "textarea, select, input:not([type=checkbox], [type=radio])";
const MODIFIERS = ["Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock"];
const LETTER_WAIT_MS = 300;
const TYPING_PAUSE_MS = 1000;
/** These open a field, which takes what is typed next. */
const AT_ONCE = ["f", "n"];

/** A letter that may yet turn out to begin a word: `{key, text, run, timer}`. */
let waiting = null;
/** When a key was last typed in a view that has no field for it. */
let typedAt = Number.NEGATIVE_INFINITY;

/** The key in lower case. Where a layout types another script or other signs, it is told by its place. */
function nameOf(event) {
  const key = event.key.toLowerCase();
  if (/^[a-z0-9?/]$/.test(key)) return key;
  if (key === "؟") return "?";
  const place = event.code.match(/^Key([A-Z])$/) ?? (!event.shiftKey && event.code.match(/^Digit([1-9])$/));
  const isLatinSign = /^[!-~]$/.test(key) && event.code.startsWith("Key");
  return place && !isLatinSign ? place[1].toLowerCase() : key;
}

const isCovered = () => document.querySelector("dialog[open]") !== null;

/** Typing goes to the view's filter or search. With none, it goes nowhere until there is a pause. */
export function typeIn(text) {
  const field = document.querySelector(".view:not([hidden]) :is(#filter, [type=search])");
  if (!field) {
    typedAt = performance.now();
    return;
  }
  field.hidden = false;
  field.focus();
  field.value = text;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

function takeWaiting() {
  const letter = waiting;
  waiting = null;
  clearTimeout(letter?.timer);
  return letter;
}

const runWaiting = () => takeWaiting()?.run();

/** Whether the key is part of a word, and so no command. */
function isTyped(event, key) {
  const isPrinted = Array.from(event.key).length === 1;
  if (performance.now() - typedAt < TYPING_PAUSE_MS && (isPrinted || key === "enter")) {
    typedAt = performance.now();
    return true;
  }
  if (!waiting || key === waiting.key || !/^[\p{L}\p{M} '_-]$/u.test(event.key)) return false;
  typeIn(takeWaiting().text + event.key);
  return true;
}

/** `edit` gets each key first and returns whether it used it. `commandFor` is given the key's name. */
export function listenToKeys({ edit, commandFor }) {
  function onPage(event, key) {
    const isLetter = /^[a-z]$/.test(key);
    const isOnButton = key === "enter" && !event.repeat && event.target.matches("button, summary");
    const command = isOnButton ? undefined : commandFor(key);
    const run = () => {
      if (edit(event)) return true;
      // A held key would go on to answer questions that nobody has read.
      if (command) event.repeat || command();
      else if (key === "/") typeIn("");
      else if (isLetter || /^\p{L}$/u.test(key)) typeIn(event.key);
      else return false;
      return true;
    };
    if (!isLetter || AT_ONCE.includes(key)) return run();
    if (!event.repeat) waiting = { key, text: event.key, run, timer: setTimeout(runWaiting, LETTER_WAIT_MS) };
    return true;
  }

  /** Returns whether the browser should leave the key alone. */
  function onKey(event) {
    const key = nameOf(event);
    const hasModifier = event.ctrlKey || event.metaKey;
    if (!hasModifier && !event.target.matches(FIELDS) && isTyped(event, key)) return true;
    runWaiting();
    if (isCovered()) return true;
    let command;
    if (document.activeElement.matches(FIELDS)) {
      if (key === "arrowdown" && event.target.type === "search") return edit(event);
      if (key === "escape") command = commandFor(key);
    } else if (!hasModifier) return onPage(event, key);
    else if (key === "z" && !event.shiftKey) command = commandFor("u");
    if (!event.repeat) command?.();
    return Boolean(command);
  }

  document.addEventListener("keydown", (event) => {
    const isTaken = event.defaultPrevented || event.isComposing || event.altKey;
    if (!event.key || isTaken || MODIFIERS.includes(event.key) || isCovered()) return;
    if (onKey(event)) event.preventDefault();
  });
  document.addEventListener("pointerdown", runWaiting, { capture: true });
}
