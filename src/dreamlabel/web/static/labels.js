// The view of the label set: add, describe, rename, merge and remove.

import { token } from "./api.js";
import { button, byId, element, isolated, offer, onSubmit, say, whenChanged, withData } from "./dom.js";
import { matching } from "./matching.js";
import { follow } from "./question.js";
import { descriptionOf, isBusy, screen, send, tell, usesOf } from "./session.js";
import { chip } from "./values.js";
import { go } from "./views.js";
import { counted, sentence } from "./wording.js";

const filter = byId("label-filter");
const rowOf = (label) => [...byId("label-rows").children].find((row) => row.dataset.label === label);

/** Open a dialog about a label. `change` resolves to the label to go back to, or to false if it was refused. */
function ask(id, label, change) {
  const dialog = byId(id);
  const refusal = dialog.querySelector(".refusal");
  const act = (route, body) => send(route, body, (why) => say(refusal, sentence(why)));
  say(refusal, null);
  say(dialog.querySelector("h2 bdi"), label);
  dialog.querySelector("form").onsubmit = async (event) => {
    event.preventDefault();
    const outcome = !isBusy() && (await change(act));
    if (outcome === false) return;
    dialog.close();
    follow();
    (rowOf(outcome)?.querySelector(".commands button") ?? byId("view-labels")).focus();
  };
  dialog.showModal();
}

function edit(label) {
  const { name, description } = byId("edit-label").querySelector("form").elements;
  name.value = label;
  description.value = descriptionOf(label) ?? "";
  let current = label;
  ask("edit-label", label, async (act) => {
    const to = name.value.trim();
    if (to !== current && !(await act("rename-label", { name: current, to, ...token() }))) return false;
    current = to;
    const isSame = description.value === (descriptionOf(to) ?? "");
    return (isSame || (await act("describe-label", { name: to, description: description.value }))) && to;
  });
  name.select();
}

function merge(name) {
  const { into } = byId("merge-label").querySelector("form").elements;
  offer(
    into,
    screen.labels.filter((other) => other !== name),
  );
  into.value = "";
  say(
    byId("merge-effect"),
    `It has ${counted(usesOf(name), "use")}. Each takes the other label, and this one goes.`,
  );
  ask(
    "merge-label",
    name,
    async (act) => (await act("merge-label", { name, into: into.value, ...token() })) && into.value,
  );
}

async function remove(name) {
  const body = (confirmed) => ({ name, confirmed, ...token() });
  if (usesOf(name) === 0) {
    if (await send("remove-label", body(false))) tell(`Removed the unused label “${name}”.`);
    byId("view-labels").focus();
    return;
  }
  const effect =
    screen.task === "classify" ? "Those texts will be asked again" : "It will go from those answers";
  say(
    byId("remove-effect"),
    `It has ${counted(usesOf(name), "use")}. ${effect}, and the history keeps them.`,
  );
  ask("remove-label", name, async (act) => (await act("remove-label", body(true))) && null);
}

function row(name) {
  const named = (text, action) => Object.assign(button(text, action), { ariaLabel: `${text} ${name}` });
  const uses = button(counted(usesOf(name), "use"), () => go("answers", { label: name }));
  const commands = [
    named("Edit", () => edit(name)),
    named("Merge", () => merge(name)),
    named("Remove", () => remove(name)),
  ];
  Object.assign(uses, { disabled: usesOf(name) === 0, title: "Show these answers" });
  commands[1].disabled = screen.labels.length < 2;
  const about = element("span", "about", chip(name), isolated(descriptionOf(name) ?? ""));
  return withData(element("li", "", about, uses, element("span", "commands", ...commands)), { label: name });
}

const draw = whenChanged((names) => {
  const rows = byId("label-rows");
  const focused = document.activeElement.closest("#label-rows li")?.dataset.label;
  rows.replaceChildren(...names.map(row));
  rowOf(focused)?.querySelector(".commands button").focus();
});

export function update() {
  filter.hidden = screen.labels.length <= 9;
  const names = matching(screen.labels, filter.hidden ? "" : filter.value, descriptionOf);
  draw(names, screen.labels, screen.uses, screen.descriptions);
}

export const open = update;

export function press(event) {
  if (event.target.matches("input")) return false;
  const field = { "/": filter, n: byId("add-form").elements.name }[event.key];
  field?.focus();
  return Boolean(field);
}

filter.addEventListener("input", update);
onSubmit(byId("add-form"), async () => {
  const { name, description } = byId("add-form").elements;
  if (isBusy() || !(await send("add-label", { name: name.value, description: description.value }))) return;
  byId("add-form").reset();
  name.focus();
});
