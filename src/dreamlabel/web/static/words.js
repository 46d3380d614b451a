// What the spans and tags editors share: the text drawn word by word, and a selection in it.

import { element, withData } from "./dom.js";
import { Editor } from "./editor.js";
import { Excerpt } from "./excerpt.js";
import { fieldName, fieldsIn } from "./fields.js";
import { nearestPiece } from "./geometry.js";
import { trackSelection } from "./pointer.js";
import { clipped, cutAt, inOrder, overlap, touches, union } from "./ranges.js";
import { Sight } from "./sight.js";
import { wrapsIn } from "./wraps.js";

/** A draft. Its ranges grow over any span that they cut, so that nobody confirms half of a name. */
function draftOf(spans, ranges, excerpt) {
  const reached = spans.filter((span) => touches(ranges, span));
  return { spans: inOrder(spans), ranges: union([...ranges, ...reached], excerpt) };
}

/** The draft holds spans for the whole passage. Those in its ranges are the answer, and the rest context. */
export class WordEditor extends Editor {
  /** Ranges: where the selection began, and its moving end. Null if there is none. */
  anchor = null;
  head = null;
  /** The drawn words and the gaps between them: `{node, range, word}`, where a gap has no `word`. */
  pieces = [];
  /** Whether a selection may begin or end inside a word. */
  cutsWords = false;
  #sight = new Sight(this.element);
  #wraps = wrapsIn(this.excerpt);
  /** The words in pieces, as they are drawn. */
  #cut = [];

  /** `words` are those that can be selected. */
  constructor(card, changed, spans, words) {
    super(card, changed, draftOf(spans, card.ranges, new Excerpt(card)));
    this.words = words;
    this.element.classList.add("by-word");
    this.text.addEventListener("pointerdown", (event) => trackSelection(this, event));
    this.element.addEventListener("scroll", () => this.look());
    const observer = new ResizeObserver(() => this.look());
    for (const box of [this.element, this.text]) observer.observe(box);
  }

  /** With the saved marks around them, until one of those is changed. */
  get spans() {
    const { spans, ranges } = this.draft;
    return inOrder([...spans, ...this.card.marks.filter((mark) => !touches(ranges, mark))]);
  }

  get ranges() {
    return this.draft.ranges;
  }

  get value() {
    return this.spans.filter((span) => this.isAsked(span));
  }

  /** Whether some of the passage's words are only context. */
  get isPartial() {
    return !this.card.words.every((word) => this.isAsked(word));
  }

  get prompt() {
    return this.isPartial ? this.constructor.partialPrompt : this.constructor.prompt;
  }

  get hasUnseen() {
    return this.#unseen !== undefined;
  }

  get #unseen() {
    return this.pieces.find((piece) => piece.word && this.isAsked(piece.range) && this.#sight.lacks(piece));
  }

