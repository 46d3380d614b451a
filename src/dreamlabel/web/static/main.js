// The page's state, and what each action does to it.

import { deliver, fetchScreen } from "./api.js";
import { Classify, Multilabel } from "./documents.js";
import { byId, onPress, say, sentence } from "./dom.js";
import { listenToKeys } from "./keys.js";
import { LabelList } from "./labels.js";
import { Spans } from "./spans.js";
import { showHelp, showQuestion, showStatus } from "./status.js";
import { Tags } from "./tags.js";

const EDITORS = { classify: Classify, multilabel: Multilabel, spans: Spans, tags: Tags };
const POLL_MS = 2000;
const AWAY = "The server is not answering. Start it again with “dreamlabel label”.";
const UNSAVED = `Not saved yet. ${AWAY} Keep this page open, and it will be sent again.`;

let screen = null;
/** The editor of the question on show, or null if there is none. */
let editor = null;
let shownAt = 0;
/** While an action is unacknowledged the page takes no other: it would be meant for an unseen question. */
let isSending = false;
let actionsSent = 0;

const focusQuestion = () =>
  editor ? editor.element.focus({ preventScroll: true }) : document.activeElement.blur();
const labelList = new LabelList({ choose, add: addLabel, leave: focusQuestion });

/** In the labels' order: an object would put names that are numbers first. */
function descriptions() {
  const described = screen?.labels.filter((name) => Object.hasOwn(screen.descriptions, name)) ?? [];
  return new Map(described.map((name) => [name, screen.descriptions[name]]));
}

function refresh() {
  showStatus(screen);
  showQuestion(editor);
  labelList.show(screen.labels, screen.label_counts, descriptions(), editor);
  byId("undo").disabled = !screen.can_undo && !editor?.isEdited;
}

function present(card) {
  editor = card && new EDITORS[screen.task](card, { labels: () => screen.labels, changed: refresh });
  document.querySelector("main").hidden = false;
  byId("sheet").replaceChildren(...(editor ? [editor.element] : []));
  refresh();
  editor?.open();
  if (editor && !document.activeElement.matches("input")) focusQuestion();
}

function presentNext() {
  present(screen.question);
  shownAt = performance.now();
}

/** Resolves to whether the server took the action. */
async function send(route, body) {
  if (isSending) return false;
  isSending = true;
  actionsSent += 1;
  byId("card").ariaBusy = true;
  const reply = await deliver(route, { ...body, project: screen.project }, () => {
    say(byId("unreachable"), UNSAVED);
    byId("sheet").inert = true;
  });
  isSending = false;
  byId("card").ariaBusy = false;
  byId("sheet").inert = false;
  say(byId("unreachable"), null);
  const message = reply.error ?? reply.screen.notice;
  say(byId("message"), message && sentence(message));
  screen = reply.screen ?? screen;
  return !reply.error;
}

async function moveOn(route, body) {
  if (await send(route, body)) presentNext();
}

const token = () => ({ request: crypto.randomUUID() });
const about = ({ id, ranges }) => ({ id, ranges, ...token() });

function accept() {
  if (!editor?.isComplete) return;
  const seconds = (performance.now() - shownAt) / 1000;
  moveOn("answer", { ...about(editor.card), value: editor.value, seconds });
}

function skip() {
  if (editor) moveOn("skip", about(editor.card));
}

function undo() {
  if (isSending) return;
  if (editor?.isEdited) editor.revert();
  else if (screen.can_undo) moveOn("undo", token());
}

function choose(label) {
  if (isSending || !editor || label === undefined) return;
  editor.choose(label);
  if (editor.answersAtOnce) accept();
}

async function addLabel(name) {
  const isAdded = await send("add-label", { name });
  refresh();
  return isAdded;
}

/** A late suggestion may fill in only an untouched question that Enter could not have answered. */
function welcomes(card) {
  const isSame = card?.id === editor.card.id && `${card.ranges}` === `${editor.card.ranges}`;
  const isUntouched = !editor.isEdited && !editor.isComplete;
  return isSame && isUntouched && editor.card.suggestion === null && card.suggestion !== null;
}

/** Take in news from the server. The question on show stays, even if another tab has moved on. */
function absorb(reply) {
  if (!reply?.screen) return say(byId("unreachable"), reply ? sentence(reply.error) : AWAY);
  if (screen && reply.screen.project !== screen.project) {
    return say(byId("unreachable"), "The server now shows another project. Reload the page.");
  }
  say(byId("unreachable"), null);
  screen = reply.screen;
  if (!editor) presentNext();
  else if (welcomes(screen.question)) present(screen.question);
  else refresh();
}

async function poll() {
  setTimeout(poll, POLL_MS);
  if (isSending) return;
  const before = actionsSent;
  const reply = await fetchScreen();
  if (actionsSent === before) absorb(reply);
}

const help = () => showHelp(EDITORS[screen?.task]?.keys ?? [], [...descriptions()]);

onPress(byId("accept"), accept);
onPress(byId("skip"), skip);
onPress(byId("undo"), undo);
onPress(byId("ask-skipped"), () => moveOn("ask-skipped", {}));
onPress(byId("show-help"), help);
onPress(byId("close-help"), () => byId("help").close());
listenToKeys({
  edit: (event) => !isSending && editor?.press(event),
  number: (digit) => choose(screen?.labels[digit - 1]),
  commands: {
    enter: accept,
    s: skip,
    u: () => screen && undo(),
    n: () => labelList.startAdding(),
    "/": () => labelList.startFinding(),
    "?": help,
  },
});
window.addEventListener("beforeunload", (event) => byId("sheet").inert && event.preventDefault());
poll();
