// What every task's editor has: the question's element, and a draft of the answer with its history.

import { element, withData } from "./dom.js";
import { Excerpt } from "./excerpt.js";

export class Editor {
  /** Whether choosing a label is the whole answer. */
  answersAtOnce = false;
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

  /** Whether any draft, the present one or one that undo would bring back, has one of these labels. */
  uses(labels) {
    return this.#drafts.some((draft) => this.labelsIn(draft).some((label) => labels.includes(label)));
  }

  labelsIn(draft) {
    return [draft].flat();
  }

  edit(draft) {
    if (JSON.stringify(draft) !== JSON.stringify(this.draft)) this.#drafts.push(draft);
    this.draw();
    this.changed();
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
    this.draw();
    this.changed();
  }

  /** Called each time the element is put on the page. */
  open() {
    this.draw();
  }

  draw() {}

  /** A reminder of what can be done next. */
  hint() {
    return "";
  }

  /** What else can be done to the draft now: `{text, key, act}` for each. */
  tools() {
    return [];
  }

  /** Act on a key that only this task knows. Returns whether it was one. */
  press(_event) {
    return false;
  }
}
