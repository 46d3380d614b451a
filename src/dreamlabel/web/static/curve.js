// The learning curve: the estimate with its interval as answers came in, the forecast and the target.

import { chart, percentTick } from "./chart.js";
import { asSet, number, withInterval } from "./wording.js";

function inWords(name, points) {
  const at = (point) => `${withInterval(point)} at ${number(point.answers)} answers`;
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
  };
  const lowest = Math.min(...points.map(({ low }) => low), ahead?.low ?? 1, target ?? 1);
  const { line, rule, band, dot, note, drawn } = chart(
    width,
    { low: 0, high: Math.max((ahead ?? last).answers, 1), tick: number, title: "answers" },
    { low: Math.min(Math.floor(lowest * 5) * 20, 80), high: 100, tick: percentTick },
  );
  const at = (key) => (point) => [point.answers, 100 * point[key]];
  const estimate = at("estimate");
  const parts = [
    band(points.map(at("high")), points.map(at("low"))),
    line("estimate", points.map(estimate)),
    line("whisker", [at("low")(last), at("high")(last)]),
    dot(estimate(last)),
  ];
  if (ahead)
    parts.push(line("forecast", [last, ahead].map(estimate)), note(estimate(ahead), "end", "forecast"));
  if (target !== null)
    parts.push(rule("target", 100 * target), note([0, 100 * target], "start", `target ${asSet(target)}`));
  return drawn(`Learning curve. ${inWords(name, points)}`, parts);
}
