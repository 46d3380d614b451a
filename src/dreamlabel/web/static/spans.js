// The editor for entities. Marks add no width and their captions float above, so the text never moves.

import { element, isolated, onPress, withData } from "./dom.js";
import { inOrder, isSame, overlap, union } from "./ranges.js";
import { repeats } from "./repeats.js";
import { screen } from "./session.js";
import { tint } from "./values.js";
import { counted } from "./wording.js";
import { WordEditor } from "./words.js";

/** The label that the pointer marks with: the last one chosen. It carries over to the next question. */
let pen = null;

export class Spans extends WordEditor {
  static prompt = "Mark every entity";
  static partialPrompt = "Check the highlighted words";
  static keys = [
    ["Click|Drag", "Mark words with the current label, or select a marked entity"],
    ["Tap", "Mark a word. Tap the word next to it to make the mark longer"],
    ["1–9", "Give the selection that label, and make it the current one"],
    ["←|→|↑|↓", "Move through the words; with Shift, select several"],
    ["Delete", "Remove the selected entity"],
    ["O", "Mark the other places where a name that you marked occurs"],
    ["W", "Answer for the whole passage, not only the highlighted words"],
    ["Esc", "Select nothing"],
  ];
  #captions = element("div", "captions");
  #marks = [];
  /** The texts that the person has marked here, and the other places where they occur. */
  #named = new Set();
  #offers = [];

  constructor(card, changed) {
    super(card, changed);
    this.element.classList.add("spans");
    this.element.append(this.#captions);
    new ResizeObserver(() => this.#placeCaptions()).observe(this.text);
  }

  get #pen() {
    return screen.labels.includes(pen) ? pen : screen.labels[0];
  }

  get #current() {
    return this.#selectedOf(this.spans);
  }

  isChosen(label) {
    return label === this.#pen;
  }

  choose(label) {
    pen = label;
    if (this.selection) this.#mark(this.#current ?? this.#selectedOf(this.#offers) ?? this.selection, label);
    else this.changed();
  }

