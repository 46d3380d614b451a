// Which view is open, and keeping it up to date. The address names it, so that Back and a reload work.

import { unanswered } from "./api.js";
import { byId, onPress } from "./dom.js";
import { screen, tell } from "./session.js";

export const HOME = "question";

const tabs = [...document.querySelectorAll("nav button")];
let views = {};
let current = null;
/** How things stood when the open view last asked for its contents. */
let loaded = null;
let isRefreshing = false;

const standing = () => ({
  project: JSON.stringify([screen.stamp, screen.quality, screen.advice, screen.search]),
  unanswered,
});

export const currentView = () => current;

export const isOpen = (name) => !byId(`view-${name}`).hidden;

/** Show a view's section and no other. The tab stays, so a list can lend its place to the question card. */
export function reveal(name) {
  for (const view of Object.keys(views)) byId(`view-${view}`).hidden = view !== name;
}

function enter(name, options) {
  current = name;
  for (const tab of tabs) tab.ariaCurrent = tab.dataset.view === name ? "page" : null;
  tabs.find((tab) => tab.ariaCurrent).scrollIntoView({ block: "nearest", inline: "nearest" });
  reveal(name);
  byId(`view-${name}`).focus({ preventScroll: true });
  loaded = standing();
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

/** Call it when a screen has come. */
export async function followProject(isPolled) {
  const [view, now] = [shownView(), standing()];
  view?.update?.();
  const wasAway = now.unanswered !== loaded.unanswered;
  if (!view?.refresh || isRefreshing || !(wasAway || now.project !== loaded.project)) return;
  if (wasAway && isPolled) tell(null);
  [loaded, isRefreshing] = [now, true];
  try {
    if ((await view.refresh()) === false) now.project = null;
  } finally {
    isRefreshing = false;
  }
}

/**
 * Each view can `open(options)`. It may `press(event)` a key, `update()` with every screen, and `refresh()`
 * its contents when the project has changed or the server is back. If that gives false, it is tried again.
 */
export function startViews(all) {
  views = all;
  const follow = () => enter(tabFor((tab) => `#${tab.dataset.view}` === location.hash)?.dataset.view ?? HOME);
  for (const tab of tabs) onPress(tab, () => go(tab.dataset.view));
  window.addEventListener("popstate", follow);
  document.querySelector("nav").hidden = false;
  follow();
}
