// The view of past answers, notes and flags: filter them, and open one to change it.

import { byId, offer, onSubmit, whenChanged } from "./dom.js";
import { EntryList } from "./entries.js";
import { Excerpt } from "./excerpt.js";
import { inOrder, touches, union } from "./ranges.js";
import { load, screen } from "./session.js";
import { isByWord } from "./values.js";
import { counted } from "./wording.js";

const form = byId("answer-filters");
const { label, annotator } = form.elements;

const filters = () => ({ ...Object.fromEntries(new FormData(form)), text: form.elements.text.value.trim() });

function revise(entry, { value, ranges }) {
  const kept = () => (entry.value ?? []).filter((span) => !touches(ranges, span));
  const merged = isByWord() ? inOrder([...kept(), ...value]) : value;
  const judged = entry.ranges && union([...entry.ranges, ...ranges], new Excerpt(entry));
  const made = { annotator: screen.annotator, time: Date.now() / 1000, is_skipped: false };
  return { ...entry, value: merged, ranges: judged, ...made };
}

function describe(texts) {
  if (texts) return `${counted(texts, "text")}, the latest first.`;
  return Object.values(filters()).some(Boolean) ? "No answer matches." : "No answers yet.";
}

const list = new EntryList(byId("answer-list"), {
  view: "answers",
  route: "answers",
  filters,
  purposeOf: (entry) => (entry.value === null ? "search" : "edit"),
  state: byId("answer-state"),
  describe,
  revise,
});

const offerLabels = whenChanged((names) => offer(label, names));
const offerPeople = whenChanged((names) => offer(annotator, names));

async function offerChoices() {
  offerLabels(screen.labels);
  annotator.hidden = !screen.is_team;
  const status = screen.is_team && (await load("status", {}, () => {}));
  if (status) offerPeople(status.team.annotators.map(({ name }) => name));
}

/** `options.label` shows only that label's answers. */
export function open(options) {
  offerChoices();
  if (options) {
    form.reset();
    label.value = options.label;
  }
  list.reopen();
}

export function refresh() {
  offerChoices();
  return list.refresh();
}

export const press = (event) => list.press(event);

export const commandFor = (key) => list.commandFor(key);

list.followFields(form);
onSubmit(form, async () => {
  if ((await list.restart()) && list.entries.length) list.focus();
});
