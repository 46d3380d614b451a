// The editor for entities. Marks add no width and their captions float above, so the text never moves.

import { Captions } from "./captions.js";
import { element, withData } from "./dom.js";
import { characters } from "./geometry.js";
import { PART_KEYS } from "./parts.js";
import { trackGrip } from "./pointer.js";
import { clipped, inOrder, isBlank, isSame, overlap, touches } from "./ranges.js";
import { repeats } from "./repeats.js";
import { screen } from "./session.js";
import { tint } from "./values.js";
import { counted } from "./wording.js";
import { WordEditor } from "./words.js";

/** A word keeps the stop after a lone capital, for "John F. Kennedy". A name that ends there does not. */
const LAST_INITIAL = /(?<![\p{L}.])\p{Lu}\.$/u;
/** For each key: the side of the mark that it moves, to the left or the right, and its button. */
const NUDGES = {
  "<": [0, -1, "‹ Start", "Move the start left by a character"],
  ">": [0, 1, "Start ›", "Move the start right by a character"],
  ",": [1, -1, "‹ End", "Move the end left by a character"],
  ".": [1, 1, "End ›", "Move the end right by a character"],
};

/** The label that the pointer marks with: the last one chosen. It carries over to the next question. */
let pen = null;

/** Where a layout has other signs on those keys, they are told by their place. */
function nudgeKey({ key, code, shiftKey }) {
  const isOwn = Object.hasOwn(NUDGES, key) && (key === "<" || key === ">" || !shiftKey);
  return isOwn ? key : { Comma: ",<", Period: ".>" }[code]?.[Number(shiftKey)];
}

export class Spans extends WordEditor {
  static prompt = "Mark every entity";
  static partialPrompt = "Check the highlighted words";
  static keys = [
    ["Click|Drag", "Mark words with the current label, or select a marked entity"],
    ["Drag", "Inside one word, or with Alt, mark characters. Drag a selected mark's grips to move its ends"],
    ["1–9", "Give the selection that label, and make it the current one"],
    ["←|→|↑|↓", "Move through the words; with Shift, select several"],
    [",|.", "Move the selected mark's end by a character; with Shift, its start"],
    ["Delete", "Remove the selected entity"],
    ["O", "Mark the other places where a name that you marked occurs"],
    ["W", "Answer for the whole passage, not only the highlighted words"],
    ["Esc", "Select nothing"],
    ...PART_KEYS,
  ];
  cutsWords = true;
  #captions = new Captions(this, (...grip) => this.#grip(...grip));
  /** The texts that the person has marked here, and the other places where they occur. */
  #named = new Set();
  #offers = [];

  constructor(card, changed) {
    super(card, changed, card.suggestion ?? [], inOrder([...card.words, ...card.near_words]));
    this.element.classList.add("spans");
    this.element.append(this.#captions.element);
  }

  get #pen() {
    return screen.labels.includes(pen) ? pen : screen.labels[0];
  }

