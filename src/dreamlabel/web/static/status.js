// Everything around the text: progress, the trainer, the question's heading, the last screen and the help.

import { byId, counted, element, say, sentence } from "./dom.js";

const TRAINER = {
  starting: "Starting the trainer",
  encoding: "Encoding the texts",
  training: "Learning from your answers",
  dreaming: "Dreaming, to ask better questions",
  idle: "The trainer is up to date",
  failed: "The trainer has stopped",
};

const shellWord = (text) => (/^[\p{L}\p{N}_.-]+$/u.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

/** A line that is cut short can still be read in full, by pointing at it. */
function sayInLine(target, text) {
  say(target, text);
  target.title = text || "";
}

function policyLine({ favours, dreams, kept, error }) {
  if (error) return "The policy cannot be used.";
  const dreamt = dreams > 0 && `${counted(dreams, "dream")} so far, of which ${kept || "none"} changed it.`;
  return [favours ? `The policy favours ${favours}.` : "The policy is learned.", dreamt]
    .filter(Boolean)
    .join(" ");
}

export function showStatus(screen) {
  document.title = `${screen.project} · dreamlabel`;
  say(byId("project"), screen.project);
  const progress = [
    counted(screen.answers, "answer"),
    screen.skipped && `${screen.skipped.toLocaleString("en")} skipped`,
    `${screen.finished.toLocaleString("en")} of ${counted(screen.items, "item")} done`,
  ];
  const unbroken = progress.filter(Boolean).map((part) => part.replaceAll(" ", "\u00a0"));
  say(byId("progress-text"), unbroken.join(" · "));
  Object.assign(byId("progress"), { max: Math.max(screen.items, 1), value: screen.finished });

  const why = screen.no_model ? ` ${sentence(`No model yet: ${screen.no_model}`)}` : "";
  say(byId("trainer"), `${TRAINER[screen.trainer]}.${why}`);
  byId("trainer").dataset.state = screen.trainer;
  sayInLine(byId("policy"), screen.policy && policyLine(screen.policy));
  const cause = screen.trainer_error ? ` ${sentence(screen.trainer_error)}` : "";
  const failure = `The trainer failed.${cause} You can go on labelling, and your answers are still saved.`;
  say(byId("trainer-failed"), screen.trainer === "failed" && failure);

  say(byId("export-command"), `dreamlabel export ${shellWord(screen.project)} -o answers.jsonl`);
  say(byId("train-command"), `dreamlabel train ${shellWord(screen.project)} -o model`);
  byId("ask-skipped").hidden = screen.skipped === 0;
}

/** The heading and the line under the text. With no editor there is nothing left to ask. */
export function showQuestion(editor) {
  byId("done").hidden = Boolean(editor);
  for (const id of ["card-head", "why", "sheet", "verdict", "skip", "accept"]) byId(id).hidden = !editor;
  if (!editor) return;
  const { card } = editor;
  say(byId("prompt"), editor.constructor.prompt);
  say(byId("item"), `ID ${card.id}`);
  sayInLine(byId("why"), `Why this text? ${card.why}`);
  byId("audit").hidden = card.chosen_by !== "audit";
  byId("returned").hidden = card.chosen_by !== "undo";
  byId("accept").disabled = !editor.isComplete;

  const parts = editor.summary();
  if (card.suggestion !== null && !editor.isEdited) {
    parts.unshift(element("span", "aside", card.chosen_by === "undo" ? "You had said" : "Suggested"));
    if (card.confidence !== null) {
      parts.push(element("span", "aside", `${Math.round(card.confidence * 100)}% confident`));
    }
  }
  byId("verdict").replaceChildren(...parts, element("span", "aside hint", editor.hint()));
}

export function showHelp(keys, descriptions) {
  const rows = keys.flatMap(([names, meaning]) => [
    element("dt", "", ...names.split("|").flatMap((name) => [element("kbd", "", name), " "])),
    element("dd", "", meaning),
  ]);
  byId("task-keys").replaceChildren(...rows);
  const meanings = descriptions.flatMap(([name, text]) => [
    element("dt", "", element("bdi", "", name)),
    element("dd", "", element("bdi", "", text)),
  ]);
  byId("descriptions").replaceChildren(...meanings);
  byId("meanings").hidden = meanings.length === 0;
  byId("help").showModal();
}
