// Where else a marked name occurs in a passage.

import { inOrder, touches } from "./ranges.js";

/**
 * Spans that read as one of the `marked` ones, and are not `taken`. They are of whole words, but for a side
 * on which the marked one cuts a word too.
 */
export function repeats(marked, { words, passage }, excerpt, taken) {
  const edges = [0, 1].map((side) => new Set(words.map((word) => word[side])));
  const found = [];
  // The longest first, so that "New York" is not offered as "York".
  for (const mark of marked.toSorted((a, b) => b[1] - b[0] - (a[1] - a[0]))) {
    const [name, length] = [excerpt.slice(mark[0], mark[1]), mark[1] - mark[0]];
    const fits = (span, side) => edges[side].has(span[side]) || !edges[side].has(mark[side]);
    for (let start = passage[0]; start + length <= passage[1]; start += 1) {
      const span = [start, start + length, mark[2]];
      const isRepeat = fits(span, 0) && fits(span, 1) && excerpt.slice(start, span[1]) === name;
      if (isRepeat && !touches(taken, span) && !touches(found, span)) found.push(span);
    }
  }
  return inOrder(found);
}
