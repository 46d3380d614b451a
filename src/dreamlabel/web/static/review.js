// The view of the answers that are likeliest to be mistakes.

import { byId, onPress, say } from "./dom.js";
import { EntryList } from "./entries.js";
import { latestOnly, screen, tell } from "./session.js";
import { isOpen } from "./views.js";
import { counted } from "./wording.js";

const loadLatest = latestOnly();
let isCurrent = false;

function changed() {
  const count = list.entries.length;
  const none = screen.no_model
    ? "There is no model yet to check the answers with."
    : "The model doubts no answer.";
  const state = count
    ? `${counted(count, "answer")} that the model doubts, the likeliest mistake first.`
    : none;
  say(byId("review-state"), count || isCurrent || screen.no_model ? state : "Looking for mistakes…");
  byId("start-review").hidden = count === 0;
}

async function end() {
  await fill();
  if (list.entries.length === 0) tell("That was the last one to review.");
}

const list = new EntryList(byId("review-list"), { view: "review", purpose: "review", end, changed });

async function fill() {
  const queue = await loadLatest("review");
  // A review that has begun goes through the list that it began with.
  if (!queue || !isOpen("review")) return;
  isCurrent = queue.is_current;
  if (JSON.stringify(queue.entries) === JSON.stringify(list.entries)) changed();
  else list.show(queue.entries);
  if (document.activeElement === byId("view-review")) list.focus();
}

export function open() {
  isCurrent = false;
  list.show([]);
  fill();
}

export const update = () => isCurrent || fill();

export const press = (event) => list.press(event);

onPress(byId("start-review"), () => list.open(0));
