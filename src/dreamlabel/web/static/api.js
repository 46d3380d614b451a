// Talking to the server. Addresses are relative, since an annotator's page lies under their own link.

const PATIENCE_MS = 10_000;
const LONG_PATIENCE_MS = 120_000;
/** These may wait for the model, or for a project to be opened. */
const SLOW = ["search", "total", "count", "predict", "open"];

const patienceFor = (route) => (SLOW.includes(route) ? LONG_PATIENCE_MS : PATIENCE_MS);

/** Any higher status, from the store or a proxy, may pass. */
const SERVER_BUG = 500;

/** Whether the server is away or busy, so that the same request may succeed later. */
export const mayPass = (reply) => !reply || reply.status > SERVER_BUG;

/** How many requests have failed that may succeed later. */
export let unanswered = 0;

/** `{body}` or `{error, status}` if the server replied, and null if it did not. */
async function call(address, options, patience) {
  try {
    const response = await fetch(`api/${address}`, { ...options, signal: AbortSignal.timeout(patience) });
    const body = await response.json();
    if (response.status > SERVER_BUG) unanswered += 1;
    return response.ok ? { body } : { error: body.error, status: response.status };
  } catch {
    unanswered += 1;
    return null;
  }
}

/** Parameters that are empty are left out. */
export function get(route, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => (value ?? "") !== ""));
  return call(query.size ? `${route}?${query}` : route, {}, patienceFor(route));
}

export const post = (route, body = {}) =>
  call(
    route,
    { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) },
    patienceFor(route),
  );

/** Why a call came to nothing. */
export const faultOf = (reply) => reply?.error ?? "the server did not answer. Is it still running?";

/** Names an action, so that the server takes it once however often it is sent. Works over plain http. */
export const token = () => ({ request: crypto.getRandomValues(new Uint32Array(4)).join("-") });
