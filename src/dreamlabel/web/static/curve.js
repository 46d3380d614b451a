// The learning curve: the estimate with its interval as answers came in, the forecast and the target.

import { interval, number, percent } from "./wording.js";

const HEIGHT = 220;
const MARGIN = { left: 40, right: 16, top: 10, bottom: 38 };

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** Round numbers from `low` to `high`, no more than `most` steps apart in all. */
function ticks(low, high, most) {
  const power = 10 ** Math.floor(Math.log10(Math.max((high - low) / most, 1)));
  const step = [1, 2, 5, 10].map((times) => times * power).find((size) => (high - low) / size <= most);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
}

function inWords(name, points) {
  const at = (point) => `${percent(point.estimate)} (${interval(point)}) at ${number(point.answers)} answers`;
  return points.length > 1
    ? `${name} went from ${at(points[0])} to ${at(points.at(-1))}.`
    : `${name} is ${at(points[0])}.`;
}

export function curve({ name, points, forecast, target, width }) {
  const last = points.at(-1);
  const after = (gain) => Math.min(1, Math.max(0, last.estimate + gain));
  const ahead = forecast && {
    answers: last.answers + forecast.answers,
    estimate: after(forecast.gain),
    low: after(forecast.low),
    high: after(forecast.high),
  };
  const most = Math.max((ahead ?? last).answers, 1);
  const lowest = Math.min(...points.map(({ low }) => low), ahead?.low ?? 1, target ?? 1);
  const floor = Math.min(Math.floor(lowest * 5) / 5, 0.8);
  const [right, bottom] = [width - MARGIN.right, HEIGHT - MARGIN.bottom];
  const x = (answers) => MARGIN.left + (answers / most) * (right - MARGIN.left);
  const y = (score) => bottom - ((score - floor) / (1 - floor)) * (bottom - MARGIN.top);
  const through = (list, key) => list.map((point) => `${x(point.answers)},${y(point[key])}`).join(" ");
  const band = (list) =>
    shape("polygon", {
      class: "band",
      points: `${through(list, "high")} ${through(list.toReversed(), "low")}`,
    });
  const rule = (kind, score) =>
    shape("line", { class: kind, x1: MARGIN.left, x2: right, y1: y(score), y2: y(score) });
  const text = (left, top, anchor, words) => shape("text", { x: left, y: top, "text-anchor": anchor }, words);

  const parts = [
    ...ticks(Math.round(floor * 100), 100, 5).flatMap((tick) => [
      rule("grid", tick / 100),
      text(MARGIN.left - 6, y(tick / 100) + 4, "end", `${tick}%`),
    ]),
    ...ticks(0, most, width < 420 ? 4 : 8).map((tick) => text(x(tick), bottom + 16, "middle", number(tick))),
    text(x(most / 2), HEIGHT - 4, "middle", "answers"),
    band(points),
    shape("polyline", { class: "estimate", points: through(points, "estimate") }),
    shape("line", {
      class: "whisker",
      x1: x(last.answers),
      x2: x(last.answers),
      y1: y(last.low),
      y2: y(last.high),
    }),
    shape("circle", { cx: x(last.answers), cy: y(last.estimate), r: 4 }),
  ];
  if (ahead) {
    parts.push(shape("polyline", { class: "forecast", points: through([last, ahead], "estimate") }));
    parts.push(text(right, Math.min(y(ahead.estimate) + 18, bottom - 4), "end", "forecast"));
  }
  if (target !== null) {
    parts.push(
      rule("target", target),
      text(MARGIN.left + 4, y(target) + 14, "start", `target ${percent(target)}`),
    );
  }
  const label = `Learning curve. ${inWords(name, points)}`;
  return shape("svg", { viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": label }, ...parts);
}
