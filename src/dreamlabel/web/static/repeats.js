// Where else a marked name occurs in a passage.

import { inOrder, touches } from "./ranges.js";

/** Spans for the runs of whole words that read as one of `names` (text to label), and are not `taken`. */
export function repeats(names, words, excerpt, taken) {
  const ends = new Set(words.map(([, end]) => end));
  const found = [];
  // The longest first, so that "New York" is not offered as "York".
  for (const [name, label] of [...names].sort(([a], [b]) => b.length - a.length)) {
    const length = Array.from(name).length;
    for (const [start] of words) {
      const span = [start, start + length, label];
      const isRepeat = ends.has(span[1]) && excerpt.slice(start, span[1]) === name;
      if (isRepeat && !touches(taken, span) && !touches(found, span)) found.push(span);
    }
  }
  return inOrder(found);
}
