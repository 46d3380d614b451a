// A text that is no question, with its labels: a row of a file, or one that is tried on the model.

import { element, tinted } from "./dom.js";
import { Excerpt } from "./excerpt.js";

/** The beginning of a text, with its entities or tags marked. */
export function markedText(text, value, labels, longest = Number.POSITIVE_INFINITY) {
  const excerpt = new Excerpt({ text: text.slice(0, 2 * longest), offset: 0 });
  const [line, end] = [excerpt.adopt(element("span", "marked")), Math.min(excerpt.end, longest)];
  let position = 0;
  for (const [start, stop, label] of [value].flat().filter((span) => Array.isArray(span) && span[1] <= end)) {
    const mark = element("mark", "", excerpt.slice(start, stop), element("bdi", "small", label));
    line.append(excerpt.slice(position, start), tinted(mark, labels.indexOf(label)));
    position = stop;
  }
  line.append(excerpt.slice(position, end), excerpt.slice(0, end).length < text.length ? " …" : "");
  return line;
}

/** The labels of a whole text. */
export const labelChips = (value, labels) =>
  [value]
    .flat()
    .filter((label) => typeof label === "string")
    .map((label) => tinted(element("bdi", "chip", label), labels.indexOf(label)));
