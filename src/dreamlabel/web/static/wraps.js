// Text that was wrapped at some width would break twice on the card, so those breaks are drawn as spaces.

const [NARROWEST, WIDEST] = [40, 130]; // characters

/** The offsets of the line breaks after which the next word would not have fitted. */
export function wrapsIn(excerpt) {
  const lines = excerpt.slice().split("\n");
  const widths = lines.map((line) => Array.from(line).length);
  const width = widths.reduce((most, each) => Math.max(most, each));
  const wraps = new Set();
  let [position, isProse] = [excerpt.start - 1, false];
  lines.slice(1).forEach((next, index) => {
    position += widths[index] + 1;
    const [word] = next.match(/^\S*/);
    if (!word || widths[index] + word.length < width - 3) return;
    wraps.add(position);
    isProse ||= /^[\p{Ll}\p{Lo}]/u.test(word); // the lines of a log are alike in length too
  });
  return isProse && NARROWEST <= width && width <= WIDEST ? wraps : new Set();
}
