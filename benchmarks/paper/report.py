"""An experiment's tables, verdicts and plots."""

import numpy as np
from matplotlib.figure import Figure

from benchmarks.paper.claims import area, area_by_words, final, together
from dreamlabel import lab
from dreamlabel.lab.statistics import half_width

BLOCK = 10  # queries to a point of the length plot
BARS = 4
# Okabe and Ito's colours, solid and then dotted.
_COLOURS = ["#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00"]
_MARKERS = "os^Dv"
_RANDOM = {"color": "#555555", "linestyle": "--"}


def verdicts(experiment, results):
    """`results` is {panel's title: {arm: Runs}}."""
    found = []
    for claim in experiment.claims:
        checks = {title: claim.checks(arms) for title, arms in results.items() if claim.panels in title}
        panels = {
            title: {
                "verdict": claim.judge(own),
                "checks": {check.name: _shown(check.interval) for check in own},
            }
            for title, own in checks.items()
        }
        verdict = together([panel["verdict"] for panel in panels.values()])
        found.append({"claim": claim.text, "verdict": verdict, "panels": panels})
    return found


def markdown(experiment, results, judged, scale):
    parts = [f"# {experiment.title}", scale, "## Claims"]
    parts.append(_table(["claim", "verdict", "by target"], [_claim_row(claim) for claim in judged]))
    parts.append(
        "## Scores\n\nIn points, with 95% intervals. Differences are paired, and in the curve's area."
    )
    parts += [_finals(results)] if len(results) > 1 else []
    for title, arms in results.items():
        parts += [f"### {title}", _lengths(arms) if experiment.shows_lengths else _scores(arms)]
    rows = [
        [claim["claim"], title, name, interval]
        for claim in judged
        for title, panel in claim["panels"].items()
        for name, interval in panel["checks"].items()
    ]
    parts += ["## Evidence", _table(["claim", "target", "measure", "mean (95% interval)"], rows)]
    return "\n\n".join(parts) + "\n"


def plots(experiment, results):
    """{file name's ending: Figure}."""
    if experiment.shows_lengths:
        return {
            "": _figure(experiment, results, _by_length, "queries", f"words a sentence, by {BLOCK} queries")
        }
    score = "entity F1, %" if experiment.panels[0].target.is_tagging else "accuracy, %"
    return {
        "-by-items": _figure(
            experiment, results, lambda runs: (runs.items, 100 * runs.scores), "items labelled", score
        ),
        "-by-words": _figure(experiment, results, _by_words, "words labelled", score),
    }


def _by_words(runs):
    """Over the numbers of words that all of the arm's runs passed."""
    words = np.linspace(runs.words[:, 0].max(), max(runs.words[:, -1].min(), runs.words[:, 0].max()), 50)
    return words, 100 * runs.at_words(words)


def _by_length(runs):
    starts = np.arange(0, runs.lengths.shape[1], BLOCK)
    return starts + BLOCK, np.column_stack([runs.lengths[:, at : at + BLOCK].mean(axis=1) for at in starts])


def _figure(experiment, results, curve, across, up):
    columns = {1: 1, 4: 2, 6: 3}.get(len(results), 4)
    rows = -(-len(results) // columns)
    figure = Figure((max(8, 4.2 * columns), 1.4 + 3.6 * rows), layout="constrained")
    for place, (title, arms) in enumerate(results.items(), 1):
        axes, means = figure.add_subplot(rows, columns, place, xlabel=across, ylabel=up), []
        for at, (name, runs) in enumerate(arms.items(), -1):
            cost, values = curve(runs)
            look = _RANDOM if name == "random" else _look(at)
            # Ten bands would hide each other, so each arm has a few bars, at points of its own.
            step = max(len(cost) // BARS, 1)
            marks = slice(step * (at + 1) // len(arms), None, step)
            mean, half = values.mean(axis=0), half_width(values)
            axes.errorbar(cost[marks], mean[marks], half[marks], fmt="none", color=look["color"], alpha=0.35)
            axes.plot(cost, mean, label=name, linewidth=1.4, markersize=4, markevery=marks, **look)
            means += mean.tolist()
        margin = 0.15 * np.ptp(means) + 0.5  # long bars must not flatten the means
        axes.set_ylim(max(min(means) - margin, 0), max(means) + margin)
        axes.set_title(title, fontsize=10, loc="left")
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="#e6e6e6", linewidth=0.6)
    handles = axes.get_legend_handles_labels()
    figure.legend(
        *handles, loc="outside lower center", ncols=3 + (columns > 2), frameon=False, handlelength=3
    )
    figure.suptitle(f"{experiment.title} (means and 95% intervals)")
    return figure


def _look(at):
    look = {"color": _COLOURS[at % len(_COLOURS)], "marker": _MARKERS[at % len(_MARKERS)]}
    return look | ({} if at < len(_COLOURS) else {"linestyle": ":", "markerfacecolor": "white"})


def _finals(results):
    names = next(iter(results.values()))
    rows = [[title, *(_spread(final(runs)) for runs in arms.values())] for title, arms in results.items()]
    return _table(["final score", *names], rows)


def _scores(arms):
    random, control = arms["random"], arms["shortlist"]
    is_tagging = random.token_f1 is not None
    header = [
        "arm",
        "area",
        "final",
        *["final token F1"] * is_tagging,
        "words",
        "over random",
        "over shortlist",
    ]
    rows = [
        [
            name,
            _spread(area(runs)),
            _spread(final(runs)),
            *([_spread(100 * runs.token_f1)] if is_tagging else []),
            f"{runs.words[:, -1].mean():,.0f}",
            _gain(runs, random, area),
            _gain(runs, control, area),
            _gain(runs, random, area_by_words),
        ]
        for name, runs in arms.items()
    ]
    return _table([*header, "over random, same words"], rows)


def _lengths(arms):
    parts = {"all queries": slice(None), "first 20": slice(20), "last 10": slice(-10, None)}
    rows = [
        [name, *(_spread(runs.lengths[:, part].mean(axis=1)) for part in parts.values())]
        for name, runs in arms.items()
    ]
    return _table(["words a sentence", *parts], rows)


def _claim_row(claim):
    each = "; ".join(f"{title}: {panel['verdict']}" for title, panel in claim["panels"].items())
    return [claim["claim"], claim["verdict"], each]


def _gain(runs, rival, measure):
    return "" if runs is rival else _shown(lab.paired_difference(measure(runs, rival), measure(rival, runs)))


def _shown(interval):
    mean, low, high = interval
    return "no overlap" if np.isnan(mean) else f"{mean:+.1f} ({low:+.1f} to {high:+.1f})"


def _spread(values):
    return f"{values.mean():.1f} ± {half_width(values):.1f}"


def _table(header, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
