// The question on the card, and what each action does to it. It is the person's own, or else a detour:
// an entry of some list, during which their own question waits with its draft.

import { token } from "./api.js";
import { showCard } from "./card.js";
import { Classify, Multilabel } from "./documents.js";
import { byId, onPress } from "./dom.js";
import { forgetDraft, keepDraft, keptDraft } from "./drafts.js";
import { showHistory } from "./history.js";
import { editNote, showNote, toggleFlag } from "./notes.js";
import { startParts } from "./parts.js";
import { Picker } from "./picker.js";
import { touches } from "./ranges.js";
import { relabelled, relabelledCard, relabelledSides, renamerSince } from "./relabel.js";
import { isBusy, load, screen, send, tell, whileBusy } from "./session.js";
import { Spans } from "./spans.js";
import { carryTime, secondsOn } from "./stopwatch.js";
import { Tags } from "./tags.js";
import { asSide, withRivals } from "./values.js";
import { go, HOME, isOpen, reveal } from "./views.js";

export const EDITORS = { classify: Classify, multilabel: Multilabel, spans: Spans, tags: Tags };

const FIRST_REACH = 1500; // characters of wider context on each side; each further step is three times as far
const UNREAD_SECONDS = 4;
const SWAP_MS = 400;

/** The editor of the person's own question, or null if there is none. */
let own = null;
/** Null, or what `takeDetour` was given, with its `editor`. */
let detour = null;
/** How far the context has been widened, and of which text. It holds for the parts that follow. */
let wider = { id: null, reach: 0 };

const shown = () => (detour ? detour.editor : own);
const isSame = (a, b) => Boolean(a && b) && a.id === b.id && `${a.ranges}` === `${b.ranges}`;

const focusQuestion = () => (shown()?.element ?? byId("view-question")).focus({ preventScroll: true });
const picker = new Picker({ choose, add: (name) => send("add-label", { name }), leave: focusQuestion });

function refresh() {
  showCard(shown(), detour, { choose, adopt });
  showNote(shown()?.card);
  picker.show(shown());
}

const newEditor = (card) => new EDITORS[screen.task](card, refresh);

/** With the draft that was left on this question, if any. */
function edit(card) {
  if (!card) return null;
  const [editor, draft] = [newEditor(card), keptDraft(card)];
  if (draft !== undefined) editor.resume(draft);
  return editor;
}

/** An editor of the same question, for a card with other labels or more context. */
function successor(before, card, change = (draft) => draft) {
  const editor = newEditor(card);
  editor.takeOver(before, change);
  carryTime(before.element, editor.element);
  return editor;
}

function present(scrollTop) {
  const editor = shown();
  byId("sheet").replaceChildren(...(editor ? [editor.element] : []));
  refresh();
  editor?.open(scrollTop);
  refresh();
  if (isOpen(HOME) && !document.activeElement.matches("input, dialog *")) focusQuestion();
}

function presentNext() {
  const before = own;
  own = edit(screen.question);
  const isKept = isSame(before?.card, own?.card);
  if (isKept) carryTime(before.element, own.element);
  if (detour) return;
  present(isKept ? before.element.scrollTop : undefined);
  if (own?.card.is_reading && own.card.id === wider.id) showWider();
}

async function showWider() {
  const { card } = shown();
  const found = await load("context", { id: card.id, start: card.passage[0], reach: wider.reach });
  const before = shown();
  if (!found || before?.card !== card || !found.text.includes(card.text)) return false;
  const asked = [...card.ranges, ...(card.suggestion ?? [])];
  const marks = card.chosen_by === "overlap" ? [] : found.marks.filter((mark) => !touches(asked, mark));
  const editor = successor(before, { ...card, ...found, marks });
  if (detour) detour.editor = editor;
  else own = editor;
  present();
  return true;
}

async function widen() {
  const card = shown()?.card;
  if (!(card?.parts > 1)) return;
  const isWide = wider.id === card.id && card.text.length > wider.reach;
  wider = { id: card.id, reach: isWide ? Math.min(3 * wider.reach, card.length) : FIRST_REACH };
  if (await showWider()) shown().showContext();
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
  if (editor?.hasUnseen) return editor.showUnseen();
  if (!editor?.isComplete) return;
  const { value, ranges } = editor;
  // An open card follows a rename, so its labels may be newer than what it shows of the text.
  const state = { seen: editor.card.seen, labels_seen: screen.labels_seen };
  const answer = { ...about(editor.card), ranges, value, ...state, seconds: secondsOn(editor.element) };
  const taken = detour;
  forgetDraft(editor); // the outbox has it from here on
  if (!(await (taken ? send : moveOn)("answer", answer))) keepDraft(editor);
  else if (taken) {
    follow();
    await taken.answered(answer);
  }
}

