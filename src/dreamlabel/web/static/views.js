// Which view is open. The address names it, so that Back and a reload work.

import { byId, onPress } from "./dom.js";
import { tell } from "./session.js";

export const HOME = "question";

const tabs = [...document.querySelectorAll("nav button")];
let views = {};
let current = null;

export const currentView = () => current;

export const isOpen = (name) => !byId(`view-${name}`).hidden;

/** Show a view's section and no other. The tab stays, so a list can lend its place to the question card. */
export function reveal(name) {
  for (const view of Object.keys(views)) byId(`view-${view}`).hidden = view !== name;
}

function enter(name, options) {
  current = name;
  for (const tab of tabs) tab.ariaCurrent = tab.dataset.view === name ? "page" : null;
  reveal(name);
  byId(`view-${name}`).focus({ preventScroll: true });
  views[name].open(options);
}

export function go(name, options) {
  if (name !== current) history.pushState(null, "", name === HOME ? location.pathname : `#${name}`);
  tell(null);
  enter(name, options);
}

const tabFor = (test) => tabs.find((tab) => !tab.hidden && test(tab));

/** What a key opens, if anything. */
export const viewOf = (key) => tabFor((tab) => tab.ariaKeyShortcuts.toLowerCase() === key)?.dataset.view;

/** The view whose own section is on show. */
export const shownView = () => (current && isOpen(current) ? views[current] : undefined);

/** Each view can `open(options)`. It may `update()` when a screen comes, and `press(event)` a key. */
export function startViews(all) {
  views = all;
  const follow = () => enter(tabFor((tab) => `#${tab.dataset.view}` === location.hash)?.dataset.view ?? HOME);
  for (const tab of tabs) onPress(tab, () => go(tab.dataset.view));
  window.addEventListener("popstate", follow);
  document.querySelector("nav").hidden = false;
  follow();
}
