// The line above a long text: which part this is, and the ways to the others.

import { button, byId, make, say } from "./dom.js";
import { number } from "./wording.js";

const place = make("span", { id: "part", role: "status" });
const line = make("div", { id: "parts", hidden: true }, place);
byId("why").after(line);

/** Each has its text, its name in full, its key, and whether it applies to a card. */
const WAYS = [
  ["Start", "Read from the start", "B", (card) => card.part > 1 || !card.is_reading],
  ["Previous", "Previous part", "K", (card) => card.part > 1],
  ["Next", "Next part", "J", (card) => card.part < card.parts],
  ["Wider", "Wider context", "V", (card) => Array.from(card.text).length < card.length],
  ["Stop", "Stop reading", "Escape", (card) => card.is_reading],
];

export const PART_KEYS = [
  ["J|K", "In a long text, go to the next or the previous part. An answer then leads to the next"],
  ["B", "Read it from its beginning. Esc leads back to your question"],
  ["V", "Show more of the text around this part, with its marks"],
];

/** `commandFor` is given a key's name. */
export function startParts(commandFor) {
  for (const [text, name, key] of WAYS) {
    const made = button(text, () => commandFor(key.toLowerCase())(), key);
    made.lastChild.textContent = key.slice(0, 3);
    line.append(Object.assign(made, { ariaLabel: name, title: name }));
  }
}

export function showParts(card) {
  line.hidden = !(card?.parts > 1);
  if (line.hidden) return;
  say(place, `Part ${number(card.part)} of ${number(card.parts)}`);
  line.querySelectorAll("button").forEach((made, index) => {
    made.disabled = !WAYS[index][3](card);
  });
}
