// The help overlay. Most of it is in the page; the task's keys and the labels' meanings are filled in here.

import { byId, element, isolated } from "./dom.js";
import { descriptionOf, screen } from "./session.js";

export function showHelp(keys) {
  const rows = keys.flatMap(([names, meaning]) => [
    element("dt", "", ...names.split("|").flatMap((name) => [element("kbd", "", name), " "])),
    element("dd", "", meaning),
  ]);
  byId("task-keys").replaceChildren(...rows);
  const meanings = screen.labels
    .filter(descriptionOf)
    .flatMap((name) => [element("dt", "", isolated(name)), element("dd", "", isolated(descriptionOf(name)))]);
  byId("descriptions").replaceChildren(...meanings);
  byId("meanings").hidden = meanings.length === 0;
  byId("entity-signs").hidden = screen.task !== "spans";
  byId("help").showModal();
}
