// A list that is gone through entry by entry, with a field that filters it and a button that starts.

import { make, onPress } from "./dom.js";
import { EntryList } from "./entries.js";
import { tell } from "./session.js";

/** `last` is what to say when none is left. The rest of the plan is an EntryList's. */
export function makeQueue(rows, { start, last, describe, ...plan }) {
  const field = make("input", {
    type: "search",
    ariaLabel: "Text or ID to look for",
    placeholder: "Filter by text or ID (/)",
    dir: "auto",
    hidden: true,
  });
  const list = new EntryList(rows, {
    ...plan,
    filters: () => ({ text: field.value.trim() }),
    describe: (texts) => {
      start.hidden = texts === 0;
      field.hidden = texts === 0 && !field.value && field !== document.activeElement;
      return texts || !field.value.trim() ? describe(texts) : "None matches.";
    },
    end: () => list.entries.length || field.value.trim() || tell(last),
  });
  rows.before(field);
  list.followFields(field);
  onPress(start, () => list.entries.length && list.open(0));
  return list;
}
