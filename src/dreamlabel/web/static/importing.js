// The owner's view for adding texts, guesses and patterns.

import { faultOf, post } from "./api.js";
import { confirmed } from "./dialog.js";
import { button, byId, element, isolated, onSubmit, whenChanged } from "./dom.js";
import { JobMeter, notesOf } from "./jobs.js";
import { ReadingForm } from "./reading.js";
import { latestOnly, load, tell } from "./session.js";
import { FileChooser } from "./upload.js";
import { counted, moment } from "./wording.js";

const form = byId("import-form");
const { holds } = form.elements;
const loadInputs = latestOnly();

function inWords({ source, patterns, guesses, items, answers, repeats, known }) {
  if (source) {
    const taken = patterns ? counted(patterns, "pattern") : `guesses on ${counted(guesses, "text")}`;
    return `Took ${taken} as the source ${source}.`;
  }
  return [
    `Added ${counted(items, "item")}${answers ? ` and ${counted(answers, "answer")}` : ""}.`,
    repeats && `${counted(repeats, "repeated text")}: each is asked once.`,
    known && `${counted(known, "row")} had been added before.`,
  ]
    .filter(Boolean)
    .join(" ");
}

const meter = new JobMeter(byId("import-job"), ({ facts, notes }) => [
  element("p", "", inWords(facts)),
  notesOf(notes),
]);
const reading = new ReadingForm(byId("import-reading"), {});

function layOut() {
  byId("import-reading").hidden = !chooser.upload || holds.value === "patterns";
  byId("import-choices").hidden = !chooser.upload;
  // The rows are those of an import of texts, and a file of guesses need not have any.
  reading.result.hidden = holds.value !== "texts";
}

const chooser = new FileChooser(byId("import-file"), () => {
  if (chooser.upload && !meter.isBusy) meter.end();
  reading.read(chooser.upload);
  layOut();
});

async function removeSource(name) {
  const effect = "Its guesses no longer count. To have them again, add its file again.";
  if (!(await confirmed(["Remove ", isolated(name), "?"], effect, "Remove"))) return;
  const reply = await post("remove-source", { name });
  if (reply?.body) await showInputs();
  else tell(faultOf(reply));
}

const row = (name, about, ...more) =>
  element("li", "", isolated(name), element("span", "note", about), ...more);

const draw = whenChanged(({ imports, sources }) => {
  const standing = imports.filter(({ is_undone }) => !is_undone).toReversed();
  byId("imports").replaceChildren(
    ...standing.map(({ name, items, answers, time }) =>
      row(name, `${counted(items, "item")}, ${counted(answers, "answer")} · ${moment(time)}`),
    ),
  );
  byId("guess-sources").hidden = sources.length === 0;
  byId("source-rows").replaceChildren(
    ...sources.map(({ name, guesses }) => {
      const remove = button("Remove", () => removeSource(name));
      remove.ariaLabel = `Remove ${name}`;
      return row(name, guesses === null ? "patterns" : counted(guesses, "guess", "guesses"), remove);
    }),
  );
});

async function showInputs() {
  const inputs = await loadInputs("inputs");
  if (inputs) draw(inputs);
}

export async function refresh() {
  const [found] = await Promise.all([load("jobs"), showInputs()]);
  if (found) meter.resume(found.jobs, "import");
}

export const open = refresh;

for (const choice of holds) choice.addEventListener("change", layOut);
onSubmit(form, async () => {
  if (meter.isBusy || !chooser.upload) return;
  await chooser.lend((upload) =>
    meter.start("import", { upload, holds: holds.value, reading: reading.options }),
  );
  await showInputs();
});
