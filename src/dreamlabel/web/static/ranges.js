// Half-open ranges of a text: `[start, end]`, or a span, which has its label as well.

export const overlap = (a, b) => a[0] < b[1] && b[0] < a[1];

export const touches = (ranges, range) => ranges.some((other) => overlap(other, range));

export const isSame = (a, b) => a[0] === b[0] && a[1] === b[1];

export const inOrder = (ranges) => ranges.toSorted((a, b) => a[0] - b[0]);

export const clipped = (spans, [start, end]) =>
  spans
    .filter((span) => overlap(span, [start, end]))
    .map(([from, to, ...rest]) => [Math.max(from, start), Math.min(to, end), ...rest]);

/** The ranges in pieces, cut at each edge of the `others`. */
export function cutAt(ranges, others) {
  const edges = [...new Set(others.flat())].sort((a, b) => a - b);
  return ranges.flatMap((range) => {
    const inner = edges.filter((edge) => range[0] < edge && edge < range[1]);
    return [range[0], ...inner].map((start, index) => [start, inner[index] ?? range[1]]);
  });
}

/** Whether it is all white space, or characters that are never drawn. */
export const isBlank = (text) => !/[^\s\p{Cc}\p{Default_Ignorable_Code_Point}]/u.test(text);

/** Ranges that overlap, or have only blanks between them in the excerpt, become one. */
export function union(ranges, excerpt) {
  const joined = [];
  for (const [start, end] of inOrder(ranges)) {
    const last = joined.at(-1);
    if (last && (start <= last[1] || isBlank(excerpt.slice(last[1], start))))
      last[1] = Math.max(last[1], end);
    else joined.push([start, end]);
  }
  return joined;
}
