// Finding a label from a few typed letters.

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** Of "card_arrival", "cardArrival" and "Card arrival" alike. */
const wordsOf = (text) =>
  folded(text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2"))
    .split(/[\s_\-/.:]+/)
    .filter(Boolean);

/** The names that fit what was typed, best first. Equals keep their order. */
export function matching(names, typed, descriptionOf) {
  const wanted = folded(typed.trim());
  if (!wanted) return names;
  const parts = wordsOf(typed);
  const beginsWords = (words) =>
    parts.length > 0 && parts.every((part) => words.some((word) => word.startsWith(part)));
  const rank = (name) => {
    const whole = folded(name);
    const words = wordsOf(name);
    return [
      name === typed,
      whole === wanted,
      whole.startsWith(wanted),
      beginsWords(words),
      words
        .map(([initial]) => initial)
        .join("")
        .startsWith(wanted),
      whole.includes(wanted),
      beginsWords(wordsOf(descriptionOf(name) ?? "")),
    ].indexOf(true);
  };
  return names
    .map((name) => [rank(name), name])
    .filter(([place]) => place >= 0)
    .sort(([a], [b]) => a - b)
    .map(([, name]) => name);
}
