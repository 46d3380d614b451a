// Half-open ranges of a text: `[start, end]`, or a span, which has its label as well.

export const overlap = (a, b) => a[0] < b[1] && b[0] < a[1];

export const touches = (ranges, range) => ranges.some((other) => overlap(other, range));

export const isSame = (a, b) => a[0] === b[0] && a[1] === b[1];

export const inOrder = (ranges) => ranges.toSorted((a, b) => a[0] - b[0]);

export const clipped = (spans, [start, end]) =>
  spans
    .filter((span) => overlap(span, [start, end]))
    .map(([from, to, ...rest]) => [Math.max(from, start), Math.min(to, end), ...rest]);

/** Ranges that overlap, or have only white space between them in the excerpt, become one. */
export function union(ranges, excerpt) {
  const joined = [];
  for (const [start, end] of inOrder(ranges)) {
    const last = joined.at(-1);
    if (last && (start <= last[1] || !excerpt.slice(last[1], start).trim())) last[1] = Math.max(last[1], end);
    else joined.push([start, end]);
  }
  return joined;
}
