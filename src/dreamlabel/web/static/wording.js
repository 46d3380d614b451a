// Numbers, times and sentences, as the page writes them.

export const METRICS = { accuracy: "Accuracy", f1: "F1", macro_f1: "Macro F1" };

export const number = (count) => count.toLocaleString("en");

export const counted = (count, noun, plural = `${noun}s`) =>
  `${number(count)} ${count === 1 ? noun : plural}`;

export const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");

/** Never rounded up to perfection. */
export const percent = (share) => `${Math.min(Math.round(share * 100), share < 1 ? 99 : 100)}%`;

/** A person's own figure, with every digit. */
export const asSet = (share) => `${Number((share * 100).toFixed(4))}%`;

/** Such as 60–80%. `shown` writes one number. */
export const interval = ({ low, high }, shown = percent) => `${shown(low).replace("%", "")}–${shown(high)}`;

/** Such as 70% (60–80%), or the figure alone where it is certain. */
export function withInterval(figure, shown = percent) {
  const estimate = shown(figure.estimate);
  return shown(figure.low) === shown(figure.high) ? estimate : `${estimate} (${interval(figure, shown)})`;
}

const CLOCK = new Intl.DateTimeFormat("en-GB", {
  day: "numeric",
  month: "short",
  hour: "numeric",
  minute: "numeric",
});

export const moment = (seconds) => CLOCK.format(seconds * 1000);
