// Editors for the tasks that label a text as a whole.

import { Editor } from "./editor.js";

class DocumentEditor extends Editor {
  open() {
    this.text.append(this.excerpt.slice());
  }
}

export class Classify extends DocumentEditor {
  static prompt = "Which label fits?";
  static keys = [["1–9", "Answer with that label"]];
  answersAtOnce = true;

  constructor(card, page) {
    super(card, page, card.suggestion);
  }

  get isComplete() {
    return this.value !== null;
  }

  isChosen(label) {
    return label === this.value;
  }

  choose(label) {
    this.edit(label);
  }

  summary() {
    return this.isComplete ? [this.chip(this.value)] : ["Press a label's number, or click it."];
  }
}

export class Multilabel extends DocumentEditor {
  static prompt = "Which labels apply?";
  static keys = [["1–9", "Turn that label on or off"]];

  constructor(card, page) {
    super(card, page, card.suggestion ?? []);
  }

  isChosen(label) {
    return this.value.includes(label);
  }

  choose(label) {
    this.edit(this.page.labels().filter((name) => this.isChosen(name) !== (name === label)));
  }

  summary() {
    return this.value.length ? this.value.map((label) => this.chip(label)) : ["No label applies"];
  }
}
