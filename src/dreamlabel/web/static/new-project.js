// The form that makes a project of a file: how it is read, the task, the labels and the goal.

import { get } from "./api.js";
import { button, byId, element, offer, onSubmit } from "./dom.js";
import { JobMeter, notesOf } from "./jobs.js";
import { ReadingForm } from "./reading.js";
import { FileChooser } from "./upload.js";
import { counted } from "./wording.js";

const form = byId("project-form");
const fields = form.elements;
/** Until the person has had their say on these, the file has it. */
const isOwn = { task: false, labels: false };
let filesLabels = [];

/** On lines of their own, labels may hold commas. */
function labels() {
  const typed = fields.labels.value.trim();
  const own = typed.split(typed.includes("\n") ? "\n" : /[,，、،]/).map((name) => name.trim());
  return isOwn.labels ? own.filter(Boolean) : [];
}

function layOutGoal() {
  const isByWord = ["spans", "tags"].includes(fields.task.value);
  byId("find-goal").hidden = isByWord;
  if (isByWord && fields.goal.value === "find") fields.goal.value = "model";
  for (const label of form.querySelectorAll("[data-goal]"))
    label.hidden = label.control.disabled = label.dataset.goal !== fields.goal.value;
  offer(fields.find, labels().length ? labels() : filesLabels, 0);
}

function goalSettings() {
  const given = [...form.querySelectorAll("[data-goal] :is(input, select):enabled")].filter((it) => it.value);
  const read = (field) => (field.type === "number" ? Number((field.value / 100).toFixed(8)) : field.value);
  return Object.fromEntries(given.map((field) => [field.name, read(field)]));
}

function previewed(facts) {
  filesLabels = facts.labels;
  if (!isOwn.task && facts.task) fields.task.value = facts.task;
  if (!isOwn.labels) fields.labels.value = filesLabels.join(filesLabels.join("").includes(",") ? "\n" : ", ");
  layOutGoal();
}

function freeName(fileName, taken) {
  const stem =
    fileName
      .replace(/\..*|[\\:*?"<>|]/g, "")
      .slice(0, 50)
      .trim() || "project";
  const names = [stem, ...taken.map((_, index) => `${stem} ${index + 2}`)];
  return names.find((name) => !taken.includes(name));
}

/** `taken()` gives the names in use, `changed` is told when a file comes or goes, and `enter` opens a project. */
export function offerNewProject({ taken, changed, enter }) {
  const reading = new ReadingForm(byId("reading"), {
    canShow: true,
    context: () => ({ task: isOwn.task ? fields.task.value : null, labels: labels() }),
    previewed,
  });
  const chooser = new FileChooser(byId("file"), () => {
    form.hidden = !chooser.upload;
    if (chooser.upload) {
      fields.name.value = freeName(chooser.upload.names[0], taken());
      if (!meter.isBusy) meter.end();
    }
    reading.read(chooser.upload);
    changed();
  });
  const meter = new JobMeter(byId("create-job"), ({ facts: { name, items, answers }, notes }) => {
    const imported = answers ? ` and ${counted(answers, "answer")}` : "";
    const made = element("p", "", `Made the project ${name}, with ${counted(items, "item")}${imported}.`);
    const start = button("Start labelling", () => enter(name));
    start.className = "primary";
    queueMicrotask(() => start.focus());
    return [element("div", "bar", made, start), notesOf(notes)];
  });

  for (const choice of fields.task)
    choice.addEventListener("change", () => {
      isOwn.task = true;
      reading.preview();
    });
  fields.labels.addEventListener("input", () => {
    isOwn.labels = true;
  });
  fields.labels.addEventListener("change", () => reading.preview());
  form.addEventListener("input", ({ target }) => target === fields.find || layOutGoal());
  layOutGoal();

  onSubmit(form, async () => {
    if (meter.isBusy) return;
    const choices = {
      name: fields.name.value.trim(),
      task: fields.task.value,
      labels: labels(),
      encoder: fields.encoder.value.trim() || null,
      reading: reading.options,
      settings: { ...goalSettings(), show: reading.shown },
    };
    const job = chooser.lend((upload) => meter.start("create", { upload, ...choices }));
    byId("create-job").scrollIntoView({ block: "nearest" });
    await job;
    byId("create-job").scrollIntoView({ block: "nearest" });
  });
  get("jobs").then((reply) => {
    const running = reply?.body?.jobs.filter(({ state }) => state === "running");
    meter.resume(running ?? [], "create");
  });
  return { hasFile: () => chooser.upload !== null };
}
