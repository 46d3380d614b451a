// Everything that was said about one item, in a dialog.

import { byId, element, isolated, say } from "./dom.js";
import { Excerpt } from "./excerpt.js";
import { clipped } from "./ranges.js";
import { load, screen } from "./session.js";
import { chip, chips, isByWord, pair } from "./values.js";
import { counted, moment } from "./wording.js";

const ANSWERED = {
  edit: "edited",
  review: "reviewed",
  settle: "settled",
  overlap: "gave a second opinion",
  late: "answered late",
};

/** The card holds only a part of a long text, so spans beyond it are counted. */
function spansIn(excerpt, spans) {
  const near = clipped(spans, [excerpt.start, excerpt.end]);
  const parts = near.map((span) => pair(excerpt, span));
  const rest = spans.length - near.length;
  if (rest) parts.push(`${counted(rest, "mark")} elsewhere in the text`);
  return parts.length ? parts : ["No entities"];
}

function noted({ text, is_flagged }) {
  const flag = is_flagged === undefined ? [] : [is_flagged ? "flagged it" : "took the flag off"];
  const note = text === undefined ? [] : [text ? "noted" : "cleared the note"];
  return [[...flag, ...note].join(" and "), text ? [element("q", "remark", isolated(text))] : []];
}

function wordsFor({ kind, value, chosen_by }, excerpt) {
  if (kind === "note") return noted(value);
  if (kind === "answer")
    return [ANSWERED[chosen_by] ?? "answered", isByWord() ? spansIn(excerpt, value) : chips(value)];
  if (kind === "rename") return ["renamed", [chip(value[0]), "to", chip(value[1])]];
  if (kind === "merge") return ["merged", [chip(value[0]), "into", chip(value[1])]];
  if (kind === "remove") return ["removed", [chip(value[0])]];
  return [kind === "skip" ? "skipped" : "undid a step", []];
}

function row(event, excerpt) {
  const [verb, what] = wordsFor(event, excerpt);
  const who = event.annotator === screen.annotator ? "You" : isolated(event.annotator ?? "Someone");
  const deed = event.chosen_by === "import" ? ["Imported"] : [who, ` ${verb}`];
  const undone = event.is_undone ? [element("span", "badge", "Undone")] : [];
  const said = element("span", "chips", element("span", "", ...deed), ...what, ...undone);
  return element("li", "", element("span", "aside", moment(event.time)), said);
}

export async function showHistory(card) {
  const history = await load("history", { id: card.id });
  if (!history) return;
  const excerpt = new Excerpt(card);
  const rows = history.events.map((event) => row(event, excerpt));
  say(byId("history-title"), `History of ID ${card.id}`);
  byId("events").replaceChildren(...(rows.length ? rows : [element("li", "", "Nothing yet.")]));
  byId("history").showModal();
}
