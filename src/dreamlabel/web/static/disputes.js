// The texts on which people differ, in the view of the team.

import { byId } from "./dom.js";
import { makeQueue } from "./queue.js";
import { counted } from "./wording.js";

const list = makeQueue(byId("dispute-list"), {
  view: "team",
  route: "disputes",
  purposeOf: () => "settle",
  state: byId("dispute-state"),
  start: byId("start-settling"),
  last: "That was the last dispute.",
  describe: (texts) =>
    texts ? `${counted(texts, "text")} with different answers.` : "There are none to settle.",
});

export const open = () => list.reopen();

export const refresh = () => list.refresh();

export const press = (event) => list.press(event);

export const commandFor = (key) => list.commandFor(key);