  /** What the cursor steps over: the words, in pieces where a mark cuts them. */
  get #units() {
    return this.cutsWords ? cutAt(this.words, this.spans) : this.words;
  }

  unitOf(range) {
    return this.#units.find((unit) => overlap(unit, range));
  }

  /** The mark that a slip of the pointer must not change. */
  markAt(_range) {}

  isAsked(range) {
    return touches(this.ranges, range);
  }

  /** Change the spans. The ranges that the person thereby `judged` join the answer, in whole words. */
  judge(spans, ...judged) {
    const ranges = [...this.ranges, ...judged, ...this.words.filter((word) => touches(judged, word))];
    const own = spans.filter((span) => !this.card.marks.includes(span) || touches(ranges, span));
    this.edit(draftOf(own, ranges, this.excerpt));
  }

  says(opinion) {
    return JSON.stringify(this.#spansAfter(opinion)) === JSON.stringify(this.spans);
  }

  adopt(opinion) {
    this.judge(this.#spansAfter(opinion), ...clipped(opinion.value, this.card.passage));
  }

  tools() {
    const act = () => this.judge(this.spans, this.card.passage);
    return this.isPartial ? [{ text: "Whole passage", key: "W", act }] : [];
  }

  /** The selected range of the text, or null. */
  get selection() {
    const { anchor, head } = this;
    return head && [Math.min(anchor[0], head[0]), Math.max(anchor[1], head[1])];
  }

  takeOver(other, change) {
    super.takeOver(other, change);
    this.#sight.takeOver(other.#sight);
    [this.anchor, this.head] = [other.anchor, other.head];
  }

  open(scrollTop) {
    this.draw();
    const asked = this.pieces.filter(({ word, range }) => word && this.isAsked(range));
    // As many of them as fit, from the first on.
    for (const piece of [asked.at(-1), asked[0]]) piece?.node.scrollIntoView({ block: "nearest" });
    super.open(scrollTop);
    this.look();
  }

  look() {
    if (this.#sight.look(this.pieces)) this.changed();
  }

  showUnseen() {
    this.#sight.scrollTo(this.#unseen);
    this.look();
  }

  /** Scroll so that there is room for what comes before the passage. */
  showContext() {
    this.#drawn(this.card.words[0])?.scrollIntoView({ block: "center" });
  }

  draw() {
    const { excerpt, card, ranges } = this;
    const fields = fieldsIn(card, excerpt);
    const dots = (isCut, text) => (isCut ? [element("span", "context", text)] : []);
    this.pieces = [];
    this.#cut = cutAt(this.#units, this.selection ? [this.selection] : []);
    const stretches = cutAt([[excerpt.start, excerpt.end]], [...ranges, ...fields]);
    const nodes = stretches.flatMap(([start, end]) => {
      const isAsked = this.isAsked([start, end]);
      const opened = fields.filter(([from]) => Math.max(from, excerpt.start) === start);
      return [
        ...opened.map(([, , name]) => fieldName(name)),
        ...dots(start === excerpt.start && start > 0, "… "),
        element("span", isAsked ? "asked" : "context", ...this.drawPart(start, end, isAsked)),
      ];
    });
    this.text.replaceChildren(...nodes, ...dots(excerpt.end < card.length, " …"));
    this.element.classList.toggle("partial", this.isPartial);
    this.element.dataset.ranges = JSON.stringify(ranges);
    this.paint();
  }

  /** Nodes for `start:end`. `wrap` may put each word's node inside another. */
  drawWords(start, end, wrap = (node) => node) {
    const nodes = [];
    let position = start;
    const add = (until, word) => {
      const range = [position, until];
      const node = word ? wrap(this.#wordNode(range), word) : this.#gapNode(range);
      this.pieces.push({ node, range, word });
      nodes.push(node);
      position = until;
    };
    for (const range of clipped(this.#cut, [start, end])) {
      if (position < range[0]) add(range[0]);
      add(
        range[1],
        this.words.find((word) => overlap(word, range)),
      );
    }
    if (position < end) add(end);
    return nodes;
  }

  paint() {
    const { selection } = this;
    for (const { node, range } of this.pieces) {
      node.classList.toggle("selected", selection !== null && overlap(range, selection));
    }
  }

  /** A selection has some of the passage in it, or else is part of a mark that has. */
  select(anchor, head = anchor) {
    const before = `${this.selection}`;
    [this.anchor, this.head] = [anchor, head];
    const reach = this.selection ? [this.selection, this.markAt(this.selection) ?? this.selection] : [];
    if (!touches(reach, this.card.passage)) this.anchor = this.head = null;
    const cut = cutAt(this.#units, this.selection ? [this.selection] : []);
    if (`${cut}` === `${this.#cut}`) this.paint();
    else this.draw();
    if (`${this.selection}` !== before) this.changed();
  }

  reveal() {
    if (this.head) this.#drawn(this.head)?.scrollIntoView({ block: "nearest" });
  }

  press(event) {
    const target = this.#destination(event);
    if (target === undefined) return false;
    this.select(event.shiftKey ? (this.anchor ?? target) : target, target);
    this.reveal();
    return true;
  }

  /** Called when the pointer has made a selection. */
  pointed(_isDrag) {}

  #wordNode([start, end]) {
    const kind = overlap([start, end], this.card.passage) ? "word" : "near";
    return withData(element("span", kind, this.excerpt.slice(start, end)), { start, end });
  }

  #gapNode(range) {
    const wraps = [...this.#wraps].map((at) => [at, at + 1]).filter((wrap) => overlap(wrap, range));
    const parts = cutAt([range], wraps).map(([start, end]) => {
      const text = this.excerpt.slice(start, end);
      return this.#wraps.has(start) ? element("span", "wrap", text) : text;
    });
    return element("span", "gap", ...parts);
  }

  /**
   * An opinion may be about a part of the passage, so spans that neither it nor its rivals meet stay.
   * So does a span that reaches out of the passage, if the opinion has the part of it that lies inside.
   */
  #spansAfter({ value, rivals }) {
    const { passage } = this.card;
    const given = clipped(value, passage);
    const isGiven = (span) => given.some((other) => `${other}` === `${clipped([span], passage)[0]}`);
    const kept = this.spans.filter((span) => isGiven(span) || !touches([value, ...rivals].flat(), span));
    return inOrder([...kept, ...given.filter((span) => !touches(kept, span))]);
  }

  #drawn(range) {
    return this.pieces.find((piece) => piece.word && overlap(piece.range, range))?.node;
  }

  /** Only with Shift does the cursor leave the passage. */
  #destination({ key, shiftKey }) {
    const { head, card } = this;
    const own = this.#units.filter((unit) => overlap(unit, card.passage));
    const forward = this.text.matches(":dir(rtl)") ? -1 : 1;
    const step = { ArrowRight: forward, ArrowLeft: -forward, ArrowDown: 1, ArrowUp: -1 }[key];
    if (!step) return { Home: own[0], End: own.at(-1) }[key];
    if (head === null) return own[step > 0 ? "find" : "findLast"]((unit) => this.isAsked(unit));
    const units = shiftKey ? this.#units : own;
    if (key === "ArrowLeft" || key === "ArrowRight") {
      const next = step > 0 ? units.find(([at]) => at >= head[1]) : units.findLast(([, at]) => at <= head[0]);
      return next ?? head;
    }
    const from = this.#drawn(head).getBoundingClientRect();
    const pieces = this.pieces.filter(({ range }) => touches(units, range));
    const middle = { x: from.x + from.width / 2, y: from.y + from.height / 2 };
    const found = nearestPiece(pieces, middle, (box) => (box.top - from.top) * step > from.height / 2);
    return found ? this.unitOf(found.range) : head;
  }
}
