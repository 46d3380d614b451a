// Answers drawn for reading, not editing: labels as chips, and entities or tags within their text.

import { element, isolated, tinted } from "./dom.js";
import { clipped } from "./ranges.js";
import { screen } from "./session.js";

export const isByWord = () => screen.task === "spans" || screen.task === "tags";

export const tint = (target, label) => tinted(target, screen.labels.indexOf(label));

export const chip = (label) => tint(element("bdi", "chip", label), label);

/** The answer about a whole text: a label, or a list of them. */
export function chips(value) {
  const labels = [value].flat();
  return labels.length ? labels.map(chip) : ["No label applies"];
}

/** A part of an excerpt with spans marked in it. Those that any of `rivals` lacks stand out. */
export function marked(excerpt, spans, rivals = [], range = [excerpt.start, excerpt.end]) {
  const held = rivals.map((rival) => new Set(clipped(rival, range).map(String)));
  const line = excerpt.adopt(element("span", "marked"));
  let position = range[0];
  for (const span of clipped(spans, range)) {
    const [start, end, label] = span;
    const differs = held.some((keys) => !keys.has(String(span)));
    // Every word has a tag, and among them all the few that differ would be lost.
    if (screen.task === "tags" && rivals.length && !differs) continue;
    const mark = element(
      "mark",
      differs ? "differs" : "",
      excerpt.slice(start, end),
      element("bdi", "small", label),
    );
    line.append(excerpt.slice(position, start), tint(mark, label));
    position = end;
  }
  line.append(excerpt.slice(position, range[1]));
  return line;
}

/** Several answers about one text, `{who, value}` each, as a name and an answer for each. */
export function compared(excerpt, opinions, range, others = []) {
  const values = [...opinions.map(({ value }) => value), ...others];
  return opinions.map(({ who, value }, index) => [
    element("span", "who", isolated(who)),
    isByWord()
      ? marked(excerpt, value, values.toSpliced(index, 1), range)
      : element("span", "chips", ...chips(value)),
  ]);
}
