// How the search for a label stands: the texts found against the texts read, and what may be left.

import { chart, widthOf } from "./chart.js";
import { byId, say, whenChanged } from "./dom.js";
import { number } from "./wording.js";

export const foundInWords = ({ found, read }) => `${number(found)} found in ${number(read)} read`;

export const leftInWords = ({ left }) => left !== null && `about ${number(left)} left`;

const showCurve = whenChanged((search, width) => {
  const { found, read, left, curve } = search;
  const expected = found + (left ?? 0);
  const { line, rule, dot, note, drawn } = chart(
    width,
    { low: 0, high: Math.max(read, 10), tick: number, title: "texts read" },
    { low: 0, high: Math.max(Math.ceil(expected * 1.1), 5), tick: number },
  );
  const parts = [line("estimate", curve), dot([read, found])];
  if (left) parts.push(rule("target", expected), note([0, expected], "start", "expected in all"));
  byId("found-curve").replaceChildren(
    drawn(`Texts found against texts read: ${foundInWords(search)}.`, parts),
  );
});

export function showSearch(search) {
  byId("searching").hidden = !search;
  if (!search) return;
  say(byId("found"), `${search.label}: ${foundInWords(search)}`);
  const left = leftInWords(search);
  say(
    byId("left"),
    left
      ? `Of ${number(search.unread)} unread texts, ${left} to find.`
      : "What is left cannot be estimated until the questions have met one.",
  );
  showCurve(search, widthOf(byId("found-curve")));
}
