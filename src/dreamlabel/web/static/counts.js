// How much of the project each label makes up, in all or by one of the user's columns.

import { byId, isolated, offer, say, table, whenChanged } from "./dom.js";
import { latestOnly, screen } from "./session.js";
import { chip } from "./values.js";
import { number, sentence, withInterval } from "./wording.js";

const UNITS = { spans: "Entities", tags: "Words" };

const select = byId("count-by");
const loadLatest = latestOnly();
let whole = null;

const rowsOf = (shares) =>
  Object.entries(shares).map(([label, { share, count }]) => [
    chip(label),
    withInterval(share, (part) => `${(100 * part).toFixed(1)}%`),
    withInterval(count, (part) => number(Math.round(part))),
  ]);

function draw(headings, rows) {
  byId("shares").replaceChildren(table([...headings, "Label", "Share", UNITS[screen.task] ?? "Texts"], rows));
}

async function fill() {
  const by = select.value;
  say(byId("count-state"), by && "Counting…");
  if (!by) return draw([], rowsOf(whole ?? {}));
  const reply = await loadLatest("count", { by }, (why) => say(byId("count-state"), sentence(why)));
  if (!reply || by !== select.value) return;
  say(byId("count-state"), null);
  draw(
    [by],
    reply.groups.flatMap(({ value, shares }) =>
      rowsOf(shares).map((row) => [isolated(value || "(empty)"), ...row]),
    ),
  );
}

export const showCounts = whenChanged((shares, columns) => {
  whole = shares;
  byId("counts").hidden = !shares;
  offer(select, columns);
  select.closest("label").hidden = columns.length === 0;
  if (shares) fill();
});

select.addEventListener("change", fill);
