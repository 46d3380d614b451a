// The owner's view for what comes out of a project: the labels, and a model to try, train and download.

import { faultOf, post } from "./api.js";
import { byId, element, onPress, onSubmit, say, whenChanged } from "./dom.js";
import { JobMeter, linkTo, notesOf } from "./jobs.js";
import { labelChips, markedText } from "./samples.js";
import { latestOnly, load, screen } from "./session.js";
import { counted, moment, percent, sentence } from "./wording.js";

/** In the order in which they are offered. Any other goes by its name, after these. */
const FORMATS = new Map([
  ["xlsx", "Excel workbook"],
  ["csv", "CSV"],
  ["tsv", "TSV"],
  ["jsonl", "JSON Lines"],
  ["json", "JSON"],
  ["parquet", "Parquet"],
  ["conll", "CoNLL"],
  ["conllu", "CoNLL-U"],
  ["huggingface", "Hugging Face"],
  ["spacy", "spaCy"],
  ["label-studio", "Label Studio"],
  ["prodigy", "Prodigy"],
]);

const [exportForm, trialForm, trainForm] = ["export", "trial", "train"].map((name) => byId(`${name}-form`));
const loadOutputs = latestOnly();
let trials = 0;

const fileOf = ({ id, download }) => linkTo(`jobs/${id}/file`, `${screen.project}-${download}`);

const meters = {
  export: new JobMeter(byId("export-job"), (report) => [
    element("p", "", `Wrote ${counted(report.facts.items, "item")} to `, fileOf(report), "."),
    notesOf(report.notes),
  ]),
  train: new JobMeter(byId("train-job"), ({ notes }) => [
    element("p", "", "The model is ready to download."),
    notesOf(notes),
  ]),
  package: new JobMeter(byId("package-job"), (report) => [
    element("p", "", "Made ", fileOf(report), ". Unpack it, and run:"),
    element("pre", "", "pip install -r package/requirements.txt\npython package/predict.py < texts.jsonl"),
  ]),
};

const offerFormats = whenChanged((formats) => {
  const ordered = new Set([...FORMATS.keys(), ...formats].filter((name) => formats.includes(name)));
  exportForm.elements.format.replaceChildren(
    ...[...ordered].map((name) => new Option(FORMATS.get(name) ?? name, name)),
  );
});

async function showOutputs() {
  const outputs = await loadOutputs("outputs");
  if (!outputs) return;
  const { formats, trained, seq } = outputs;
  offerFormats(formats);
  const since = trained?.seq === seq ? "" : " The project has changed since.";
  const about =
    trained && `Trained ${moment(trained.time)}, on ${counted(trained.answered, "answered item")}.`;
  say(byId("trained"), trained ? about + since : "Train one first.");
  say(byId("tuning"), trained?.tuning);
  byId("model-files").hidden = !trained;
}

async function run(kind, body) {
  if (meters[kind].isBusy) return;
  const report = await meters[kind].start(kind, body);
  if (report?.download) fileOf(report).click();
  await showOutputs();
}

async function tryText() {
  const [trial, text] = [++trials, trialForm.elements.text.value];
  byId("trial").replaceChildren(element("p", "note", "Asking the model…"));
  const reply = await post("predict", { text });
  if (trial !== trials) return;
  if (!reply?.body) return byId("trial").replaceChildren(element("p", "note", sentence(faultOf(reply))));
  const { value, confidence } = reply.body;
  const isByWord = ["spans", "tags"].includes(screen.task);
  const said = isByWord ? [markedText(text, value, screen.labels)] : labelChips(value, screen.labels);
  const none = isByWord ? "No entity" : "No label applies";
  const sure = element("span", "note", `${percent(confidence)} sure`);
  byId("trial").replaceChildren(element("p", "chips", ...(value.length ? said : [none]), sure));
}

export async function refresh() {
  for (const choice of exportForm.querySelectorAll(".of-search")) choice.hidden = !screen.search;
  if (exportForm.querySelector("[hidden] > :checked")) exportForm.elements.which.value = "answered";
  const [found] = await Promise.all([load("jobs"), showOutputs()]);
  for (const [kind, meter] of Object.entries(found ? meters : {}))
    meter.resume(found.jobs, kind)?.then(showOutputs);
}

export const open = refresh;

onSubmit(exportForm, () => {
  const { format, which } = exportForm.elements;
  run("export", { format: format.value, which: which.value });
});
onSubmit(trainForm, () => {
  const { tune, minutes } = trainForm.elements;
  run("train", { tune: tune.checked, minutes: minutes.valueAsNumber });
});
onSubmit(trialForm, tryText);
trialForm.elements.text.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  trialForm.requestSubmit();
});
onPress(byId("get-model"), () => linkTo("model", `${screen.project}-model.zip`).click());
onPress(byId("get-package"), () => run("package"));
