// Talking to the server. Addresses are relative, since an annotator's page lies under their own link.

const PATIENCE_MS = 10_000;
const SEARCH_PATIENCE_MS = 120_000;

/** `{body}` or `{error, status}` if the server replied, and null if it did not. */
async function call(address, options, patience = PATIENCE_MS) {
  try {
    const response = await fetch(`api/${address}`, { ...options, signal: AbortSignal.timeout(patience) });
    const body = await response.json();
    return response.ok ? { body } : { error: body.error, status: response.status };
  } catch {
    return null;
  }
}

/** Parameters that are empty are left out. */
export function get(route, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => (value ?? "") !== ""));
  return call(
    query.size ? `${route}?${query}` : route,
    {},
    ["search", "count"].includes(route) ? SEARCH_PATIENCE_MS : undefined,
  );
}

export const post = (route, body) =>
  call(route, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });

/** Names an action, so that the server takes it once however often it is sent. Works over plain http. */
export const token = () => ({ request: crypto.getRandomValues(new Uint32Array(4)).join("-") });
