// The view of past answers: filter them, and open one to change it.

import { byId, offer, onPress, onSubmit, say } from "./dom.js";
import { EntryList } from "./entries.js";
import { Excerpt } from "./excerpt.js";
import { inOrder, touches, union } from "./ranges.js";
import { latestOnly, load, screen } from "./session.js";
import { isByWord } from "./values.js";

const TYPING_PAUSE_MS = 200;

const form = byId("answer-filters");
const { text, label, annotator } = form.elements;
const loadLatest = latestOnly();
let next = null;
let pause;

/** An edited entry keeps its place, so that a pass through the list can go on from there. */
function revise(entry, { value, ranges }) {
  const kept = () => entry.value.filter((span) => !touches(ranges, span));
  const merged = isByWord() ? inOrder([...kept(), ...value]) : value;
  const judged = entry.ranges && union([...entry.ranges, ...ranges], new Excerpt(entry));
  return { ...entry, value: merged, ranges: judged, annotator: screen.annotator, time: Date.now() / 1000 };
}

const list = new EntryList(byId("answer-list"), { view: "answers", purpose: "edit", revise });

async function fill(after) {
  const filters = { text: text.value.trim(), label: label.value, annotator: annotator.value };
  const page = await loadLatest("answers", { ...filters, after });
  if (!page) return;
  const earlier = after ? list.entries : [];
  next = page.next;
  list.show([...earlier, ...page.entries]);
  if (after) list.focus(earlier.length);
  byId("more-answers").hidden = next === null;
  const isFiltered = Object.values(filters).some(Boolean);
  say(byId("no-answers"), !list.entries.length && (isFiltered ? "No answer matches." : "No answers yet."));
}

/** `options.label` shows only that label's answers. */
export async function open(options) {
  offer(label, screen.labels);
  if (options) {
    form.reset();
    label.value = options.label;
  }
  annotator.hidden = !screen.is_team;
  list.show([]);
  await fill();
  if (document.activeElement === byId("view-answers")) list.focus();
  const status = screen.is_team && (await load("status"));
  if (status)
    offer(
      annotator,
      status.team.annotators.map(({ name }) => name),
    );
}

export function press(event) {
  if (event.key !== "/" || event.target === text) return list.press(event);
  text.focus();
  return true;
}

form.addEventListener("input", (event) => {
  clearTimeout(pause);
  pause = setTimeout(fill, event.target === text ? TYPING_PAUSE_MS : 0);
});
onSubmit(form, async () => {
  clearTimeout(pause);
  await fill();
  if (list.entries.length) list.focus();
});
onPress(byId("more-answers"), () => fill(next));
