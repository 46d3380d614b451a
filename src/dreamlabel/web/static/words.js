// What the spans and tags editors share: the text drawn word by word, and a selection of words.

import { element, withData } from "./dom.js";
import { Editor } from "./editor.js";

const DRAG_PIXELS = 6;

export const overlap = (a, b) => a[0] < b[1] && b[0] < a[1];

const distance = (point, low, high) => Math.max(low - point, point - high, 0);

export class WordEditor extends Editor {
  /** Indices into the card's words: where the selection began, and its moving end. Null if there is none. */
  anchor = null;
  head = null;
  /** The drawn words and the gaps between them: `{node, range, word}`, where a gap has no `word`. */
  #pieces = [];

  constructor(card, page, draft) {
    super(card, page, draft);
    this.element.classList.add("by-word");
    this.text.addEventListener("pointerdown", (event) => this.#track(event));
  }

  /** The selected range of the text, or null. */
  get selection() {
    if (this.head === null) return null;
    const { words } = this.card;
    return [words[Math.min(this.anchor, this.head)][0], words[Math.max(this.anchor, this.head)][1]];
  }

  open() {
    this.draw();
    this.#pieces[0]?.node.scrollIntoView({ block: "nearest" });
  }

  draw() {
    const { excerpt, card } = this;
    const context = (...parts) => element("span", "context", ...parts);
    this.#pieces = [];
    const nodes = excerpt.start > 0 ? [context("… ")] : [];
    let position = excerpt.start;
    for (const [start, end] of card.ranges) {
      nodes.push(context(excerpt.slice(position, start)), ...this.drawAsked(start, end));
      position = end;
    }
    nodes.push(context(excerpt.slice(position), excerpt.end < card.length ? " …" : ""));
    this.text.replaceChildren(...nodes);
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

  /** Select from `anchor` to `head`, stopping short of text that is not asked. */
  select(anchor, head = anchor) {
    this.anchor = anchor;
    this.head = head;
    if (anchor !== null) {
      const { words, ranges } = this.card;
      const part = ranges.find((range) => overlap(range, words[anchor]));
      while (!overlap(part, words[this.head])) this.head += Math.sign(anchor - head);
    }
    this.paint();
    this.page.changed();
  }

  reveal() {
    this.#drawn(this.head)?.scrollIntoView({ block: "nearest" });
  }

  press(event) {
    if (event.key === "Escape") {
      this.select(null);
      return true;
    }
    const target = this.#destination(event.key);
    if (target === undefined) return false;
    this.select(event.shiftKey ? (this.anchor ?? target) : target, target);
    this.reveal();
    return true;
  }

  /** Called when the pointer has selected words, by a drag or else by a click. */
  pointed(_isDrag) {}

  #drawn(word) {
    return this.#pieces.find((piece) => piece.word === word)?.node;
  }

  #destination(key) {
    const last = this.card.words.length - 1;
    const forward = this.text.matches(":dir(rtl)") ? -1 : 1;
    const step = { ArrowRight: forward, ArrowLeft: -forward, ArrowDown: 1, ArrowUp: -1 }[key];
    if (!step) return { Home: 0, End: last }[key];
    if (this.head === null) return step > 0 ? 0 : last;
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
    if (down.button !== 0 || down.target.closest(".context")) return;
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
    on("pointerup", () => this.selection && this.pointed(isDrag));
    on("lostpointercapture", () => gesture.abort());
  }
}
