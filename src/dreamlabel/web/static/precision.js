// Precision against the share of predictions that is taken, the surest first.

import { chart, percentTick, widthOf } from "./chart.js";
import { byId, element, say, whenChanged } from "./dom.js";
import { asSet, percent } from "./wording.js";

const SMALLEST_SHARE = 0.05; // of fewer, too little is known to draw

function plot(kind, cuts, precision, width) {
  const shown = cuts.filter(({ share }) => share >= SMALLEST_SHARE);
  const lowest = Math.min(...shown.map(({ low }) => low), precision ?? 1);
  const { line, rule, band, note, drawn } = chart(
    width,
    { low: 0, high: 100, tick: percentTick, title: `${kind} taken, the surest first` },
    { low: Math.min(Math.floor(lowest * 20) * 5, 90), high: 100, tick: percentTick },
  );
  const along = (key) => shown.map((cut) => [100 * cut.share, 100 * cut[key]]);
  const parts = [band(along("estimate"), along("low")), line("estimate", along("estimate"))];
  if (precision !== null)
    parts.push(rule("target", 100 * precision), note([100, 100 * precision], "end", asSet(precision)));
  const last = cuts.at(-1);
  return drawn(
    `Precision of ${kind}: ${percent(last.estimate)} when ${percent(last.share)} are taken.`,
    parts,
  );
}

const showPlots = whenChanged((cuts, precision, width) => {
  const kinds = Object.entries({ texts: cuts?.rows, entities: cuts?.entities }).filter(
    ([, own]) => own?.length,
  );
  const blank = element("p", "note", "This will be drawn once 20 random questions are answered.");
  byId("precision-curves").replaceChildren(
    ...(kinds.length ? kinds.map(([kind, own]) => plot(kind, own, precision, width)) : [blank]),
  );
  byId("precision-note").hidden = kinds.length === 0;
});

export function showPrecision({ cuts, promise, settings }) {
  say(byId("promise"), promise);
  showPlots(cuts, settings.precision, widthOf(byId("precision-curves")));
}
