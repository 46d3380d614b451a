// What stands around every view: who and where, progress, the trainer, the quality and the advice.

import { byId, onPress, say, sayInLine } from "./dom.js";
import { foundInWords, leftInWords } from "./finding.js";
import { isGuest } from "./session.js";
import { wayBack } from "./way-back.js";
import { counted, interval, METRICS, number, percent, sentence } from "./wording.js";

const TRAINER = {
  starting: "Starting the trainer",
  encoding: "Encoding the texts",
  training: "Learning from your answers",
  assessing: "Measuring the model",
  dreaming: "Dreaming, to ask better questions",
  idle: "The trainer is up to date",
  waiting: "The trainer is waiting to save its work",
  failed: "The trainer has stopped",
};

function policyLine({ favours, dreams, kept, error }) {
  if (error) return "The policy cannot be used.";
  const dreamt = dreams > 0 && `${counted(dreams, "dream")} so far, of which ${kept || "none"} changed it.`;
  return [favours ? `The policy favours ${favours}.` : "The policy is learned.", dreamt]
    .filter(Boolean)
    .join(" ");
}

/** Once put away, advice to stop stays away until it has been withdrawn and is given anew. */
let isAdviceDismissed = false;

function showQuality({ quality, advice, question, search }) {
  const figure = quality && `${METRICS[quality.metric]} about ${percent(quality.estimate)}`;
  say(byId("figure"), search ? foundInWords(search) : (figure ?? "No quality figure yet"));
  say(byId("interval"), search ? leftInWords(search) : quality && `90% interval ${interval(quality)}`);
  isAdviceDismissed &&= Boolean(advice?.should_stop);
  byId("stop").hidden = !advice?.should_stop || isAdviceDismissed || !question;
  say(byId("stop-text"), advice && sentence(advice.text));
}

onPress(byId("keep-going"), () => {
  isAdviceDismissed = byId("stop").hidden = true;
});

const startPage = wayBack();
if (startPage) Object.assign(byId("all-projects"), { href: startPage, hidden: false });

export function showStatus(screen) {
  document.title = `${screen.project} · dreamlabel`;
  say(byId("project"), screen.project);
  byId("annotator").hidden = !screen.is_team;
  sayInLine(byId("annotator").lastChild, screen.annotator);
  for (const part of document.querySelectorAll(".owners")) part.hidden = isGuest();
  document.querySelector("footer").hidden = false;
  showQuality(screen);
  const skipped = screen.skipped ? ` ${number(screen.skipped)} skipped ·` : "";
  say(byId("answer-count"), `${counted(screen.answers, "answer")} ·${skipped}`);
  say(byId("item-count"), `${number(screen.finished)} of ${counted(screen.texts, "item")} done`);
  Object.assign(byId("progress"), { max: Math.max(screen.texts, 1), value: screen.finished });

  const why = screen.no_model ? ` ${sentence(`No model yet: ${screen.no_model}`)}` : "";
  say(byId("trainer"), `${TRAINER[screen.trainer]}.${why}`);
  byId("trainer").dataset.state = screen.trainer;
  sayInLine(byId("policy"), screen.policy && !screen.search && policyLine(screen.policy));
  const cause = screen.trainer_error ? ` ${sentence(screen.trainer_error)}` : "";
  const failure = `The trainer failed.${cause} You can go on labelling, and your answers are still saved.`;
  say(byId("trainer-failed"), screen.trainer === "failed" && failure);

  say(byId("why-none"), screen.why_none);
  byId("ask-skipped").hidden = screen.skipped === 0;
}
