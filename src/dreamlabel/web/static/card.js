// What the card says around the text: its heading, other people's answers, the draft in a line, and the buttons.

import { button, byId, element, isolated, keyCap, onPress, say, sayInLine } from "./dom.js";
import { showColumns } from "./fields.js";
import { showGuesses } from "./guesses.js";
import { showParts } from "./parts.js";
import { isBusy, screen } from "./session.js";
import { departures, opinion } from "./values.js";
import { number, percent } from "./wording.js";

/** For each purpose of a detour: its badge, whose the filled-in answer is, and the button that keeps it. */
const DETOURS = {
  edit: ["Editing", "The answer is", "Save"],
  review: ["Review", "The answer is", "Confirm"],
  settle: ["Settling", "For now", "Settle"],
  search: ["Found", "Suggested", "Accept"],
};

let opinionsOf = null;

function drawOpinions({ editor, opinions }, adopt) {
  const rows = opinions.map((one, index) => {
    const parts = opinion(one, (spans) => departures(editor.excerpt, spans, one.rivals));
    return onPress(element("button", "opinion", ...parts, element("span", "use")), () => adopt(index));
  });
  byId("opinions").replaceChildren(...rows);
}

function showOpinions(detour, adopt) {
  const list = byId("opinions");
  list.hidden = !detour?.opinions.length;
  if (list.hidden) return;
  if (opinionsOf !== detour) drawOpinions(detour, adopt);
  opinionsOf = detour;
  detour.opinions.forEach((one, index) => {
    const isTaken = detour.editor.says(one);
    list.children[index].lastChild.replaceChildren(...(isTaken ? ["✓ In use"] : ["Use", keyCap("M")]));
  });
}

let verdictOf = null;

function showVerdict(editor, origin) {
  const { card } = editor;
  const parts = editor.summary();
  if (card.suggestion !== null && !editor.isEdited) {
    parts.unshift(element("span", "aside", origin));
    if (card.confidence !== null)
      parts.push(element("span", "aside confidence", `${percent(card.confidence)} confident`));
  }
  const tools = editor.tools().map(({ text, name, key }) => {
    const use = () =>
      isBusy() ||
      editor
        .tools()
        .find((tool) => tool.key === key)
        ?.act();
    const made = button(text, use, key);
    if (!name) return made;
    // It takes small steps, so it is pressed several times in a row.
    made.addEventListener("click", (event) => event.detail > 1 && use());
    return Object.assign(made, { ariaLabel: name, title: name });
  });
  const line = element("div", "", ...parts, element("span", "aside hint", editor.hint()), ...tools);
  // Drawing the same line again would take the focus from its buttons, and have it read aloud twice.
  if (verdictOf === editor && line.textContent === byId("verdict").textContent) return;
  const hadFocus = byId("verdict").contains(document.activeElement);
  verdictOf = editor;
  byId("verdict").replaceChildren(...line.childNodes);
  if (hadFocus) editor.element.focus({ preventScroll: true });
}

let likelyOf = null;

function showLikely(editor, choose) {
  const row = byId("likely");
  const labels = editor?.card.likely ?? [];
  row.hidden = labels.length === 0;
  if (likelyOf !== editor) {
    const choices = labels.map((label) => button(isolated(label), () => choose(label)));
    row.replaceChildren(element("span", "aside", "Likeliest ", keyCap("←"), " ", keyCap("→")), ...choices);
  }
  likelyOf = editor;
  row.querySelectorAll("button").forEach((choice, index) => {
    choice.ariaPressed = editor.isChosen(labels[index]);
  });
}

/** With no editor there is nothing to ask. `adopt` takes the index of one of the detour's opinions. */
export function showCard(editor, detour, { choose, adopt }) {
  byId("done").hidden = Boolean(editor) || screen.is_waiting;
  byId("waiting").hidden = Boolean(editor) || !screen.is_waiting;
  for (const id of ["card-head", "why", "sheet", "verdict", "accept"]) byId(id).hidden = !editor;
  for (const id of ["back", "show-history"]) byId(id).hidden = !detour;
  byId("card").classList.toggle("on-detour", Boolean(detour));
  byId("skip").hidden = !editor || Boolean(detour && !detour.pass);
  byId("undo").disabled = (Boolean(detour) || screen.undoable === null) && !editor?.isEdited;
  showOpinions(detour, adopt);
  showLikely(editor, choose);
  showGuesses(editor);
  showParts(editor?.card);
  showColumns(editor?.card.shown);
  if (!editor) return;

  const { card } = editor;
  const usual = ["", card.is_taken_back ? "You had said" : "Suggested", "Accept"];
  const [badge, origin, verb] = DETOURS[detour?.purpose ?? (card.is_reading && card.chosen_by)] ?? usual;
  say(byId("prompt"), editor.prompt);
  sayInLine(byId("item"), `ID ${card.id}`);
  sayInLine(byId("why"), detour || card.is_reading ? card.why : `Why this text? ${card.why}`);
  const run = screen.audit_run ? ` · ${number(screen.audit_run)} to go` : "";
  say(byId("audit"), card.chosen_by === "audit" && `Quality check${run}`);
  say(byId("detour"), detour && [badge, detour.place].filter(Boolean).join(" · "));
  byId("second-opinion").hidden = card.chosen_by !== "overlap";
  byId("returned").hidden = !card.is_taken_back;
  const doing = detour?.purpose === "review" && editor.isEdited ? "Correct" : verb;
  say(byId("verb"), editor.hasUnseen ? "Read on" : doing);
  byId("accept").disabled = !editor.isComplete && !editor.hasUnseen;
  byId("accept").classList.toggle("reads-on", editor.hasUnseen);
  showVerdict(editor, origin);
}
