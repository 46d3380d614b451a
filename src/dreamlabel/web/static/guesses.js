// What other models and rules say: on the card, and how often each is right.

import { byId, element, isolated, table, whenChanged } from "./dom.js";
import { screen } from "./session.js";
import { asSide, departures, opinion, pair } from "./values.js";
import { METRICS, number, withInterval } from "./wording.js";

/** Entities in full. Of tags, only those that the suggestion does not have. */
function inBrief({ excerpt, card }, spans) {
  if (screen.task === "tags" && card.suggestion) {
    const others = departures(excerpt, spans, [card.suggestion]);
    return others.hasChildNodes() ? others : element("span", "aside", "the same");
  }
  const parts = spans.map((span) => pair(excerpt, span));
  return element("span", "chips", ...(parts.length ? parts : ["No entity"]));
}

let guessesOf = null;

export function showGuesses(editor) {
  const guesses = editor?.card.guesses ?? [];
  byId("guesses").hidden = guesses.length === 0;
  if (guessesOf === editor) return;
  guessesOf = editor;
  const rows = guesses.map((one) =>
    element("span", "guess", ...opinion(asSide(one), (spans) => inBrief(editor, spans))),
  );
  byId("guesses").replaceChildren(element("span", "aside", "Guessed by"), ...rows);
}

export const showSources = whenChanged((sources) => {
  byId("sourcing").hidden = sources.length === 0;
  const metric = METRICS[sources.find(({ quality }) => quality)?.quality.own.metric] ?? "Score";
  const rows = sources.map(({ name, guesses, quality }) => [
    isolated(name),
    guesses === null ? "patterns" : number(guesses),
    quality ? withInterval(quality.own) : "too few answers",
    quality ? withInterval(quality.student) : "",
  ]);
  byId("sources").replaceChildren(table(["Source", "Guesses", metric, "The model's"], rows));
});
