// The view that finds unanswered texts by word or by meaning.

import { byId, onSubmit, say } from "./dom.js";
import { EntryList } from "./entries.js";
import { latestOnly } from "./session.js";
import { counted, sentence } from "./wording.js";

const form = byId("search-form");
const { query, by } = form.elements;
const outcome = byId("search-outcome");
const loadLatest = latestOnly();

function changed() {
  const found = list.entries.length;
  const none = by.value === "word" ? "No open text has that. Try it by meaning." : "No open text was found.";
  say(outcome, found ? `${counted(found, "text")}. Open one to answer it.` : none);
}

const list = new EntryList(byId("search-list"), { view: "find", purpose: "search", changed });

async function search() {
  if (!query.value.trim()) return;
  list.show([]);
  say(outcome, "Searching…");
  const refused = (why) => say(outcome, sentence(why));
  const found = await loadLatest("search", { query: query.value.trim(), by: by.value }, refused);
  if (found) list.show(found.entries);
}

export function open() {
  query.focus();
  query.select();
}

export function press(event) {
  if (event.key !== "/" || event.target === query) return list.press(event);
  open();
  return true;
}

onSubmit(form, search);
for (const choice of by) choice.addEventListener("change", search);
