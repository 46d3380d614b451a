// The editor for a tag under each word.

import { counted, element, withData } from "./dom.js";
import { overlap, WordEditor } from "./words.js";

const WIDEST_TAG = 12; // characters

export class Tags extends WordEditor {
  static prompt = "Tag every word";
  static keys = [
    ["1–9", "Tag the selected words, and move to the next"],
    ["Click|Drag", "Select words"],
    ["←|→|↑|↓", "Move through the words; with Shift, select several"],
  ];

  constructor(card, page) {
    super(card, page, card.suggestion ?? []);
    this.element.classList.add("tags");
    this.anchor = this.head = 0;
  }

  get isComplete() {
    return this.value.length === this.card.words.length;
  }

  isChosen(label) {
    const { selection } = this;
    const selected = this.card.words.filter((word) => selection && overlap(word, selection));
    return selected.length > 0 && selected.every((word) => this.#tagOf(word) === label);
  }

  choose(label) {
    const { selection } = this;
    if (!selection) return;
    const { words } = this.card;
    const tagged = words.map((word) => [...word, overlap(word, selection) ? label : this.#tagOf(word)]);
    this.edit(tagged.filter(([, , tag]) => tag !== undefined));
    const next = Math.max(this.anchor, this.head) + 1;
    const untagged = words.findIndex((word) => this.#tagOf(word) === undefined);
    this.select(next < words.length ? next : untagged < 0 ? null : untagged);
    this.reveal();
  }

  summary() {
    const missing = this.card.words.length - this.value.length;
    return [missing ? `${counted(missing, "word")} still to tag` : counted(this.value.length, "tag")];
  }

  draw() {
    // Every word has room for the longest tag, so that changing one moves nothing.
    const longest = Math.max(1, ...this.page.labels().map((label) => label.length));
    this.element.style.setProperty("--tag-width", `${Math.min(longest, WIDEST_TAG)}ch`);
    super.draw();
  }

  drawAsked(start, end) {
    return this.drawWords(start, end, (node, word) => {
      const label = this.#tagOf(word);
      const tag = element("bdi", "tag", label ?? "?");
      const column = withData(element("span", "column", node, tag), { start: word[0], end: word[1] });
      if (label === undefined) return column;
      column.classList.add("span");
      column.title = label;
      return this.tint(withData(column, { label }), label);
    });
  }

  #tagOf(word) {
    return this.value.find((span) => overlap(span, word))?.[2];
  }
}
