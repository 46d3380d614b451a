// Drafts that have not been sent. They outlast a reload, and a visit to another part of the text.

import { relabelled, renamerSince } from "./relabel.js";
import { screen } from "./session.js";
import { forget, keysFrom, recall, remember } from "./storage.js";

const MOST_DRAFTS = 100;
const SHELF = "draft ";
const REVISITS = ["edit", "review", "settle", "new label"];

const keyOf = ({ id, length, passage }) =>
  SHELF + JSON.stringify([screen.project_key, screen.annotator, id, length, passage]);

/** The answer that a draft is a change to. A suggestion is none, and may differ from one visit to the next. */
const answerOn = (card) => (card.is_taken_back || REVISITS.includes(card.chosen_by) ? card.suggestion : null);

export const forgetDraft = ({ card }) => forget(keyOf(card));

export function keepDraft(editor) {
  if (!editor.isEdited) return forgetDraft(editor);
  const { card, draft } = editor;
  const named = Math.max(screen.labels_seen, card.seen);
  remember(keyOf(card), { draft, answer: answerOn(card), ranges: card.ranges, named, time: Date.now() });
  const oldestLast = keysFrom(SHELF).sort((a, b) => recall(b)?.time - recall(a)?.time);
  for (const key of oldestLast.slice(MOST_DRAFTS)) forget(key);
}

/** In today's labels. It is undefined if there is none, or if the card no longer asks the same. */
export function keptDraft(card) {
  const kept = recall(keyOf(card));
  if (!kept) return undefined;
  const rename = renamerSince(kept.named);
  const asked = (ranges, answer) => JSON.stringify([ranges, answer]);
  const now = asked(card.ranges, relabelled(answerOn(card), renamerSince(Number.POSITIVE_INFINITY)));
  return asked(kept.ranges, relabelled(kept.answer, rename)) === now
    ? relabelled(kept.draft, rename)
    : undefined;
}
