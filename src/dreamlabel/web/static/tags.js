// The editor for a tag under each word.

import { element, withData } from "./dom.js";
import { PART_KEYS } from "./parts.js";
import { overlap } from "./ranges.js";
import { screen } from "./session.js";
import { tint } from "./values.js";
import { counted } from "./wording.js";
import { WordEditor } from "./words.js";

const WIDEST_TAG = 12; // characters

export class Tags extends WordEditor {
  static prompt = "Tag every word";
  static partialPrompt = "Tag the highlighted words";
  static keys = [
    ["1–9", "Tag the selected words, and move to the next"],
    ["Click|Drag", "Select words"],
    ["←|→|↑|↓", "Move through the words; with Shift, select several"],
    ["W", "Answer for the whole passage, not only the highlighted words"],
    ...PART_KEYS,
  ];
  takesRepeats = true;

  constructor(card, changed) {
    // A saved tag may be from when words fell otherwise.
    const tagOf = (word) => card.suggestion?.findLast((span) => overlap(span, word))?.[2];
    const tags = card.words.map((word) => [...word, tagOf(word)]).filter(([, , label]) => label);
    super(card, changed, tags, card.words);
    this.element.classList.add("tags");
    this.anchor = this.head = card.words.find((word) => this.isAsked(word)) ?? null;
  }

  get isComplete() {
    return this.#missing === 0;
  }

  get #missing() {
    return this.card.words.filter((word) => this.#lacksTag(word)).length;
  }

  get #selected() {
    return this.head === null ? [] : this.card.words.filter((word) => overlap(word, this.selection));
  }

  isChosen(label) {
    const { selection } = this;
    const tags = selection ? this.spans.filter((span) => overlap(span, selection)) : [];
    return (
      tags.length > 0 && tags.every((span) => span[2] === label) && tags.length === this.#selected.length
    );
  }

  choose(label) {
    const { selection } = this;
    if (!selection) return;
    const others = this.spans.filter((span) => !overlap(span, selection));
    this.judge([...others, ...this.#selected.map((word) => [...word, label])], selection);
    const { words } = this.card;
    const next = words.find((word) => word[0] >= selection[1] && this.isAsked(word));
    this.select(next ?? words.find((word) => this.#lacksTag(word)) ?? null);
    this.reveal();
  }

  summary() {
    const missing = this.#missing;
    return [missing ? `${counted(missing, "word")} still to tag` : counted(this.value.length, "tag")];
  }

  draw() {
    // Every word has room for the longest tag, so that changing one moves nothing.
    const longest = Math.max(1, ...screen.labels.map((label) => label.length));
    this.element.style.setProperty("--tag-width", `${Math.min(longest, WIDEST_TAG)}ch`);
    super.draw();
  }

  drawPart(start, end, isAsked) {
    if (!isAsked) return this.drawWords(start, end);
    return this.drawWords(start, end, (node, word) => {
      const label = this.#tagOf(word);
      const tag = element("bdi", "tag", label ?? "?");
      const column = withData(element("span", "column", node, tag), { start: word[0], end: word[1] });
      if (label === undefined) return column;
      column.classList.add("span");
      column.title = label;
      return tint(withData(column, { label }), label);
    });
  }

  #tagOf(word) {
    return this.spans.find((span) => overlap(span, word))?.[2];
  }

  #lacksTag(word) {
    return this.isAsked(word) && this.#tagOf(word) === undefined;
  }
}
