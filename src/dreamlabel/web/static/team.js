// The view of the team: who has done what, how well they agree, their links, and the disputes to settle.

import { showLinks } from "./colleagues.js";
import * as disputes from "./disputes.js";
import { byId, isolated, say, table, whenChanged } from "./dom.js";
import { isGuest, latestOnly, screen } from "./session.js";
import { number, percent } from "./wording.js";

const loadStatus = latestOnly();

const draw = whenChanged(({ annotators, agreement }, overlap, isTeam) => {
  const people = annotators.map(({ name, answers, seconds }) => [
    [isolated(name), name === screen.annotator ? " (you)" : ""],
    number(answers),
    seconds === null ? "–" : `${seconds.toFixed(1)} s`,
  ]);
  byId("people").replaceChildren(table(["Annotator", "Answers", "Median time"], people));
  const hasKappa = agreement.some(({ kappa }) => kappa !== null);
  const pairs = agreement.map(({ annotators: [one, other], shared, score, kappa }) => [
    [isolated(one), " and ", isolated(other)],
    number(shared),
    percent(score),
    ...(hasKappa ? [kappa?.toFixed(2) ?? "–"] : []),
  ]);
  const measures = [agreement[0]?.metric === "f1" ? "Agree (F1)" : "Agree", ...(hasKappa ? ["Kappa"] : [])];
  byId("agreement").replaceChildren(...(pairs.length ? [table(["Pair", "Shared", ...measures], pairs)] : []));
  const unasked = isTeam
    ? "Nobody is asked for second opinions. Set their share under Progress."
    : "With a colleague, this shows how often you two agree.";
  const none = overlap ? "No two people have answered the same text yet." : unasked;
  const kappa = hasKappa && "Kappa is agreement beyond chance: 0 is none, and 1 is full.";
  say(byId("agreement-note"), pairs.length ? kappa : none);
});

async function showPeople() {
  const status = await loadStatus("status");
  if (status) draw(status.team, status.settings.overlap, screen.is_team);
}

/** Resolves to what `listing` does. */
async function show(listing) {
  const [listed] = await Promise.all([listing, showPeople(), isGuest() || showLinks()]);
  return listed;
}

export const open = () => show(disputes.open());

export const refresh = () => show(disputes.refresh());

export const { press, commandFor } = disputes;
