// What a rename, a merge or a removal makes of the labels in an open card or a kept draft.

import { screen } from "./session.js";
import { isByWord } from "./values.js";

/** A function from the labels of that point in the history to today's. It gives null for one that has gone. */
export const renamerSince = (seen) => (label) => {
  const later = screen.label_steps.filter(([seq]) => seq > seen);
  const today = later.reduce((name, [, old, next]) => (name === old ? next : name), label);
  return screen.labels.includes(today) ? today : null;
};

/** Of an answer, or a draft of one. */
export function relabelled(value, rename) {
  if (value === null || typeof value === "string") return value && rename(value);
  if (value.spans) return { ...value, spans: relabelled(value.spans, rename) };
  if (isByWord())
    return value.map(([start, end, label]) => [start, end, rename(label)]).filter((it) => it[2]);
  const names = value.map(rename);
  return screen.labels.filter((label) => names.includes(label));
}

/** Other people's answers, or guesses. */
export const relabelledSides = (sides, rename) =>
  sides
    .map((side) => ({
      ...side,
      value: relabelled(side.value, rename),
      rivals: side.rivals?.map((rival) => relabelled(rival, rename)),
    }))
    .filter(({ value }) => value !== null);

export const relabelledCard = (card, rename) => ({
  ...card,
  suggestion: relabelled(card.suggestion, rename),
  marks: isByWord() ? relabelled(card.marks, rename) : [],
  likely: [...new Set(card.likely.map(rename))].filter(Boolean),
  guesses: relabelledSides(card.guesses, rename),
});
