// The server's latest screen, and the ways to a newer one: sending an action, or asking now and then.

import { get, mayPass, post } from "./api.js";
import { byId, say } from "./dom.js";
import { keep, release, unsent } from "./outbox.js";
import { sentence } from "./wording.js";

const POLL_MS = 2000;
const RETRY_MS = 700;
const FORBIDDEN = 403;
const OTHER_PROJECT = 409;
/** It would come again, and lock the page. Any higher status, from the store or a proxy, may pass. */
const MOVED_ON = "The server now shows another project. Reload the page to see it.";
const KEPT = "This browser keeps your answer and will send it again, even if you close the tab.";

export let screen = null;
/** Whether the server has refused this link. */
export let isShutOut = false;

/** Whether this is a colleague's page, and so perhaps far from the server's terminal. */
export const isGuest = () => screen?.annotator !== "owner";

const away = () =>
  `The server is not answering.${isGuest() ? "" : " Start it again with “dreamlabel label”."}`;

const listeners = [];
let tasksUnderWay = 0;
let actionsSent = 0;
let lastAction = Promise.resolve();

// A label may be called "constructor".
const own = (object, key) => (Object.hasOwn(object, key) ? object[key] : undefined);

export const descriptionOf = (label) => own(screen.descriptions, label);

export const usesOf = (label) => own(screen.uses, label) ?? 0;

/** `listener` gets the screen before, and whether the new one came unasked. */
export const onScreen = (listener) => listeners.push(listener);

/** While the page is busy it takes no answer: that would be meant for a question not yet seen. */
export const isBusy = () => tasksUnderWay > 0;

export async function whileBusy(task) {
  tasksUnderWay += 1;
  byId("card").ariaBusy = true;
  try {
    return await task();
  } finally {
    tasksUnderWay -= 1;
    byId("card").ariaBusy = tasksUnderWay > 0;
  }
}

export const tell = (message) => say(byId("message"), message && sentence(message));

const warn = (message) => say(byId("unreachable"), message);

function shutOut() {
  isShutOut = true;
  warn(null);
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  for (const part of document.querySelectorAll("nav, footer, .view, .banner")) part.hidden = true;
  byId("revoked").hidden = false;
}

function take(next, isPolled) {
  const before = screen;
  screen = next;
  for (const listener of listeners) listener(before, isPolled);
}

/** Send until this project's server replies. The body never changes, so a repeat is harmless. */
async function deliver(route, body, to) {
  const isAnswer = route === "answer";
  if (isAnswer) keep(to, body);
  for (;;) {
    const reply = await post(route, { ...body, project_key: to.project_key });
    if (reply?.status === FORBIDDEN) shutOut();
    else if (mayPass(reply) || reply.status === OTHER_PROJECT) {
      const cause = reply?.status === OTHER_PROJECT ? MOVED_ON : (reply?.error ?? away());
      warn(`Not saved yet. ${cause} ${isAnswer ? KEPT : "Keep this page open."}`);
      byId("sheet").inert = true;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      continue;
    } else if (isAnswer) release(to, body);
    byId("sheet").inert = false;
    warn(null);
    return reply;
  }
}

/** Actions go one after another. Resolves to whether the server took this one. */
export function send(route, body, onRefusal = tell) {
  actionsSent += 1;
  return whileBusy(async () => {
    lastAction = lastAction.then(() => deliver(route, body, screen));
    const reply = await lastAction;
    if (isShutOut) return false;
    tell(reply.body?.notice);
    if (reply.body) take(reply.body, false);
    else onRefusal(reply.error);
    return Boolean(reply.body);
  });
}

/** What a route has to show, or null once `onRefusal` has been told why not. */
export async function load(route, parameters, onRefusal = tell) {
  const reply = await get(route, parameters);
  if (reply?.status === FORBIDDEN) shutOut();
  else if (!reply?.body) onRefusal(reply?.error ?? "the server did not answer. Try again in a moment.");
  return reply?.body ?? null;
}

/** A `load` that gives null for a reply which a later call has overtaken. */
export function latestOnly() {
  let calls = 0;
  return async (...request) => {
    const call = ++calls;
    const body = await load(...request);
    return call === calls && !isShutOut ? body : null;
  };
}

/** An earlier visit's answers go first, or their questions would be asked again. */
async function begin(first) {
  let latest = first;
  const outcomes = [];
  for (const body of unsent(first)) {
    const reply = await deliver("answer", body, first);
    if (isShutOut) return;
    latest = reply.body ?? latest;
    const outcome = reply.body ? "is now saved." : `was refused: ${reply.error}`;
    outcomes.push(reply.body?.notice ?? `Your unsent answer about ID ${body.id} ${outcome}`);
    tell(outcomes.join(" "));
  }
  take(latest, true);
}

async function absorb(reply) {
  if (reply?.status === FORBIDDEN) return shutOut();
  if (!reply?.body) return warn(reply ? sentence(reply.error) : away());
  if (screen && reply.body.project_key !== screen.project_key) return warn(MOVED_ON);
  warn(null);
  if (screen) take(reply.body, true);
  else await whileBusy(() => begin(reply.body));
}

export async function poll() {
  if (isShutOut) return;
  setTimeout(poll, POLL_MS);
  if (isBusy()) return;
  const before = actionsSent;
  const reply = await get("screen");
  if (actionsSent === before && !isBusy() && !isShutOut) await absorb(reply);
}
