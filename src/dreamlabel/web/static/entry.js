// One row of a list: a text with its answers, its note, and the words that were looked for.

import { element, isolated } from "./dom.js";
import { Excerpt } from "./excerpt.js";
import { noteParts } from "./notes.js";
import { screen } from "./session.js";
import { asSide, chips, isByWord, marked, opinion, withRivals } from "./values.js";
import { moment } from "./wording.js";

/** The answers that an entry sets side by side. */
export function sidesOf({ opinions, value, suggestion }) {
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

function factsOf({ id, annotator, time, is_skipped }) {
  const facts = [is_skipped && "Skipped", `ID ${id}`, screen.is_team && annotator, time && moment(time)];
  return element("span", "notes", ...facts.filter(Boolean).map(isolated));
}

function markMatches(row, query) {
  const words = query.split(/\s+/).filter(Boolean);
  if (words.length === 0) return;
  const literal = (word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const longestFirst = words.toSorted((one, other) => other.length - one.length);
  const pattern = new RegExp(`(${longestFirst.map(literal).join("|")})`, "iu");
  for (const part of row.querySelectorAll(".marked, .marked > :is(mark, .context), .remark")) {
    for (const node of [...part.childNodes].filter((child) => child instanceof Text)) {
      const pieces = node.data.split(pattern);
      node.replaceWith(...pieces.map((piece, index) => (index % 2 ? element("b", "match", piece) : piece)));
    }
  }
}

export function drawEntry(entry, query) {
  const row = element("button", "entry", ...contentOf(entry), factsOf(entry));
  const note = noteParts(entry.note);
  if (note.length) row.append(element("span", "noted", ...note));
  row.dataset.id = entry.id;
  markMatches(row, query);
  return row;
}
