// A text's note and flag: showing them, and changing them from the card or from a list.

import { token } from "./api.js";
import { makeDialog, saveButton, textArea } from "./dialog.js";
import { button, byId, element, isolated, make, onSubmit, say, whenChanged } from "./dom.js";
import { isBusy, load, screen, send, tell } from "./session.js";
import { moment } from "./wording.js";

const NONE = { text: "", is_flagged: false, seq: 0 };

// A `holder` is a card or a list's entry. One whose note is null is a second opinion, which must not see it.
const noteOf = (holder) => holder.note ?? NONE;

export function noteParts({ text, is_flagged }) {
  const flag = is_flagged ? [element("span", "badge flag", "Flagged")] : [];
  return [...flag, ...(text ? [element("bdi", "remark", text)] : [])];
}

let onCard;
const opener = Object.assign(
  button("Note", () => editNote(onCard), "C"),
  { id: "edit-note", title: "Note or flag" },
);
const line = make("p", { id: "card-note", tabIndex: 0, hidden: true });
byId("card-head").append(opener);
byId("verdict").before(line);

const drawOnCard = whenChanged((note) => {
  line.replaceChildren(...noteParts(note));
  line.hidden = !line.hasChildNodes();
});

/** The card on show, if there is one. It follows what colleagues note meanwhile. */
export function showNote(card) {
  onCard = card;
  const { question } = screen;
  if (card?.note && card.id === question?.id && question.note?.seq > card.note.seq) card.note = question.note;
  drawOnCard(card ? noteOf(card) : NONE);
}

async function save(holder, change, seen, onRefusal) {
  const start = holder.passage?.[0] ?? holder.start;
  if (!(await send("note", { id: holder.id, start, seen, ...change, ...token() }, onRefusal))) return false;
  if (holder.note) holder.note = (await load("note", { id: holder.id })) ?? holder.note;
  else tell("Saved. A second opinion shows no notes or flags, so find it under Answers.");
  showNote(onCard);
  return true;
}

export async function toggleFlag(holder) {
  const { is_flagged, seq } = noteOf(holder);
  if (!isBusy()) await save(holder, { flag: !is_flagged }, seq, tell);
}

const { dialog, heading, refuse } = makeDialog("note", "Note");
const text = textArea("Note", 4);
const flag = make("input", { type: "checkbox" });
const about = element("p", "note");
const choices = element("div", "bar", element("label", "", flag, "Flag this text"), saveButton());
const form = element("form", "", text, about, choices);
dialog.append(form);
/** The holder, and its note as the dialog first showed it. */
let editing;

/** It opens at once, so that no typed letter runs as a command. Resolves when it has closed. */
export function editNote(holder) {
  const note = noteOf(holder);
  const last = note.seq ? [` Last changed by `, isolated(note.annotator), `, ${moment(note.time)}.`] : [];
  editing = { holder, note };
  [text.value, flag.checked] = [note.text, note.is_flagged];
  say(heading, `Note on ID ${holder.id}`);
  about.replaceChildren("Enter saves, and Shift+Enter begins a line.", ...last);
  refuse(null);
  dialog.showModal();
  text.focus();
  return new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
}

onSubmit(form, async () => {
  const { holder, note } = editing;
  const change = {
    ...(text.value !== note.text && { text: text.value }),
    ...(flag.checked !== note.is_flagged && { flag: flag.checked }),
  };
  if (text.readOnly) return;
  text.readOnly = true;
  const isSaved = Object.keys(change).length === 0 || (await save(holder, change, note.seq, refuse));
  text.readOnly = false;
  if (isSaved && editing.holder === holder) dialog.close();
});

text.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit();
});