  get #current() {
    return this.#selectedOf(this.spans);
  }

  markAt(range) {
    return this.spans.find((span) => overlap(span, range));
  }

  takeOver(other, change) {
    super.takeOver(other, change);
    this.#named = other.#named;
    pen = change(pen);
  }

  isChosen(label) {
    return label === this.#pen;
  }

  choose(label) {
    pen = label;
    if (!this.selection) this.changed();
    else this.#mark(this.#current ?? this.#selectedOf(this.#offers) ?? this.#selectedName(), label);
  }

  summary() {
    const { value } = this;
    const known = value.filter((span) => this.#isKnown(span)).length;
    const said = value.length ? counted(value.length, "entity", "entities") : "No entities";
    const count = element("span", "", said);
    return known ? [count, element("span", "aside", `↻ ${known} marked before`)] : [count];
  }

  hint() {
    if (this.#current) return this.isAsked(this.#current) ? "" : "A number confirms it";
    if (this.selection) return "A number marks the selection";
    return this.#pen === undefined ? "Add a label to begin" : `Click or drag to mark ${this.#pen}`;
  }

  tools() {
    const offers = this.#offers;
    const text = `Mark ${counted(offers.length, "repeat")}`;
    const nudges = Object.entries(NUDGES).map(([key, [side, way, text, name]]) => {
      return { text, name, key, act: () => this.#nudge(side, way) };
    });
    const removal = { text: "Remove", key: "Delete", act: () => this.#remove(this.selection) };
    return [
      ...(offers.length ? [{ text, key: "O", act: () => this.#take(offers) }] : []),
      ...(this.#current ? [...nudges, removal] : []),
      ...super.tools(),
    ];
  }

  press(event) {
    const nudge = this.#current && NUDGES[nudgeKey(event)];
    if (nudge) this.#nudge(...nudge);
    else if (event.key === "Escape" && this.selection) this.select(null);
    else if (event.key !== "Delete" && event.key !== "Backspace") return super.press(event);
    else if (this.selection) this.#remove(this.selection);
    return true;
  }

  pointed(isDrag) {
    const current = this.#current;
    if (this.#pen === undefined || (current && (!isDrag || isSame(current, this.selection)))) return;
    const offered = !isDrag && this.#selectedOf(this.#offers);
    if (offered) this.#take([offered]);
    else this.#mark(this.#selectedName(), this.#pen);
  }

  draw() {
    const named = this.value.filter(([start, end]) => this.#named.has(this.excerpt.slice(start, end)));
    this.#offers = repeats(named, this.card, this.excerpt, this.spans);
    this.#captions.clear();
    super.draw();
    this.#captions.place();
  }

  drawPart(start, end) {
    const nodes = [];
    let position = start;
    for (const span of inOrder([...this.spans, ...this.#offers])) {
      if (!overlap(span, [start, end])) continue;
      const [[from, to, label]] = clipped([span], [start, end]);
      const kind = this.#kindOf(span);
      nodes.push(...this.drawWords(position, from));
      const mark = element("mark", kind, ...this.drawWords(from, to));
      mark.classList.toggle("known", this.#isKnown(span));
      nodes.push(tint(withData(mark, { start: from, end: to, label }), label));
      this.#captions.add(span, mark, this.#captionOf(span, kind));
      position = to;
    }
    return [...nodes, ...this.drawWords(position, end)];
  }

  paint() {
    super.paint();
    this.#captions.paint(this.#current);
  }

  #kindOf(span) {
    if (this.#offers.includes(span)) return "offered";
    return this.isAsked(span) ? "span" : this.card.marks.includes(span) ? "saved" : "faint";
  }

  /** The span that the selection stands for: it is selected exactly, or the cursor is on one of its words. */
  #selectedOf(spans) {
    const { selection } = this;
    const isCursor = selection && isSame(selection, this.unitOf(selection) ?? []);
    return selection ? spans.find((span) => (isCursor ? overlap : isSame)(span, selection)) : undefined;
  }

  #selectedName() {
    const [start, end] = this.selection;
    const endsWord = this.words.some((word) => word[1] === end && word[0] >= start);
    return [start, endsWord && LAST_INITIAL.test(this.excerpt.slice(start, end)) ? end - 1 : end];
  }

  #isKnown(span) {
    const isSuggested = this.card.suggestion?.some((other) => `${other}` === `${span}`) ?? false;
    return isSuggested && this.card.known.some((range) => isSame(range, span));
  }

  /** Its characters, but for those that are blank. */
  #drawnIn(range) {
    return characters(this.excerpt, range).filter((each) => !isBlank(this.excerpt.slice(...each)));
  }

  /** It takes the place of the spans that it meets, and stays selected. */
  #mark(range, label) {
    const drawn = this.#drawnIn(range);
    if (drawn.length === 0 || !overlap([drawn[0][0], drawn.at(-1)[1]], this.card.passage))
      return this.select(null);
    const span = this.spans.includes(range) ? range.with(2, label) : [drawn[0][0], drawn.at(-1)[1], label];
    const replaced = this.spans.filter((other) => overlap(other, span));
    this.#named.add(this.excerpt.slice(span[0], span[1]));
    this.judge([...this.spans.filter((other) => !replaced.includes(other)), span], span, ...replaced);
    if (!isSame(this.#current ?? [], span)) this.select(span.slice(0, 2));
  }

  /** Move one side of the selected mark by a character, as far as the next mark. */
  #nudge(side, way) {
    const current = this.#current;
    const reach = [Math.min(this.words[0][0], current[0]), Math.max(this.words.at(-1)[1], current[1])];
    const edges = this.#drawnIn(reach).map((character) => character[side]);
    const isForward = way > 0 !== this.text.matches(":dir(rtl)");
    const to = isForward
      ? edges.find((at) => at > current[side])
      : edges.findLast((at) => at < current[side]);
    const moved = current.slice(0, 2).with(side, to ?? current[side]);
    const others = this.spans.filter((span) => span !== current);
    if (moved[0] < moved[1] && overlap(moved, this.card.passage) && !touches(others, moved))
      this.#mark(moved, current[2]);
  }

  #grip(down, side, edge) {
    const current = this.#current;
    trackGrip(
      this,
      down,
      current,
      side,
      edge,
      (range) => isSame(range, current) || this.#mark(range, current[2]),
    );
  }

  #take(offers) {
    this.judge([...this.spans, ...offers], ...offers);
  }

  /** To remove one of the model's faint entities is to say that it is none. */
  #remove(range) {
    const gone = this.spans.filter((span) => overlap(span, range) && overlap(span, this.card.passage));
    this.judge(
      this.spans.filter((span) => !gone.includes(span)),
      ...gone,
    );
  }

  #captionOf(span, kind) {
    const about = `${span[2]}: ${this.excerpt.slice(span[0], span[1])}`;
    const onText = (act) => () => {
      this.select(null);
      act();
      this.element.focus({ preventScroll: true });
    };
    if (kind === "offered")
      return { kind, sign: "+", name: `Mark ${about}`, press: onText(() => this.#take([span])) };
    if (!overlap(span, this.card.passage)) return { kind, sign: "" };
    const isKnown = this.#isKnown(span);
    return {
      kind,
      sign: isKnown ? "↻" : "",
      name: `Select ${about}${isKnown ? " (this name was marked before)" : ""}`,
      press: onText(() => this.select(span.slice(0, 2))),
      remove: onText(() => this.#remove(span)),
    };
  }
}