  summary() {
    const { value } = this;
    const known = value.filter((span) => this.#isKnown(span)).length;
    const count = value.length ? counted(value.length, "entity", "entities") : "No entities";
    return known ? [count, element("span", "aside", `↻ ${known} marked before`)] : [count];
  }

  hint() {
    if (this.#current) return this.isAsked(this.#current) ? "A number relabels it" : "A number confirms it";
    if (this.selection) return "A number marks the selection";
    return this.#pen === undefined ? "Add a label to begin" : `Click or drag to mark ${this.#pen}`;
  }

  tools() {
    const offers = this.#offers;
    const text = `Mark ${counted(offers.length, "repeat")}`;
    return [
      ...(offers.length ? [{ text, key: "O", act: () => this.#take(offers) }] : []),
      ...(this.#current ? [{ text: "Remove", key: "Delete", act: () => this.#remove(this.selection) }] : []),
      ...super.tools(),
    ];
  }

  press(event) {
    if (event.key === "Escape" && this.selection) this.select(null);
    else if (event.key !== "Delete" && event.key !== "Backspace") return super.press(event);
    else if (this.selection) this.#remove(this.selection);
    return true;
  }

  pointed(isDrag, before) {
    if (this.#pen === undefined || (!isDrag && this.#current)) return;
    const offered = this.#selectedOf(this.#offers);
    // A finger hides what it drags over, so a tap next to the selected mark lengthens it.
    const held = !isDrag && before && this.spans.find((span) => overlap(span, before));
    const joined = held ? union([held, this.selection], this.excerpt) : [];
    if (offered) this.#take([offered]);
    else if (joined.length === 1) this.#mark(joined[0], held[2]);
    else this.#mark(this.selection, this.#pen);
  }

  draw() {
    const names = this.value.map(([start, end, label]) => [this.excerpt.slice(start, end), label]);
    const named = new Map(names.filter(([name]) => this.#named.has(name)));
    this.#offers = repeats(named, this.card.words, this.excerpt, this.spans);
    this.#marks = [];
    super.draw();
    this.#captions.replaceChildren(...this.#marks.map(({ caption }) => caption));
    this.#placeCaptions();
  }

  drawPart(start, end, isAsked) {
    const nodes = [];
    let position = start;
    for (const span of inOrder([...this.spans, ...this.#offers])) {
      const [from, to, label] = span;
      if (from < start || to > end) continue;
      const kind = this.#offers.includes(span) ? "offered" : isAsked ? "span" : "faint";
      nodes.push(...this.drawWords(position, from));
      const mark = element("mark", kind, ...this.drawWords(from, to));
      mark.classList.toggle("known", this.#isKnown(span));
      nodes.push(tint(withData(mark, { start: from, end: to, label }), label));
      this.#marks.push({ span, mark, caption: this.#caption(span, kind) });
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

  /** The span that the selection stands for: it is selected exactly, or the cursor is on one of its words. */
  #selectedOf(spans) {
    const { selection } = this;
    const matches = this.anchor === this.head ? overlap : isSame;
    return selection ? spans.find((span) => matches(span, selection)) : undefined;
  }

  #isKnown(span) {
    const isSuggested = this.card.suggestion?.some((other) => `${other}` === `${span}`) ?? false;
    return isSuggested && this.card.known.some((range) => isSame(range, span));
  }

  #mark([start, end], label) {
    this.#named.add(this.excerpt.slice(start, end));
    const others = this.spans.filter((span) => !overlap(span, [start, end]));
    this.judge([...others, [start, end, label]], [start, end]);
  }

  #take(offers) {
    this.judge([...this.spans, ...offers], ...offers);
  }

  /** To remove one of the model's faint entities is to say that it is none. */
  #remove(range) {
    const gone = this.spans.filter((span) => overlap(span, range));
    this.judge(
      this.spans.filter((span) => !gone.includes(span)),
      ...gone,
    );
  }

  #caption(span, kind) {
    const [start, end, label] = span;
    const isOffered = kind === "offered";
    const isKnown = !isOffered && this.#isKnown(span);
    const sign = isOffered ? "+" : isKnown ? "↻" : "";
    const button = element("button", `caption for-${kind}`, element("span", "sign", sign), isolated(label));
    if (!isOffered) button.append(element("span", "cross", "×"));
    const verb = `${isOffered ? "Mark" : "Remove"} ${label}: ${this.excerpt.slice(start, end)}`;
    button.ariaLabel = button.title = isKnown ? `${verb} (this name was marked before)` : verb;
    onPress(button, () => {
      this.select(null);
      if (isOffered) this.#take([span]);
      else this.#remove(span);
      this.element.focus({ preventScroll: true });
    });
    return tint(button, label);
  }

  /** Put each caption where its mark begins, and cut it short where the next one begins. */
  #placeCaptions() {
    if (!this.element.checkVisibility()) return;
    const frame = this.#captions.getBoundingClientRect();
    const isReversed = this.text.matches(":dir(rtl)");
    const places = this.#marks.map(({ mark }) => {
      const { left, right, top, height } = mark.getClientRects()[0];
      return { inset: isReversed ? frame.right - right : left - frame.left, top, height };
    });
    this.#captions.dir = isReversed ? "rtl" : "ltr";
    this.#marks.forEach(({ caption }, index) => {
      const { inset, top, height } = places[index];
      const following = places.filter(
        (place) => Math.abs(place.top - top) < height / 2 && place.inset > inset,
      );
      const limit = Math.min(frame.width, ...following.map((place) => place.inset));
      caption.style.insetInlineStart = `${inset}px`;
      caption.style.top = `${top - frame.top}px`;
      caption.style.setProperty("--room", `${limit - inset}px`);
    });
  }
}
