// Answers that the server has not acknowledged. They outlast the tab, apart for each project and person.

import { forget, keysFrom, recall, remember } from "./storage.js";

const shelf = ({ project_key, annotator }) => `unsent ${JSON.stringify([project_key, annotator])} `;

export const keep = (screen, body) => remember(shelf(screen) + body.request, { body, time: Date.now() });

export const release = (screen, body) => forget(shelf(screen) + body.request);

/** Oldest first. */
export const unsent = (screen) =>
  keysFrom(shelf(screen))
    .map(recall)
    .filter(Boolean)
    .sort((a, b) => a.time - b.time)
    .map(({ body }) => body);
