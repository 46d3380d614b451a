// Joins the parts of the page, and starts it.

import * as answers from "./answers.js";
import { byId, onPress } from "./dom.js";
import * as exporting from "./exporting.js";
import { showGuidelines } from "./guidelines.js";
import { showHelp } from "./help.js";
import * as importing from "./importing.js";
import { listenToKeys } from "./keys.js";
import * as labels from "./labels.js";
import * as progress from "./progress.js";
import * as question from "./question.js";
import * as review from "./review.js";
import * as find from "./search.js";
import { isShutOut, onScreen, poll, screen } from "./session.js";
import { showStatus } from "./status.js";
import * as team from "./team.js";
import { switchTheme } from "./theme.js";
import { followProject, go, HOME, isOpen, shownView, startViews, viewOf } from "./views.js";

const help = () => screen && showHelp(question.EDITORS[screen.task].keys);

function commandFor(key) {
  if (key === "d") return switchTheme;
  if (!screen || isShutOut) return undefined;
  if (key === "?") return help;
  if (key === "g") return showGuidelines;
  const view = key === "escape" && !isOpen(HOME) ? HOME : viewOf(key);
  if (view) return () => go(view);
  return (isOpen(HOME) ? question : shownView())?.commandFor?.(key);
}

onScreen((before, isPolled) => {
  showStatus(screen);
  question.absorb(before, isPolled);
  if (before) followProject(isPolled);
  else
    startViews({
      question,
      find,
      answers,
      review,
      labels,
      progress,
      team,
      import: importing,
      export: exporting,
    });
});
listenToKeys({ edit: (event) => (isOpen(HOME) ? question : shownView())?.press?.(event), commandFor });
onPress(byId("show-help"), help);
onPress(byId("switch-theme"), switchTheme);
for (const id of ["quality", "see-progress"]) onPress(byId(id), () => go("progress"));
onPress(byId("next-steps"), () => go("export"));
for (const closer of document.querySelectorAll("dialog .close"))
  onPress(closer, () => closer.closest("dialog").close());
poll();
