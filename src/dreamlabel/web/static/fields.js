// What the card shows of an item's columns: those that its text joins, and those that were chosen beside it.

import { byId, element, isolated, make, whenChanged } from "./dom.js";

export const fieldName = (name) => element("span", "field-name", isolated(name));

/** The columns that have some text in the excerpt, as `[start, end, name]`. */
export const fieldsIn = ({ fields }, excerpt) =>
  fields.filter(([start, end]) => start < end && start < excerpt.end && excerpt.start < end);

const list = make("dl", { id: "shown", tabIndex: 0, hidden: true });
byId("sheet").before(list);

export const showColumns = whenChanged((shown = {}) => {
  const rows = Object.entries(shown).map(([name, text]) =>
    element("div", "", element("dt", "", isolated(name)), element("dd", "", isolated(text))),
  );
  list.replaceChildren(...rows);
  list.hidden = rows.length === 0;
});
