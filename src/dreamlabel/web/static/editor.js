// What every task's editor has: the question's element, and a draft of the answer with its history.

import { element, withData } from "./dom.js";
import { keepDraft } from "./drafts.js";
import { Excerpt } from "./excerpt.js";

export class Editor {
  /** Whether choosing a label is the whole answer. */
  answersAtOnce = false;
  /** Whether a second quick press on a label is meant, and no double click. */
  takesRepeats = false;
  /** The draft after each change. The first is the suggestion. */
  #drafts;

  /** `changed` is called whenever there is something new to say about the draft. */
  constructor(card, changed, draft) {
    this.card = card;
    this.changed = changed;
    this.excerpt = new Excerpt(card);
    this.#drafts = [draft];
    this.text = this.excerpt.adopt(element("div", "text"));
    this.text.id = "text";
    this.element = withData(element("div", "question", this.text), {
      id: card.id,
      offset: card.offset,
      ranges: JSON.stringify(card.ranges),
    });
    Object.assign(this.element, { id: "question", tabIndex: 0, role: "group", ariaLabel: "The text" });
    this.element.setAttribute("aria-describedby", "text");
  }

  get draft() {
    return this.#drafts.at(-1);
  }

  /** The answer as it would be sent, and the parts of the text that it is about. */
  get value() {
    return this.draft;
  }

  get ranges() {
    return this.card.ranges;
  }

  get prompt() {
    return this.constructor.prompt;
  }

  get isEdited() {
    return this.#drafts.length > 1;
  }

  /** Whether the draft is an answer that could be sent. */
  get isComplete() {
    return true;
  }

  /** Whether some of what is asked has not been on screen yet. `showUnseen()` then scrolls to it. */
  get hasUnseen() {
    return false;
  }

  /** Go on where another editor of the same question was. `change` gives each draft in today's labels. */
  takeOver(other, change) {
    this.#drafts.length = 1;
    for (const draft of other.#drafts.slice(1)) this.resume(change(draft));
  }

  resume(draft) {
    if (JSON.stringify(draft) !== JSON.stringify(this.draft)) this.#drafts.push(draft);
  }

  edit(draft) {
    this.resume(draft);
    this.#follow();
  }

  /** Whether the draft agrees with someone else's answer. */
  says({ value }) {
    return JSON.stringify(value) === JSON.stringify(this.value);
  }

  /** Make someone else's answer the draft. */
  adopt({ value }) {
    this.edit(value);
  }

  revert() {
    this.#drafts.pop();
    this.#follow();
  }

  #follow() {
    keepDraft(this);
    this.draw();
    this.changed();
  }

  /** Called each time the element is put on the page, perhaps in place of one that had been scrolled. */
  open(scrollTop) {
    if (scrollTop !== undefined) this.element.scrollTop = scrollTop;
  }

  /** Note what is on screen now. */
  look() {}

  draw() {}

  /** A reminder of what can be done next. */
  hint() {
    return "";
  }

  /** What else can be done to the draft now: `{text, key, act}` for each, and a `name` if the text says too little. */
  tools() {
    return [];
  }

  /** Act on a key that only this task knows. Returns whether it was one. */
  press(_event) {
    return false;
  }
}
