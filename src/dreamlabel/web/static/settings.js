// The project's settings. Each is saved as soon as it is changed.

import { byId, offer, onSubmit, say, whenChanged } from "./dom.js";
import { follow } from "./question.js";
import { screen, send } from "./session.js";
import { sentence } from "./wording.js";

const form = byId("settings");
/** Fields that the person has changed, and the server has not yet taken. */
const unsaved = new Set();

const scaleOf = (field) => ("percent" in field.dataset ? 100 : 1);

function read(field) {
  if (field.type === "checkbox") return field.checked;
  if (field.value === "") return null;
  return field.type === "number" ? Number((field.valueAsNumber / scaleOf(field)).toFixed(8)) : field.value;
}

const offerLabels = whenChanged((labels) => offer(form.elements.find, labels));

const offerSubsets = whenChanged((imports, columns) =>
  byId("subsets").replaceChildren(
    ...[...imports, ...columns.map((name) => `${name}=`)].map((name) => new Option(name)),
  ),
);

export function showSettings({ settings, imports, columns }) {
  offerLabels(screen.labels);
  offerSubsets(imports, columns);
  for (const field of form.querySelectorAll("input, select")) {
    const value = settings[field.name];
    if (unsaved.has(field)) continue;
    if (field.type === "checkbox") field.checked = Boolean(value);
    else if (field.type !== "number") field.value = value ?? "";
    else field.value = value === null ? "" : Number((value * scaleOf(field)).toFixed(4));
  }
  form.elements.doubted_words.closest("label").hidden = settings.doubted_words === null;
  form.elements.find.closest("label").hidden = ["spans", "tags"].includes(screen.task);
  form.elements.recall.closest("label").hidden = settings.find === null;
  for (const name of ["target", "stable", "audit"])
    form.elements[name].closest("label").hidden = settings.find !== null;
  form.elements.overlap.closest("label").hidden = !screen.is_team;
}

/** `saved` is called after each change, whether the server took it or not. */
export function listenToSettings(saved) {
  const outcome = byId("settings-outcome");
  onSubmit(form, () => {});
  form.addEventListener("input", ({ target }) => {
    unsaved.add(target);
    say(outcome, null);
  });
  form.addEventListener("change", async ({ target }) => {
    const value = read(target);
    const refused = (why) => say(outcome, `Not saved. ${sentence(why)}`);
    if (!target.validity.valid) refused(target.validationMessage);
    else if (await send("settings", { [target.name]: value }, refused)) {
      say(outcome, "Saved.");
      follow();
    }
    if (read(target) === value) unsaved.delete(target);
    saved();
  });
}
