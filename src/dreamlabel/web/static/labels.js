// The list of labels: their keys and counts, finding one by name, and adding one.

import { byId, element, onPress, tinted, withData } from "./dom.js";

const NUMBER_KEYS = 9;

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

export class LabelList {
  #names = [];
  #buttons = [];
  /** The buttons that the filter lets through, best match first, and the one that Enter would choose. */
  #matches = [];
  #aim = 0;
  #filter = byId("filter");
  #newName = byId("new-label");

  /** `leave` gives the keyboard back to the question; `add` resolves to whether the label was added. */
  constructor({ choose, add, leave }) {
    this.choose = choose;
    this.leave = leave;
    this.#filter.addEventListener("input", () => this.#narrow());
    this.#filter.addEventListener("blur", () => this.#narrow(""));
    this.#onKeys(this.#filter, {
      Enter: () => this.#filter.value.trim() && this.#matches[this.#aim]?.click(),
      ArrowDown: () => this.#aimAt(this.#aim + 1),
      ArrowUp: () => this.#aimAt(this.#aim - 1),
    });
    onPress(byId("add-label"), () => this.startAdding());
    this.#newName.addEventListener("blur", () => this.#showNewName(false));
    this.#onKeys(this.#newName, { Enter: async () => (await add(this.#newName.value)) && leave() });
  }

  show(names, counts, descriptions, editor) {
    if (JSON.stringify(names) !== JSON.stringify(this.#names)) {
      this.#names = names;
      this.#buttons = names.map((name, index) => this.#button(name, index));
      this.#narrow();
    }
    this.#filter.hidden = names.length <= NUMBER_KEYS;
    this.#buttons.forEach((button, index) => {
      const name = names[index];
      button.lastChild.textContent = (Object.hasOwn(counts, name) ? counts[name] : 0).toLocaleString("en");
      button.title = descriptions.get(name) ?? name;
      button.ariaPressed = editor?.isChosen(name) ?? false;
      button.disabled = !editor;
    });
  }

  startFinding() {
    this.#filter.focus();
  }

  startAdding() {
    this.#newName.value = "";
    this.#showNewName(true);
    this.#newName.focus();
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
    const parts = [element("kbd", "", key), element("bdi", "name", name), element("span", "count")];
    const button = withData(element("button", "label", ...parts), { label: name });
    button.ariaLabel = name;
    button.ariaKeyShortcuts = key || null;
    return onPress(tinted(button, index), () => {
      if (document.activeElement === this.#filter) this.leave();
      this.choose(name);
    });
  }

  #narrow(typed = this.#filter.value) {
    this.#filter.value = typed;
    const wanted = folded(typed.trim());
    const rank = ({ dataset: { label } }) => {
      const name = folded(label);
      return [label === typed, name === wanted, name.startsWith(wanted), name.includes(wanted)].indexOf(true);
    };
    this.#matches = this.#buttons.filter((button) => rank(button) >= 0).sort((a, b) => rank(a) - rank(b));
    const list = byId("labels");
    const isShown = (button, index) => button === list.children[index];
    // Buttons that are put in again lose the focus that Tab was about to give them.
    if (this.#matches.length !== list.children.length || !this.#matches.every(isShown)) {
      list.replaceChildren(...this.#matches);
    }
    byId("no-match").hidden = !wanted || this.#matches.length > 0;
    this.#aimAt(0);
  }

  #aimAt(index) {
    this.#aim = Math.max(0, Math.min(index, this.#matches.length - 1));
    const aimed = this.#filter.value.trim() ? this.#matches[this.#aim] : undefined;
    for (const button of this.#buttons) button.classList.toggle("aimed", button === aimed);
    aimed?.scrollIntoView({ block: "nearest" });
  }
}
