// Talking to the server.

const RETRY_MS = 700;
const PATIENCE_MS = 10_000;

/** `{screen}` or `{error}` if the server replied, and null if it did not. */
async function call(route, options) {
  try {
    const response = await fetch(`api/${route}`, { ...options, signal: AbortSignal.timeout(PATIENCE_MS) });
    const body = await response.json();
    return response.ok ? { screen: body } : { error: body.error };
  } catch {
    return null;
  }
}

export const fetchScreen = () => call("screen");

/** Send until the server replies. The body never changes, so its token makes a repeat harmless. */
export async function deliver(route, body, onSilence) {
  const headers = { "Content-Type": "application/json" };
  const options = { method: "POST", headers, body: JSON.stringify(body) };
  for (;;) {
    const reply = await call(route, options);
    if (reply) return reply;
    onSilence();
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}
