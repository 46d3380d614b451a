// The view of the team: who has done what, how well they agree, and the disputes to settle.

import { byId, isolated, onPress, say, table, whenChanged } from "./dom.js";
import { EntryList } from "./entries.js";
import { latestOnly, screen, tell } from "./session.js";
import { isOpen } from "./views.js";
import { counted, number, percent } from "./wording.js";

const loadStatus = latestOnly();
const loadDisputes = latestOnly();
let answersSeen = null;
/** The server lists only so many disputes at a time. */
let unlisted = 0;

function changed() {
  const count = list.entries.length + unlisted;
  say(
    byId("dispute-state"),
    count ? `${counted(count, "text")} with different answers.` : "There are none to settle.",
  );
  byId("start-settling").hidden = list.entries.length === 0;
}

async function end() {
  await fill();
  if (list.entries.length === 0) tell("That was the last dispute.");
}

const list = new EntryList(byId("dispute-list"), { view: "team", purpose: "settle", end, changed });

const draw = whenChanged(({ annotators, agreement }, overlap) => {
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
  const none = overlap
    ? "No two people have answered the same text yet."
    : "Nobody is asked for second opinions. Set their share under Progress.";
  const kappa = hasKappa && "Kappa is agreement beyond chance: 0 is none, and 1 is full.";
  say(byId("agreement-note"), pairs.length ? kappa : none);
});

async function fill() {
  answersSeen = screen.answers;
  const [status, disputes] = await Promise.all([loadStatus("status"), loadDisputes("disputes")]);
  if (!status || !disputes || !isOpen("team")) return;
  draw(status.team, status.settings.overlap);
  unlisted = Math.max(0, status.team.disputes - disputes.entries.length);
  list.show(disputes.entries);
  if (document.activeElement === byId("view-team") && list.entries.length) list.focus();
}

export const open = fill;

export const update = () => answersSeen === screen.answers || fill();

export const press = (event) => list.press(event);

onPress(byId("start-settling"), () => list.open(0));
