// What the browser remembers between visits. Where that is forbidden or full, the page does without.

function attempt(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

export const recall = (key) => attempt((storage) => JSON.parse(storage.getItem(key)));

export const remember = (key, value) => attempt((storage) => storage.setItem(key, JSON.stringify(value)));

export const forget = (key) => attempt((storage) => storage.removeItem(key));

export const keysFrom = (prefix) =>
  attempt((storage) => Object.keys(storage).filter((key) => key.startsWith(prefix))) ?? [];
