// Finding a label from a few typed letters.

const LONGEST_ENDING = 3; // letters that a typed word may have beyond the label's, as in "refunded"

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** Of "card_arrival", "cardArrival" and "Card arrival" alike. */
const wordsOf = (text) =>
  folded(text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2"))
    .split(/[\s_\-/.:]+/)
    .filter(Boolean);

/** "refunds" is a form of "refund", and "deliveries" of "delivery". */
function isFormOf(typed, word) {
  const stem = word.length > 4 ? word.slice(0, -1) : word;
  return stem.length >= 3 && typed.startsWith(stem) && typed.length <= word.length + LONGEST_ENDING;
}

/** The names that fit what was typed, best first. Equals keep their order. */
export function matching(names, typed, descriptionOf) {
  const wanted = folded(typed.trim());
  if (!wanted) return names;
  const parts = wordsOf(typed);
  // Whether and how words are joined is nothing that anyone remembers.
  const letters = parts.join("") || wanted;
  const eachFits = (words, fits) =>
    parts.length > 0 && parts.every((part) => words.some((word) => fits(part, word)));
  const begins = (part, word) => word.startsWith(part);
  const rank = (name) => {
    const words = wordsOf(name);
    const joined = words.join("");
    return [
      name === typed,
      folded(name) === wanted,
      joined === letters,
      joined.startsWith(letters),
      isFormOf(letters, joined),
      eachFits(words, begins),
      words
        .map(([initial]) => initial)
        .join("")
        .startsWith(wanted),
      words.some((_, at) => words.slice(at).join("").startsWith(letters)) || folded(name).includes(wanted),
      eachFits(words, (part, word) => begins(part, word) || isFormOf(part, word)),
      eachFits(wordsOf(descriptionOf(name) ?? ""), begins),
    ].indexOf(true);
  };
  return names
    .map((name) => [rank(name), name])
    .filter(([place]) => place >= 0)
    .sort(([a], [b]) => a - b)
    .map(([, name]) => name);
}
