// The question on the card, and what each action does to it. It is the person's own, or else a detour:
// an entry of some list, during which their own question waits with its draft.

import { token } from "./api.js";
import { showCard } from "./card.js";
import { Classify, Multilabel } from "./documents.js";
import { byId, onPress } from "./dom.js";
import { showHistory } from "./history.js";
import { Picker } from "./picker.js";
import { isBusy, load, screen, send, tell, whileBusy } from "./session.js";
import { Spans } from "./spans.js";
import { carryTime, secondsOn } from "./stopwatch.js";
import { Tags } from "./tags.js";
import { asSide, withRivals } from "./values.js";
import { HOME, isOpen, reveal } from "./views.js";

export const EDITORS = { classify: Classify, multilabel: Multilabel, spans: Spans, tags: Tags };

/** The editor of the person's own question, or null if there is none. */
let own = null;
/** Null, or what `takeDetour` was given, with its `editor`. */
let detour = null;

const shown = () => (detour ? detour.editor : own);
const edit = (card) => card && new EDITORS[screen.task](card, refresh);
const isSame = (a, b) => Boolean(a && b) && a.id === b.id && `${a.ranges}` === `${b.ranges}`;

const focusQuestion = () => (shown()?.element ?? byId("view-question")).focus({ preventScroll: true });
const picker = new Picker({ choose, add: (name) => send("add-label", { name }), leave: focusQuestion });

function refresh() {
  showCard(shown(), detour, { choose, adopt });
  picker.show(shown());
}

function present() {
  const editor = shown();
  byId("sheet").replaceChildren(...(editor ? [editor.element] : []));
  refresh();
  editor?.open();
  if (isOpen(HOME) && !document.activeElement.matches("input")) focusQuestion();
}

function presentNext() {
  const before = own;
  own = edit(screen.question);
  if (isSame(before?.card, own?.card)) carryTime(before.element, own.element);
  if (!detour) present();
}

/** After an action that may have changed the question. One that is still the same keeps its draft. */
export function follow() {
  const isKept = isSame(own?.card, screen.question) && own.card.chosen_by === screen.question.chosen_by;
  if (!isKept) presentNext();
}

/**
 * Put a list's entry on the card. `opinions` are other answers to show, `{who, value, rivals}` each, and `place` says
 * how far the list has come. `answered(answer)`, `back()` and, if there is a next entry to go to, `pass()` lead on.
 */
export function takeDetour(plan) {
  return whileBusy(async () => {
    const { entry, purpose } = plan;
    const card = await load("card", { id: entry.id, start: entry.start, purpose });
    if (!card || !plan.isWanted()) return false;
    // Settling ends the dispute as this card knows it, which may be more than the list did.
    const opinions = card.opinions.length ? withRivals(card.opinions.map(asSide)) : plan.opinions;
    detour = { ...plan, opinions, editor: edit(card) };
    reveal(HOME);
    present();
    return true;
  });
}

const about = ({ id, ranges, chosen_by }) => ({ id, ranges, chosen_by, ...token() });

/** An action of the person's, unless the last is still under way. */
const act = (action) => isBusy() || whileBusy(action);

async function moveOn(route, body) {
  if (!(await send(route, body))) return false;
  own = null;
  presentNext();
  return true;
}

async function accept() {
  const editor = shown();
  if (!editor?.isComplete) return;
  const { value, ranges } = editor;
  // An open card follows a rename, so its labels may be newer than what it shows of the text.
  const state = { seen: editor.card.seen, labels_seen: screen.labels_seen };
  const answer = { ...about(editor.card), ranges, value, ...state, seconds: secondsOn(editor.element) };
  const taken = detour;
  if (!taken) await moveOn("answer", answer);
  else if (await send("answer", answer)) {
    follow();
    await taken.answered(answer);
  }
}

async function skip() {
  if (detour) await detour.pass?.();
  else if (own) await moveOn("skip", about(own.card));
}

async function undo() {
  if (shown()?.isEdited) shown().revert();
  else if (detour)
    tell("Nothing has changed on this card. Your last answer can be undone from your own question.");
  else if (screen.undoable !== null) await moveOn("undo", { ...token(), seq: screen.undoable });
}

function choose(label) {
  if (isBusy() || !shown() || label === undefined) return;
  shown().choose(label);
  if (shown().answersAtOnce) act(accept);
}

function adopt(index) {
  if (isBusy()) return;
  detour.adopted = index;
  detour.editor.adopt(detour.opinions[index]);
}

function adoptNext() {
  const { opinions, editor, adopted } = detour;
  const chosen = opinions.findIndex((opinion) => editor.says(opinion));
  if (opinions.length) adopt(((chosen < 0 ? (adopted ?? -1) : chosen) + 1) % opinions.length);
}

/** A late suggestion may fill in only an untouched question that Enter could not have answered. */
function welcomes(card) {
  const isUntouched = !own.isEdited && !own.isComplete;
  return isSame(card, own.card) && isUntouched && own.card.suggestion === null && card.suggestion !== null;
}

/** Take in a new screen. The question on show stays, even if another tab has moved on. */
export function absorb(before, isPolled) {
  const gone = before?.labels.filter((label) => !screen.labels.includes(label)) ?? [];
  if (gone.length && isPolled) tell("Someone has changed the labels. Their numbers may have moved.");
  const isStale = own ? own.uses(gone) || (isPolled && welcomes(screen.question)) : screen.question;
  if (isStale) presentNext();
  else if (gone.length) own?.draw();
  if (isOpen(HOME) && detour?.editor.uses(gone)) takeDetour(detour);
  refresh();
}

const COMMANDS = new Map([
  ["enter", () => act(accept)],
  ["s", () => act(skip)],
  ["u", () => act(undo)],
  ["n", () => picker.startAdding()],
  ["/", () => picker.startFinding()],
  ["h", () => shown() && shown().card.chosen_by !== "overlap" && showHistory(shown().card)],
  ["m", () => detour && adoptNext()],
  ["escape", () => detour?.back()],
]);

export function commandFor(key) {
  if (/^[1-9]$/.test(key)) return () => choose(screen.labels[key - 1]);
  const tool = shown()
    ?.tools()
    .find((tool) => tool.key.toLowerCase() === key);
  return tool ? () => isBusy() || tool.act() : COMMANDS.get(key);
}

export const press = (event) => !isBusy() && shown()?.press(event);

export function open() {
  detour = null;
  present();
}

const BUTTONS = { accept: "enter", skip: "s", undo: "u", back: "escape", "show-history": "h" };
for (const [id, key] of Object.entries(BUTTONS)) onPress(byId(id), COMMANDS.get(key));
onPress(byId("ask-skipped"), () => act(() => moveOn("ask-skipped", {})));
