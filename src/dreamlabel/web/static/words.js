// What the spans and tags editors share: the text drawn word by word, and a selection of words.

import { element, withData } from "./dom.js";
import { Editor } from "./editor.js";
import { Excerpt } from "./excerpt.js";
import { clipped, inOrder, overlap, touches, union } from "./ranges.js";

const DRAG_PIXELS = 6;

const distance = (point, low, high) => Math.max(low - point, point - high, 0);

/** A draft. Its ranges grow over any span that they cut, so that nobody confirms half of a name. */
function draftOf(spans, ranges, excerpt) {
  const reached = spans.filter((span) => touches(ranges, span));
  return { spans: inOrder(spans), ranges: union([...ranges, ...reached], excerpt) };
}

/** The draft holds spans for the whole passage. Those in its ranges are the answer, and the rest context. */
export class WordEditor extends Editor {
  /** Indices into the card's words: where the selection began, and its moving end. Null if there is none. */
  anchor = null;
  head = null;
  /** The drawn words and the gaps between them: `{node, range, word}`, where a gap has no `word`. */
  #pieces = [];

  constructor(card, changed) {
    super(
      card,
      changed,
      draftOf(clipped(card.suggestion ?? [], card.passage), card.ranges, new Excerpt(card)),
    );
    this.element.classList.add("by-word");
    this.text.addEventListener("pointerdown", (event) => this.#track(event));
  }

  get spans() {
    return this.draft.spans;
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

  isAsked(range) {
    return touches(this.ranges, range);
  }

  labelsIn({ spans }) {
    return spans.map(([, , label]) => label);
  }

  /** Change the spans. The ranges that the person thereby `judged` join the answer. */
  judge(spans, ...judged) {
    this.edit(draftOf(spans, [...this.ranges, ...judged], this.excerpt));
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
    if (this.head === null) return null;
    const { words } = this.card;
    return [words[Math.min(this.anchor, this.head)][0], words[Math.max(this.anchor, this.head)][1]];
  }

  open() {
    this.draw();
    this.#drawn(this.card.words.findIndex((word) => this.isAsked(word)))?.scrollIntoView({
      block: "nearest",
    });
  }

  draw() {
    const { excerpt, card, isPartial } = this;
    const [first, last] = card.passage;
    const beyond = (text) => (text ? [element("span", "context beyond", text)] : []);
    const part = (start, end, isAsked) =>
      start < end
        ? [element("span", isAsked ? "asked" : "context", ...this.drawPart(start, end, isAsked))]
        : [];
    this.#pieces = [];
    const nodes = beyond((excerpt.start > 0 ? "… " : "") + excerpt.slice(excerpt.start, first));
    let position = first;
    for (const [start, end] of clipped(this.ranges, card.passage)) {
      nodes.push(...part(position, start, false), ...part(start, end, true));
      position = end;
    }
    nodes.push(...part(position, last, false));
    nodes.push(...beyond(excerpt.slice(last) + (excerpt.end < card.length ? " …" : "")));
    this.text.replaceChildren(...nodes);
    this.element.classList.toggle("partial", isPartial);
    this.element.dataset.ranges = JSON.stringify(this.ranges);
    this.paint();
  }

  /** Nodes for `start:end`. `wrap` may put each word's node inside another. */
  drawWords(start, end, wrap = (node) => node) {
    const nodes = [];
    let position = start;
    const add = (until, word) => {
      let node = element("span", word === undefined ? "gap" : "word", this.excerpt.slice(position, until));
      const range = this.card.words[word];
      if (range) node = wrap(withData(node, { start: range[0], end: range[1] }), range);
      this.#pieces.push({ node, range: [position, until], word });
      nodes.push(node);
      position = until;
    };
    this.card.words.forEach((range, word) => {
      if (!overlap(range, [start, end])) return;
      if (position < range[0]) add(range[0]);
      add(Math.min(range[1], end), word);
    });
    if (position < end) add(end);
    return nodes;
  }

  paint() {
    const { selection } = this;
    for (const { node, range } of this.#pieces) {
      node.classList.toggle("selected", selection !== null && overlap(range, selection));
    }
  }

  select(anchor, head = anchor) {
    this.anchor = anchor;
    this.head = head;
    this.paint();
    this.changed();
  }

  reveal() {
    this.#drawn(this.head)?.scrollIntoView({ block: "nearest" });
  }

  press(event) {
    const target = this.#destination(event.key);
    if (target === undefined) return false;
    this.select(event.shiftKey ? (this.anchor ?? target) : target, target);
    this.reveal();
    return true;
  }

  /** Called when the pointer has selected words. `before` is the selection that a finger's tap replaced. */
  pointed(_isDrag, _before) {}

  /** An opinion may be about a part of the passage, so spans that neither it nor its rivals meet stay. */
  #spansAfter({ value, rivals }) {
    const others = this.spans.filter((span) => !touches([value, ...rivals].flat(), span));
    return inOrder([...others, ...clipped(value, this.card.passage)]);
  }

  #drawn(word) {
    return this.#pieces.find((piece) => piece.word === word)?.node;
  }

  #destination(key) {
    const last = this.card.words.length - 1;
    const forward = this.text.matches(":dir(rtl)") ? -1 : 1;
    const step = { ArrowRight: forward, ArrowLeft: -forward, ArrowDown: 1, ArrowUp: -1 }[key];
    if (!step) return { Home: 0, End: last }[key];
    if (this.head === null) {
      return this.card.words[step > 0 ? "findIndex" : "findLastIndex"]((word) => this.isAsked(word));
    }
    if (key === "ArrowLeft" || key === "ArrowRight") return Math.max(0, Math.min(last, this.head + step));
    const from = this.#drawn(this.head).getBoundingClientRect();
    const isBeyond = (box) => (box.top - from.top) * step > from.height / 2;
    return this.#nearest(from.x + from.width / 2, from.y + from.height / 2, isBeyond) ?? this.head;
  }

  /** The word closest to a point, on the closest line. */
  #nearest(x, y, accepts = () => true) {
    let best = { cost: Number.POSITIVE_INFINITY };
    for (const { node, word } of this.#pieces) {
      if (word === undefined) continue;
      for (const box of node.getClientRects()) {
        const cost = 1000 * distance(y, box.top, box.bottom) + distance(x, box.left, box.right);
        if (cost < best.cost && accepts(box)) best = { cost, word };
      }
    }
    return best.word;
  }

  #track(down) {
    if (down.button !== 0 || down.target.closest(".beyond")) return;
    const before = [this.anchor, this.head];
    const tappedFrom = down.pointerType === "touch" ? this.selection : null;
    const wordAt = (event) => this.#nearest(event.clientX, event.clientY);
    const extended = down.shiftKey ? this.anchor : null;
    const anchor = extended ?? wordAt(down);
    const isOnWord = down.target.closest("[data-start]") !== null;
    let isDrag = extended !== null;
    if (isDrag || isOnWord) this.select(anchor, wordAt(down));
    else this.select(null);

    const gesture = new AbortController();
    const on = (type, listener) => this.text.addEventListener(type, listener, { signal: gesture.signal });
    this.text.setPointerCapture(down.pointerId);
    on("pointermove", (event) => {
      isDrag ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > DRAG_PIXELS;
      if (isDrag) this.select(anchor, wordAt(event));
    });
    on("pointerup", () => this.selection && this.pointed(isDrag, tappedFrom));
    // The finger was scrolling.
    on("pointercancel", () => this.select(...before));
    on("lostpointercapture", () => gesture.abort());
  }
}
