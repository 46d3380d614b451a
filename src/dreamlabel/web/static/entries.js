// A list of texts with their answers, any of which opens on the card.

import { element, isolated, onPress, withData } from "./dom.js";
import { Excerpt } from "./excerpt.js";
import { takeDetour } from "./question.js";
import { screen } from "./session.js";
import { asSide, chips, isByWord, marked, opinion, withRivals } from "./values.js";
import { currentView, reveal } from "./views.js";
import { moment } from "./wording.js";

/** The answers that an entry sets side by side. */
function sidesOf({ opinions, value, suggestion }) {
  const sides = opinions.map(asSide);
  if (suggestion !== null) sides.push({ who: "The answer", value }, { who: "The model", value: suggestion });
  return withRivals(sides);
}

function contentOf(entry) {
  const excerpt = new Excerpt(entry);
  const judged = entry.ranges;
  const rows = sidesOf(entry).map((side) =>
    element(
      "span",
      "opinion",
      ...opinion(side, (spans) => marked(excerpt, spans, { rivals: side.rivals, judged })),
    ),
  );
  if (isByWord() && rows.length) return rows;
  const text = marked(excerpt, isByWord() ? (entry.value ?? []) : [], { judged });
  if (entry.offset > 0) text.prepend("… ");
  if (entry.is_cut) text.append(" …");
  if (rows.length) return [text, element("span", "opinions", ...rows)];
  return isByWord() || entry.value === null
    ? [text]
    : [text, element("span", "chips", ...chips(entry.value))];
}

function notesOf({ id, annotator, time }) {
  const notes = [`ID ${id}`, screen.is_team && annotator, time && moment(time)].filter(Boolean);
  return element("span", "notes", ...notes.map(isolated));
}

export class EntryList {
  entries = [];

  /**
   * `view` names the view that `list` is in. With `end`, the list is a queue: an answer leads to the next entry,
   * and `end` is called after the last. `revise(entry, answer)` gives what an answered entry becomes; without it, it goes.
   */
  constructor(list, { view, purpose, end, revise, changed = () => {} }) {
    Object.assign(this, { list, view, purpose, end, revise, changed });
  }

  show(entries) {
    const focused = this.#rows.indexOf(document.activeElement);
    this.entries = entries;
    this.list.replaceChildren(...entries.map((entry) => this.#row(entry)));
    this.changed();
    if (focused >= 0) this.focus(focused);
  }

  focus(index = 0) {
    const rows = this.#rows;
    (rows[Math.max(0, Math.min(index, rows.length - 1))] ?? this.list.closest(".view")).focus();
  }

  /** Arrows move through the list. Returns whether the key was one. */
  press(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || event.target.matches("select, [type=radio]")) return false;
    const at = this.#rows.indexOf(document.activeElement);
    const above = this.list.closest(".view").querySelector("[type=search]");
    if (at + step < 0 && above) above.focus();
    else this.focus(at + step);
    return true;
  }

  get #rows() {
    return [...this.list.querySelectorAll(".entry")];
  }

  #row(entry) {
    const row = withData(element("button", "entry", ...contentOf(entry), notesOf(entry)), { id: entry.id });
    return element(
      "li",
      "",
      onPress(row, () => this.open(this.entries.indexOf(entry))),
    );
  }

  open(index) {
    const entry = this.entries[index];
    const isWanted = () => currentView() === this.view;
    const back = () => {
      if (!isWanted()) return;
      reveal(this.view);
      this.focus(index);
    };
    const goTo = async (next) => {
      if (this.end && next < this.entries.length && (await this.open(next))) return;
      back();
      if (this.end && next >= this.entries.length) await this.end();
    };
    return takeDetour({
      entry,
      purpose: this.purpose,
      // In a review, the first side is the answer that the card shows anyway.
      opinions: sidesOf(entry).slice(entry.suggestion === null ? 0 : 1),
      place: this.end && `${this.entries.length - index} to go`,
      isWanted,
      back,
      pass: this.end && (() => goTo(index + 1)),
      answered: (answer) => {
        const revised = this.revise ? [screen.notice ? entry : this.revise(entry, answer)] : [];
        this.show(this.entries.flatMap((other) => (other === entry ? revised : [other])));
        return goTo(index);
      },
    });
  }
}
