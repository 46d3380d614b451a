// What every task's editor has: the question's element, and a draft of the answer with its history.

import { element, tinted, withData } from "./dom.js";
import { Excerpt } from "./excerpt.js";

export class Editor {
  /** Whether choosing a label is the whole answer. */
  answersAtOnce = false;
  /** The draft after each change. The first is the suggestion. */
  #drafts;

  /** `page` gives the current `labels()`, and is told when the draft has `changed()`. */
  constructor(card, page, draft) {
    this.card = card;
    this.page = page;
    this.excerpt = new Excerpt(card);
    this.#drafts = [draft];
    this.text = element("div", "text");
    this.text.dir = "auto";
    this.element = withData(element("div", "question", this.text), {
      id: card.id,
      offset: card.offset,
      ranges: JSON.stringify(card.ranges),
    });
    this.element.id = "question";
    this.element.tabIndex = 0;
  }

  get value() {
    return this.#drafts.at(-1);
  }

  get isEdited() {
    return this.#drafts.length > 1;
  }

  /** Whether the draft is an answer that could be sent. */
  get isComplete() {
    return true;
  }

  edit(value) {
    if (JSON.stringify(value) !== JSON.stringify(this.value)) this.#drafts.push(value);
    this.draw();
    this.page.changed();
  }

  revert() {
    this.#drafts.pop();
    this.draw();
    this.page.changed();
  }

  /** Called once the element is on the page. */
  open() {
    this.draw();
  }

  draw() {}

  /** A reminder of what can be done next. */
  hint() {
    return "";
  }

  /** Act on a key that only this task knows. Returns whether it was one. */
  press(_event) {
    return false;
  }

  tint(target, label) {
    return tinted(target, this.page.labels().indexOf(label));
  }

  chip(label) {
    return this.tint(element("bdi", "chip", label), label);
  }
}
