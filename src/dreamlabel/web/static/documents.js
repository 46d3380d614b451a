// Editors for the tasks that label a text as a whole.

import { element } from "./dom.js";
import { Editor } from "./editor.js";
import { fieldName, fieldsIn } from "./fields.js";
import { screen } from "./session.js";
import { chips } from "./values.js";

class DocumentEditor extends Editor {
  constructor(card, changed, draft) {
    super(card, changed, draft);
    const { excerpt } = this;
    const fields = fieldsIn(card, excerpt).flatMap(([start, end, name]) => [
      fieldName(name),
      excerpt.adopt(element("div", "field", excerpt.slice(start, end))),
    ]);
    this.text.append(...(fields.length ? fields : [excerpt.slice()]));
  }
}

export class Classify extends DocumentEditor {
  static prompt = "Which label fits?";
  static keys = [
    ["1–9", "Answer with that label"],
    ["←|→", "With many labels, step through the likeliest"],
  ];
  answersAtOnce = true;

  constructor(card, changed) {
    super(card, changed, card.suggestion);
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

  press({ key }) {
    const { likely } = this.card;
    const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
    if (!step || likely.length === 0) return false;
    this.edit(likely.at((likely.indexOf(this.value) + step) % likely.length));
    return true;
  }

  summary() {
    if (this.isComplete) return chips(this.value);
    if (screen.labels.length === 0) return ["Add a label to begin."];
    return [screen.labels.length > 9 ? "Pick a label, or find one by name." : "Pick a label."];
  }
}

export class Multilabel extends DocumentEditor {
  static prompt = "Which labels apply?";
  static keys = [["1–9", "Turn that label on or off"]];

  constructor(card, changed) {
    super(card, changed, card.suggestion ?? []);
  }

  isChosen(label) {
    return this.value.includes(label);
  }

  choose(label) {
    this.edit(screen.labels.filter((name) => this.isChosen(name) !== (name === label)));
  }

  summary() {
    return chips(this.value);
  }
}
