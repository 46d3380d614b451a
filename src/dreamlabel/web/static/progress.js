// The view of how good the model is, whether to go on, and which labels it gets wrong.

import { widthOf } from "./chart.js";
import { showCounts } from "./counts.js";
import { curve } from "./curve.js";
import { button, byId, element, isolated, onPress, onSubmit, say, table, whenChanged } from "./dom.js";
import { showSearch } from "./finding.js";
import { showSources } from "./guesses.js";
import { showPrecision } from "./precision.js";
import { follow } from "./question.js";
import { latestOnly, screen, send, usesOf } from "./session.js";
import { listenToSettings, showSettings } from "./settings.js";
import { chip } from "./values.js";
import { go, HOME } from "./views.js";
import { counted, interval, METRICS, number, percent, sentence, withInterval } from "./wording.js";

const MOST_CONFUSIONS = 3;

const loadLatest = latestOnly();
let status = null;

function forecastInWords({ answers, gain, low, high }) {
  const points = (share) => (share * 100).toFixed(1);
  const range = `${points(low)} to ${points(high)}`;
  return `The next ${number(answers)} answers should add about ${points(gain)} points (${range}).`;
}

function showFigure({ quality, lacking, forecast, stability, is_current, advice, new_texts, search }) {
  const why =
    lacking ?? screen.no_model ?? (is_current ? "there are too few answers" : "it is being worked out");
  say(
    byId("big-figure"),
    quality ? `${METRICS[quality.metric]} about ${percent(quality.estimate)}` : "No figure yet",
  );
  const random = quality?.audited
    ? `from ${counted(quality.audited, "random question")}`
    : "by cross-validation";
  const without = new_texts.map(({ name }) => `, without ${name}`).join("");
  const basis = quality && `90% interval ${interval(quality)}, ${random}${without}.`;
  say(byId("figure-basis"), quality ? `${basis}${is_current ? "" : " Updating…"}` : sentence(why));
  const overall = quality?.overall;
  const also = overall && `${METRICS[overall.metric]} is about ${withInterval(overall)}.`;
  say(
    byId("overall"),
    also && `Each label counts alike in it. ${also} Both are of the quick model, before any tuning.`,
  );
  const unlike = new_texts.filter((texts) => texts.unlike !== null);
  say(
    byId("unlike"),
    unlike
      .map(
        ({ name, unlike }) =>
          `${name}: ${percent(unlike)} of its texts are unlike those answered, against 12% of the earlier ones.`,
      )
      .join(" "),
  );
  say(byId("advice"), advice && sentence(advice.text));
  byId("advice").classList.toggle("enough", Boolean(advice?.should_stop));
  say(byId("forecast"), forecast && forecastInWords(forecast));
  say(
    byId("stability"),
    stability !== null && !search && `The model agrees ${percent(stability)} with its earlier self.`,
  );
}

const showCurve = whenChanged((plan) => {
  const rows = plan.points.map((point) => [number(point.answers), percent(point.estimate), interval(point)]);
  const blank = element("p", "note blank", "The learning curve will be drawn here.");
  byId("curve").replaceChildren(rows.length ? curve(plan) : blank);
  byId("curve-table").replaceChildren(table(["Answers", plan.name, "90% interval"], rows));
  byId("curve-figures").hidden = rows.length === 0;
});

function confusions(pairs) {
  const parts = pairs
    .slice(0, MOST_CONFUSIONS)
    .map(([other, count]) =>
      element(
        "span",
        "pair",
        other === null ? element("i", "", "nothing") : isolated(other),
        ` ×${number(count)}`,
      ),
    );
  return element("span", "chips", ...parts);
}

const showLabels = whenChanged((labels, scores) => {
  const rate = (figure) => (figure ? withInterval(figure) : "–");
  const rows = labels.map((label) => {
    const name = Object.assign(
      button(chip(label), () => go("answers", { label })),
      { title: "Show these answers" },
    );
    if (!scores) return [name, number(usesOf(label))];
    const score = Object.hasOwn(scores, label) ? scores[label] : { confusions: [] };
    return [
      name,
      number(usesOf(label)),
      rate(score.precision),
      rate(score.recall),
      confusions(score.confusions),
    ];
  });
  const headings = ["Label", "Uses", ...(scores ? ["Precision", "Recall", "It said instead"] : [])];
  byId("label-scores").replaceChildren(table(headings, rows));
  byId("scores-note").hidden = !scores;
});

function draw() {
  const { quality, forecast, settings, pace } = status;
  showFigure(status);
  showSearch(status.search);
  for (const id of ["learning", "sure"]) byId(id).hidden = Boolean(status.search);
  showPrecision(status);
  showCounts(status.shares, status.columns);
  showSources(status.sources);
  showCurve({
    name: METRICS[quality?.metric] ?? "Quality",
    points: status.curve,
    forecast,
    target: settings.target,
    width: widthOf(byId("curve")),
  });
  showLabels(screen.labels, quality?.labels, screen.uses);
  showSettings(status);
  const perWord = pace?.per_word >= 0.005 ? ` and ${pace.per_word.toFixed(2)} s a word` : "";
  const timed =
    pace && `${pace.each.toFixed(1)} s a question${perWord}, over ${counted(pace.answers, "timed answer")}`;
  say(byId("pace"), pace && `Pace: ${timed}.`);
}

export async function refresh() {
  const latest = await loadLatest("status");
  if (!latest) return false;
  status = latest;
  byId("report").hidden = false;
  draw();
  return true;
}

export function update() {
  say(byId("end-run"), screen.audit_run > 0 && `End this run (${number(screen.audit_run)} to go)`);
  if (!status?.is_current) refresh();
}

export function open() {
  if (status?.is_current) refresh();
  update();
}

async function askAtRandom(count) {
  if (!(await send("audit", { count }))) return;
  follow();
  if (count) go(HOME);
}

onSubmit(byId("run-form"), () => askAtRandom(byId("run-form").elements.count.valueAsNumber));
onPress(byId("end-run"), () => askAtRandom(0));
listenToSettings(refresh);
window.addEventListener("resize", () => status && draw());
