// The editor for entities. Marks add no width and their captions float above, so the text never moves.

import { element, onPress, withData } from "./dom.js";
import { overlap, WordEditor } from "./words.js";

/** The label that the pointer marks with: the last one chosen. It carries over to the next question. */
let pen = null;

export class Spans extends WordEditor {
  static prompt = "Mark every entity";
  static keys = [
    ["Click|Drag", "Mark words with the current label, or select a marked entity"],
    ["1–9", "Give the selection that label, and make it the current one"],
    ["←|→|↑|↓", "Move through the words; with Shift, select several"],
    ["Delete", "Remove the selected entity"],
    ["Esc", "Select nothing"],
  ];
  #captions = element("div", "captions");
  #marks = [];

  constructor(card, page) {
    super(card, page, card.suggestion ?? []);
    this.element.classList.add("spans");
    this.element.append(this.#captions);
    new ResizeObserver(() => this.#placeCaptions()).observe(this.text);
  }

  get #pen() {
    return this.page.labels().includes(pen) ? pen : this.page.labels()[0];
  }

  /** The entity that the selection stands for: it is selected exactly, or the cursor is on one of its words. */
  get #current() {
    const { selection } = this;
    if (!selection) return undefined;
    if (this.anchor === this.head) return this.value.find((span) => overlap(span, selection));
    return this.value.find(([start, end]) => start === selection[0] && end === selection[1]);
  }

  isChosen(label) {
    return label === this.#pen;
  }

  choose(label) {
    pen = label;
    if (this.selection) this.#mark(this.#current ?? this.selection, label);
    else this.page.changed();
  }

  summary() {
    const count = this.value.length;
    return [count === 1 ? "1 entity" : `${count || "No"} entities`];
  }

  hint() {
    if (this.#current) return "A number relabels it, Delete removes it";
    if (this.selection) return "A number marks the selection";
    return this.#pen === undefined ? "Add a label to begin" : `Click or drag to mark ${this.#pen}`;
  }

  press(event) {
    if (event.key !== "Delete" && event.key !== "Backspace") return super.press(event);
    if (this.selection) this.edit(this.#without(this.selection));
    return true;
  }

  pointed(isDrag) {
    if (this.#pen !== undefined && (isDrag || !this.#current)) this.#mark(this.selection, this.#pen);
  }

  draw() {
    this.#marks = [];
    super.draw();
    this.#captions.replaceChildren(...this.#marks.map(({ caption }) => caption));
    this.#placeCaptions();
  }

  drawAsked(start, end) {
    const nodes = [];
    let position = start;
    for (const span of this.value.filter((span) => overlap(span, [start, end]))) {
      const [from, to, label] = span;
      nodes.push(...this.drawWords(position, from));
      const mark = element("mark", "span", ...this.drawWords(from, to));
      nodes.push(this.tint(withData(mark, { start: from, end: to, label }), label));
      this.#marks.push({ span, mark, caption: this.#caption(span) });
      position = to;
    }
    return [...nodes, ...this.drawWords(position, end)];
  }

  paint() {
    super.paint();
    const current = this.#current;
    for (const { span, mark, caption } of this.#marks) {
      for (const node of [mark, caption]) node.classList.toggle("current", span === current);
    }
  }

  #without(range) {
    return this.value.filter((span) => !overlap(span, range));
  }

  #mark([start, end], label) {
    this.edit([...this.#without([start, end]), [start, end, label]].sort((a, b) => a[0] - b[0]));
  }

  #caption(span) {
    const [start, end, label] = span;
    const button = element("button", "caption", element("bdi", "", label), element("span", "cross", "×"));
    button.ariaLabel = button.title = `Remove ${label}: ${this.excerpt.slice(start, end)}`;
    onPress(button, () => {
      this.select(null);
      this.edit(this.#without(span));
      this.element.focus({ preventScroll: true });
    });
    return this.tint(button, label);
  }

  /** Put each caption over the first line of its mark, and cut it short where the next one begins. */
  #placeCaptions() {
    if (!this.element.isConnected) return;
    const frame = this.#captions.getBoundingClientRect();
    const boxes = this.#marks.map(({ mark }) => mark.getClientRects()[0]);
    this.#marks.forEach(({ caption }, index) => {
      const { left, top, height } = boxes[index];
      const following = boxes.filter((box) => Math.abs(box.top - top) < height / 2 && box.left > left);
      const limit = Math.min(frame.right, ...following.map((box) => box.left));
      caption.style.left = `${left - frame.left}px`;
      caption.style.top = `${top - frame.top}px`;
      caption.style.setProperty("--room", `${limit - left}px`);
    });
  }
}
