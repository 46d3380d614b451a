// The labels beside the question: their keys and counts, finding one by name, and adding one.

import { byId, element, keyCap, onPress, say, tinted, withData } from "./dom.js";
import { typeIn } from "./keys.js";
import { matching } from "./matching.js";
import { descriptionOf, screen, usesOf } from "./session.js";
import { number } from "./wording.js";

const NUMBER_KEYS = 9;
const MANY = 12; // with more labels than this the list is wider, and short names stand in columns

function update(target, property, value) {
  if (target[property] !== value) target[property] = value;
}

const breakable = (name) => name.split(/(?<=_)/).flatMap((part) => [part, element("wbr", "")]);

export class Picker {
  #buttons = new Map();
  /** The names that the filter lets through, best match first, and the one that Enter would choose. */
  #matches = [];
  #aim = 0;
  /** Among equal matches the model's likeliest labels lead, and then those chosen last. */
  #recent = [];
  #likely = [];
  #takesRepeats = false;
  #filter = byId("filter");
  #newName = byId("new-label");

  /** `leave` gives the keyboard back to the question; `add` resolves to whether the label was added. */
  constructor({ choose, add, leave }) {
    this.choose = choose;
    this.leave = leave;
    this.#filter.addEventListener("input", () => this.#narrow());
    this.#filter.addEventListener("blur", () => {
      this.#narrow("");
      this.#showFilter();
    });
    this.#onKeys(this.#filter, {
      Enter: () => this.#aimed?.click(),
      ArrowDown: () => this.#aimAt(this.#aim + 1),
      ArrowUp: () => this.#aimAt(Math.max(this.#aim - 1, 0)),
    });
    onPress(byId("add-label"), () => this.startAdding());
    this.#newName.addEventListener("blur", () => this.#showNewName(false));
    this.#onKeys(this.#newName, {
      Enter: async () => {
        // The N that opened the field may have been the first letter of "negative".
        const whole = `n${this.#newName.value}`.toLowerCase();
        const isTyping =
          whole.length > 1 && screen.labels.some((name) => name.toLowerCase().startsWith(whole));
        if (isTyping) typeIn(whole);
        else if (await add(this.#newName.value)) leave();
      },
    });
  }

  get #aimed() {
    return this.#buttons.get(this.#matches[this.#aim]);
  }

  show(editor) {
    const names = screen.labels;
    this.#likely = editor?.card.likely ?? [];
    if (JSON.stringify(names) !== JSON.stringify([...this.#buttons.keys()])) {
      this.#buttons = new Map(names.map((name, index) => [name, this.#button(name, index)]));
      this.#narrow();
      const longest = names.reduce((most, name) => Math.max(most, name.length), 0);
      byId("labels").style.setProperty("--name-width", `${longest}ch`);
    }
    this.#takesRepeats = editor?.takesRepeats ?? false;
    this.#showFilter();
    byId("view-question").classList.toggle("many-labels", names.length > MANY);
    // With every button disabled, the keyboard would have no way to scroll the list.
    update(byId("labels"), "tabIndex", editor ? -1 : 0);
    for (const [name, button] of this.#buttons) {
      update(button.lastChild, "textContent", number(usesOf(name)));
      update(button, "title", descriptionOf(name) ?? name);
      update(button, "ariaPressed", String(editor?.isChosen(name) ?? false));
      update(button, "disabled", !editor);
    }
  }

  startAdding() {
    this.#newName.value = "";
    this.#showNewName(true);
    this.#newName.focus();
  }

  /** With a number for every label, it shows only while it is in use. */
  #showFilter() {
    this.#filter.hidden = screen.labels.length <= NUMBER_KEYS && document.activeElement !== this.#filter;
  }

  #showNewName(isShown) {
    this.#newName.hidden = !isShown;
    byId("add-label").hidden = isShown;
  }

  #onKeys(input, actions) {
    input.addEventListener("keydown", (event) => {
      const action = { ...actions, Escape: this.leave }[event.key];
      if (!action || event.isComposing) return;
      event.preventDefault();
      action();
    });
  }

  #button(name, index) {
    const key = index < NUMBER_KEYS ? String(index + 1) : "";
    const parts = [keyCap(key), element("bdi", "name", ...breakable(name)), element("span", "count")];
    parts[2].ariaHidden = true;
    const button = withData(element("button", "label", ...parts), { label: name });
    button.ariaKeyShortcuts = key || null;
    // The filter and its arrows reach the rest, so that Tab need not pass a thousand labels.
    if (!key) button.tabIndex = -1;
    const press = () => {
      this.#recent = [...new Set([name, ...this.#recent])];
      if (document.activeElement === this.#filter) this.leave();
      this.choose(name);
    };
    button.addEventListener("click", (event) => event.detail > 1 && this.#takesRepeats && press());
    return onPress(tinted(button, index), press);
  }

  #narrow(typed = this.#filter.value) {
    this.#filter.value = typed;
    const isTyped = typed.trim() !== "";
    let names = [...this.#buttons.keys()];
    if (isTyped) {
      const leading = [...this.#likely, ...this.#recent].filter((name) => this.#buttons.has(name));
      names = [...new Set([...leading, ...names.sort((a, b) => usesOf(b) - usesOf(a))])];
    }
    this.#matches = matching(names, typed, descriptionOf);
    const list = byId("labels");
    const shown = this.#matches.map((name) => this.#buttons.get(name));
    // Buttons that are put in again lose the focus that Tab was about to give them.
    if (shown.length !== list.children.length || shown.some((button, at) => button !== list.children[at])) {
      list.replaceChildren(...shown);
    }
    byId("no-match").hidden = !isTyped || shown.length > 0;
    this.#aimAt(isTyped ? 0 : -1);
  }

  #aimAt(index) {
    this.#aim = Math.min(index, this.#matches.length - 1);
    const aimed = this.#aimed;
    for (const button of this.#buttons.values()) button.classList.toggle("aimed", button === aimed);
    aimed?.scrollIntoView({ block: "nearest" });
    say(byId("aimed"), aimed?.dataset.label);
  }
}
