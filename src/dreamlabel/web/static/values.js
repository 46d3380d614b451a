// Answers drawn for reading, not editing: labels as chips, and entities or tags within their text.

import { element, isolated, tinted } from "./dom.js";
import { clipped, inOrder, overlap, touches } from "./ranges.js";
import { screen } from "./session.js";

export const isByWord = () => screen.task === "spans" || screen.task === "tags";

export const tint = (target, label) => tinted(target, screen.labels.indexOf(label));

export const chip = (label) => tint(element("bdi", "chip", label), label);

/** The answer about a whole text: a label, or a list of them. */
export function chips(value) {
  const labels = [value].flat();
  return labels.length ? labels.map(chip) : ["No label applies"];
}

/** Words and the label that they were given. */
export const pair = (excerpt, [start, end, label]) =>
  element("span", "pair", isolated(excerpt.slice(start, end)), chip(label));

/** A test for the spans that any of `rivals`, other answers about the same text, lacks. */
function differingFrom(rivals) {
  const held = rivals.map((rival) => new Set(rival.map(String)));
  return (span) => held.some((keys) => !keys.has(String(span)));
}

/** An excerpt with spans marked in it. Those that a rival lacks stand out, and what was not `judged` is grey. */
export function marked(excerpt, spans, { rivals = [], judged = null } = {}) {
  const line = excerpt.adopt(element("span", "marked"));
  const differs = differingFrom(rivals);
  let position = excerpt.start;
  const writeUntil = (until) => {
    for (const [start, end] of [
      ...clipped(judged ?? [[position, until]], [position, until]),
      [until, until],
    ]) {
      if (position < start) line.append(element("span", "context", excerpt.slice(position, start)));
      line.append(excerpt.slice(start, end));
      position = end;
    }
  };
  // Where every word has a tag, the few that differ would be lost among the rest.
  const shown = screen.task === "tags" && rivals.length ? spans.filter(differs) : spans;
  for (const span of shown.filter((span) => overlap(span, [excerpt.start, excerpt.end]))) {
    const [[start, end, label]] = clipped([span], [excerpt.start, excerpt.end]);
    const mark = element("mark", differs(span) ? "differs" : "", excerpt.slice(start, end));
    mark.append(element("bdi", "small", label));
    writeUntil(start);
    line.append(tint(mark, label));
    position = end;
  }
  writeUntil(excerpt.end);
  return line;
}

/** Only where an answer departs from its rivals: what it marks and they do not, and what it leaves unmarked. */
export function departures(excerpt, spans, rivals) {
  const within = (found) => clipped(found, [excerpt.start, excerpt.end]);
  const unmarked = within(rivals.flat().filter((span) => !touches(spans, span)));
  const parts = inOrder([...within(spans.filter(differingFrom(rivals))), ...unmarked]).map((span) =>
    unmarked.includes(span)
      ? element("span", "pair", isolated(excerpt.slice(span[0], span[1])), element("i", "aside", "unmarked"))
      : pair(excerpt, span),
  );
  return element("span", "chips", ...parts);
}

/** One of several answers about a text, as who gave it and what it is. `draw` does that for spans. */
export const opinion = ({ who, value }, draw) => [
  element("span", "who", isolated(who)),
  isByWord() ? draw(value) : element("span", "chips", ...chips(value)),
];

export const asSide = ({ annotator, value }) => ({ who: annotator, value });

/** Each of the answers that stand side by side gets the others as its `rivals`. */
export const withRivals = (sides) =>
  sides.map((side, index) => ({ ...side, rivals: sides.toSpliced(index, 1).map(({ value }) => value) }));
