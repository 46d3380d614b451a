// How long each question has been in view: not in a hidden tab, behind another view or under a dialog.

import { byId } from "./dom.js";

const spent = new WeakMap();
let inView = null;
let since = 0;

function lap() {
  const now = performance.now();
  if (inView) spent.set(inView, (spent.get(inView) ?? 0) + now - since);
  since = now;
  const question = byId("question");
  const isCovered =
    document.hidden || document.querySelector("dialog[open]") || question?.closest("[hidden]");
  inView = isCovered ? null : question;
}

export function secondsOn(question) {
  lap();
  return (spent.get(question) ?? 0) / 1000;
}

/** For a question that is drawn afresh. */
export const carryTime = (from, to) => spent.set(to, 1000 * secondsOn(from));

document.addEventListener("visibilitychange", lap);
new MutationObserver(lap).observe(document.body, { subtree: true, attributeFilter: ["hidden", "open"] });
new MutationObserver(lap).observe(byId("sheet"), { childList: true });