async function skip() {
  if (!shown() || (detour && !detour.pass)) return;
  forgetDraft(shown());
  await (detour ? detour.pass() : moveOn("skip", about(own.card)));
}

/** Go to a part of the text on show. `numberOf` is given the present one's number. */
async function read(numberOf) {
  const card = shown()?.card;
  const part = card?.parts > 1 && numberOf(card.part);
  if (!part || part > card.parts) return;
  if ((await moveOn("read", { id: card.id, part })) && detour) go(HOME);
}

function leave() {
  if (detour) {
    forgetDraft(detour.editor);
    detour.back();
  } else if (own?.card.is_reading) act(() => moveOn("stop-reading", {}));
}

function undo() {
  if (shown()?.isEdited) shown().revert();
  else if (detour)
    tell("Nothing has changed on this card. Your last answer can be undone from your own question.");
  else if (screen.undoable !== null) act(() => moveOn("undo", { ...token(), seq: screen.undoable }));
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

/** A late suggestion may fill in only an untouched question that Enter could not have been meant for. */
function welcomes(card) {
  const isUnread = !own.isComplete || (own.card.is_reading && secondsOn(own.element) < UNREAD_SECONDS);
  const isLate = isSame(card, own.card) && own.card.suggestion === null && card.suggestion !== null;
  return isLate && isUnread && !own.isEdited;
}

/** The open cards and their drafts, in today's labels. */
function followLabels(before) {
  const scrollTop = shown()?.element.scrollTop;
  const renamerFor = ({ card }) => renamerSince(Math.max(before.labels_seen, card.seen));
  const relabel = (editor, rename = renamerFor(editor)) =>
    successor(editor, relabelledCard(editor.card, rename), (draft) => relabelled(draft, rename));
  if (detour) {
    const opinions = relabelledSides(detour.opinions, renamerFor(detour.editor));
    detour = { ...detour, opinions, editor: relabel(detour.editor) };
  }
  own &&= relabel(own);
  present(scrollTop);
}

/** Take in a new screen. The question on show stays, even if another tab has moved on. */
export function absorb(before, isPolled) {
  const rename = before && renamerSince(before.labels_seen);
  if (before?.labels.some((label) => rename(label) !== label)) {
    if (isPolled) tell("Someone has changed the labels. Their numbers may have moved.");
    followLabels(before);
  }
  if (own ? isPolled && welcomes(screen.question) : screen.question) {
    // An Enter that was already on its way is not for the new marks.
    if (own?.isComplete) whileBusy(() => new Promise((resolve) => setTimeout(resolve, SWAP_MS)));
    presentNext();
  }
  refresh();
}

const COMMANDS = new Map([
  ["enter", () => act(accept)],
  ["s", () => act(skip)],
  ["u", () => isBusy() || undo()],
  ["n", () => picker.startAdding()],
  ["j", () => act(() => read((part) => part + 1))],
  ["k", () => act(() => read((part) => part - 1))],
  ["b", () => act(() => read(() => 1))],
  ["v", () => act(widen)],
  ["c", () => shown() && editNote(shown().card)],
  ["x", () => shown() && toggleFlag(shown().card)],
  ["h", () => shown() && shown().card.chosen_by !== "overlap" && showHistory(shown().card)],
  ["m", () => detour && adoptNext()],
  ["escape", leave],
]);

/** A letter's command runs a moment after its key, when it must still be about the question that was shown. */
export function commandFor(key) {
  const [command, card, wasBusy] = [commandNamed(key), shown()?.card, isBusy()];
  if (!command || !/^[sujkbvx]$/.test(key)) return command;
  return () => !wasBusy && (card === shown()?.card || isSame(card, shown()?.card)) && command();
}

function commandNamed(key) {
  if (/^[jkbv]$/.test(key) && !(shown()?.card.parts > 1)) return undefined;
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
startParts((key) => COMMANDS.get(key));
window.addEventListener("scroll", () => shown()?.look());
onPress(byId("ask-skipped"), () => act(() => moveOn("ask-skipped", {})));
