// The view of the answers that are likeliest to be mistakes.

import { byId } from "./dom.js";
import { makeQueue } from "./queue.js";
import { screen } from "./session.js";
import { counted } from "./wording.js";

function describe(texts) {
  if (texts)
    return `${counted(texts, "text")} whose answer the model doubts most, the likeliest mistake first.`;
  if (screen.no_model) return "There is no model yet to check the answers with.";
  return list.page.is_current ? "The model doubts no answer." : "Looking for mistakes…";
}

const list = makeQueue(byId("review-list"), {
  view: "review",
  route: "review",
  purposeOf: () => "review",
  state: byId("review-state"),
  start: byId("start-review"),
  last: "That was the last one to review.",
  describe,
});

export const open = () => list.reopen();

export const refresh = () => list.refresh();

/** The trainer ranks the answers in its own time. */
export const update = () => list.page?.is_current === false && refresh();

export const press = (event) => list.press(event);

export const commandFor = (key) => list.commandFor(key);
