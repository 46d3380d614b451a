// The view that finds unanswered texts by word or by meaning, and any text by its id.

import { byId, onSubmit } from "./dom.js";
import { EntryList } from "./entries.js";
import { counted } from "./wording.js";

const form = byId("search-form");
const { query, by } = form.elements;
/** What was last looked for. The field may have moved on. */
let asked = null;

const isByMeaning = () => asked.by === "meaning";

function describe(texts) {
  if (texts)
    return `${counted(texts, "text")}${isByMeaning() ? ", the closest first" : ""}. Open one to answer it.`;
  return isByMeaning() ? "No open text was found." : "No unanswered text has that. Try it by meaning.";
}

const list = new EntryList(byId("search-list"), {
  view: "find",
  route: "search",
  filters: () => asked,
  purposeOf: (entry) => (entry.value === null ? "search" : "edit"),
  state: byId("search-outcome"),
  describe,
  isEndless: isByMeaning,
});

function search() {
  if (!query.value.trim()) return;
  asked = { text: query.value.trim(), by: by.value };
  list.reopen();
}

export const refresh = () => !asked || list.refresh();

export function open() {
  query.focus();
  query.select();
  refresh();
}

export const press = (event) => list.press(event);

export const commandFor = (key) => list.commandFor(key);

onSubmit(form, search);
for (const choice of by) choice.addEventListener("change", search);
