// A list of texts that follows the project and pages through all its rows. Any of them opens on the card.

import { button, element, onPress, say, whenChanged } from "./dom.js";
import { drawEntry, sidesOf } from "./entry.js";
import { editNote, toggleFlag } from "./notes.js";
import { takeDetour } from "./question.js";
import { latestOnly, load, screen } from "./session.js";
import { currentView, isOpen, reveal } from "./views.js";
import { sentence } from "./wording.js";

const PAGE = 30;
const TYPING_PAUSE_MS = 200;

const keyOf = ({ id, start }) => `${start} ${id}`;
const textsIn = (entries) => new Set(entries.map(({ id }) => id)).size;

export class EntryList {
  entries = [];
  /** The server's last reply, or null before the first. */
  page = null;
  #length = PAGE;
  #query = "";
  /** The texts beyond those on show, or null while that is not known. */
  #unlisted = null;
  /** By key, the entries that were edited since the list was opened, each with its index. */
  #edited = new Map();
  #loadPage = latestOnly();
  #loadTotal = latestOnly();
  #more = button("Show more", () => this.#showMore());
  #pause;

  /**
   * `list` is in the view named `view`, and `route` fills it, given `filters()`. The element `state` says
   * `describe(texts)`, for the number of texts in all. `purposeOf(entry)` is why one is opened.
   * With `end`, the list is a queue: an answer leads to the next entry, and `end` is called after the last.
   * `revise(entry, answer)` gives what an answered entry becomes; without it, it goes.
   */
  constructor(list, plan) {
    Object.assign(this, { list, ...plan });
    Object.assign(this.#more, { className: "plain more", hidden: true });
    list.after(this.#more);
  }

  /** Start again whenever the fields in this element change. */
  followFields(fields) {
    fields.addEventListener("input", ({ target }) => {
      clearTimeout(this.#pause);
      this.#pause = setTimeout(() => this.restart(), target.type === "search" ? TYPING_PAUSE_MS : 0);
    });
  }

  /** Empty the list and load its first rows. */
  reopen() {
    this.page = null;
    this.#show([]);
    this.#more.hidden = true;
    say(this.state, "Looking…");
    return this.restart();
  }

  /** Resolves when the first rows are on show, which may be before their total is. */
  async restart() {
    clearTimeout(this.#pause);
    [this.#length, this.#unlisted] = [PAGE, null];
    this.#edited.clear();
    const isFilled = await this.#fill();
    if (isFilled) this.#count();
    return isFilled;
  }

  /** As many rows as before, as they are now. Resolves to whether that worked. */
  async refresh() {
    return (await this.#fill()) && (await this.#count());
  }

  async #fill() {
    const filters = this.filters();
    const refused = (why) => say(this.state, sentence(why));
    const page = await this.#loadPage(this.route, { ...filters, count: this.#length }, refused);
    // A queue that has begun goes through the rows that it began with.
    if (!page || !isOpen(this.view)) return false;
    this.#query = filters.text;
    this.#take(page, this.#withEdited(page.entries));
    if (document.activeElement === this.#section) this.focus();
    return true;
  }

  #take(page, entries) {
    this.page = page;
    this.#more.hidden = !page.has_more;
    if (!page.has_more) this.#unlisted = 0;
    else if (!this.#unlisted) this.#unlisted = null;
    this.#show(entries);
  }

  /** An edited entry keeps its place, so that a pass through the list can go on from there. */
  #withEdited(fresh) {
    const entries = fresh.filter((entry) => !this.#edited.has(keyOf(entry)));
    for (const [key, { entry, index }] of [...this.#edited].sort((a, b) => a[1].index - b[1].index))
      entries.splice(index, 0, fresh.find((other) => keyOf(other) === key) ?? entry);
    return entries;
  }

  async #count() {
    const { page } = this;
    if (!page.has_more || this.isEndless?.()) return true;
    const total = await this.#loadTotal("total", { ...this.filters(), of: this.route }, () => {});
    if (!total || page !== this.page) return false;
    this.#unlisted = Math.max(0, total.texts - textsIn(page.entries));
    this.#describe();
    return true;
  }

  #describe() {
    if (!this.page) return;
    const isCounting = this.#unlisted === null && !this.isEndless?.();
    const texts = textsIn(this.entries) + (this.#unlisted ?? 0);
    say(this.state, isCounting ? "Counting…" : this.describe(texts));
  }

  async #showMore() {
    const shown = this.entries.length;
    // Every row is loaded anew, so doubling keeps the work in step with the length.
    this.#length = 2 * Math.max(shown, PAGE);
    this.#unlisted = null;
    if (!(await this.#fill())) return;
    this.focus(shown);
    this.#count();
  }

  /** For a queue, which must not lose its place. */
  async #extend() {
    const [known, count] = [new Set(this.entries.map(keyOf)), this.entries.length + PAGE];
    const page = await load(this.route, { ...this.filters(), count });
    if (!page) return;
    const more = page.entries.filter((entry) => !known.has(keyOf(entry)));
    this.#length = Math.max(this.#length, count);
    this.#unlisted &&= Math.max(0, this.#unlisted - textsIn(more));
    this.#take(page, [...this.entries, ...more]);
  }

  #show(entries) {
    const index = this.#focused;
    const key = index >= 0 && keyOf(this.entries[index]);
    this.entries = entries;
    this.#draw(entries, this.#query, screen.labels, screen.is_team);
    this.#describe();
    if (key && this.#focused < 0) this.#focusOn(key, index);
  }

  #draw = whenChanged((entries, query) => {
    const rows = entries.map((entry, index) => {
      const note = button("Note", () => this.#annotate(index, editNote));
      note.ariaLabel = `Note on ID ${entry.id}`;
      const row = onPress(drawEntry(entry, query), () => this.open(index));
      return element("li", "", row, note);
    });
    this.list.replaceChildren(...rows);
  });

  async #annotate(index, change) {
    const entry = this.entries[index];
    await change(entry);
    const edited = this.#edited.get(keyOf(entry));
    if (edited) edited.entry = entry;
    if (!isOpen(this.view)) return;
    this.#show(this.entries);
    if (change === editNote) this.#focusOn(keyOf(entry), index);
    this.refresh();
  }

  get #section() {
    return this.list.closest(".view");
  }

  get #focused() {
    return [...this.list.children].findIndex((row) => row.contains(document.activeElement));
  }

  focus(index = 0, options = {}) {
    const rows = this.list.querySelectorAll(".entry");
    (rows[Math.max(0, Math.min(index, rows.length - 1))] ?? this.#section).focus(options);
  }

  #focusOn(key, otherwise) {
    const index = this.entries.findIndex((entry) => keyOf(entry) === key);
    this.focus(index < 0 ? otherwise : index, { preventScroll: true });
  }

  /** Returns whether the key was one of the list's. */
  press(event) {
    const [key, at] = [event.key, this.#focused];
    const field = this.#section.querySelector("[type=search]:not([hidden])");
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (step && !event.target.matches("select, [type=radio]")) {
      if (at + step < 0 && field) field.focus();
      else this.focus(at + step);
    } else if (key === "/" && field) {
      field.focus();
      field.select();
    } else return false;
    return true;
  }

  /** What a letter does to the row that has the focus. */
  commandFor(key) {
    const change = { c: editNote, x: toggleFlag }[key];
    return change && (() => this.#focused >= 0 && this.#annotate(this.#focused, change));
  }

  open(index) {
    const entry = this.entries[index];
    // A click leaves the focus in the filter, which would take the first keys that are meant for the card.
    if (this.#section.contains(document.activeElement)) this.focus(index, { preventScroll: true });
    const isWanted = () => currentView() === this.view;
    const back = () => {
      if (!isWanted()) return;
      reveal(this.view);
      this.focus(index);
    };
    const goTo = async (next) => {
      if (this.end && next >= this.entries.length && this.page.has_more) await this.#extend();
      if (this.end && next < this.entries.length && (await this.open(next))) return;
      back();
      if (this.end && next >= this.entries.length && (await this.refresh())) this.end();
    };
    return takeDetour({
      entry,
      purpose: this.purposeOf(entry),
      // In a review, the first side is the answer that the card shows anyway.
      opinions: sidesOf(entry).slice(entry.suggestion === null ? 0 : 1),
      place: this.end && `${this.entries.length - index + (this.#unlisted ?? 0)} to go`,
      isWanted,
      back,
      pass: this.end && (() => goTo(index + 1)),
      answered: (answer) => {
        const revised = this.revise ? [screen.notice ? entry : this.revise(entry, answer)] : [];
        if (this.revise) this.#edited.set(keyOf(entry), { entry: revised[0], index });
        this.#show(this.entries.flatMap((other) => (keyOf(other) === keyOf(entry) ? revised : [other])));
        return goTo(index);
      },
    });
  }
}
