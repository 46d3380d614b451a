// The project's guidelines, in a dialog. Everyone reads them, and the owner edits them.

import { makeDialog, saveButton, textArea } from "./dialog.js";
import { button, byId, element, make, onSubmit, say } from "./dom.js";
import { isBusy, isGuest, latestOnly, onScreen, screen, send } from "./session.js";

const { dialog, refuse } = makeDialog("guidelines", "Guidelines");
const shown = make("div", { className: "prose", dir: "auto", tabIndex: 0 });
const draft = textArea("Guidelines", 14);
const editor = Object.assign(button("Edit", edit), { className: "outlined" });
const cancel = button("Cancel", () => setEditing(false));
const about = element(
  "p",
  "note",
  "Everyone in the project sees them, and so does a language model that guesses.",
);
const form = element("form", "", draft, about, element("div", "choices", cancel, saveButton()));
form.hidden = true;
dialog.append(shown, editor, form);

const loadLatest = latestOnly();
/** The server's text, or null until it has come. */
let saved = null;
/** What the draft began from. */
let base = null;
/** The newer text for which the draft was refused, if it was. */
let warnedOf = null;

function draw() {
  const none = isGuest() ? "The owner has written none yet." : "None yet. Say how to decide the hard cases.";
  // Beside a draft, they show only once someone else has changed them.
  say(shown, (form.hidden || saved !== base) && (saved === null ? "Loading…" : saved || none));
  editor.hidden = isGuest() || saved === null || !form.hidden;
}

function setEditing(isEditing) {
  form.hidden = !isEditing;
  refuse(null);
  draw();
  (isEditing ? draft : shown).focus();
}

function edit() {
  [draft.value, base, warnedOf] = [saved, saved, null];
  setEditing(true);
}

async function refresh() {
  saved = (await loadLatest("guidelines", {}, () => {}))?.text ?? saved;
  draw();
}

/** A draft is still there when the dialog is opened again. */
export function showGuidelines() {
  if (!screen) return;
  draw();
  dialog.showModal();
  (form.hidden ? shown : draft).focus();
  refresh();
}

onSubmit(form, async () => {
  if (isBusy()) return;
  const isSaved = await send("guidelines", { text: draft.value, was: warnedOf ?? base }, refuse);
  await refresh();
  warnedOf = isSaved || saved === base ? null : saved;
  if (isSaved) setEditing(false);
  else if (warnedOf !== null)
    refuse("they have changed meanwhile, as shown below. Save again to replace that.");
});
onScreen((_, isPolled) => dialog.open && isPolled && refresh());

const opener = button(element("span", "", "Guidelines"), showGuidelines);
const names = {
  id: "show-guidelines",
  ariaLabel: "Guidelines",
  title: "Guidelines (G)",
  ariaKeyShortcuts: "G",
};
byId("switch-theme").before(Object.assign(opener, names));
