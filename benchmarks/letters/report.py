"""The table and the two plots of the letters experiment."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, PercentFormatter
from scipy.stats import sem

from benchmarks.letters.run import BASELINE, Curve
from dreamlabel.core.files import staged

Results = dict[str, list[Curve]]  # for each arm, a curve for each repeat

# File name: the field of a curve that is its x axis, and the caption.
PLOTS = {
    "letters-by-sentence.png": ("sentences", "sentences labelled"),
    "letters-by-letter.png": ("asked", "letters asked (log scale)"),
}
# Colour, dashes and width for each arm. FuSAL is wide, since SeSAL's curves lie on top of it.
LINES = [
    ("#555555", "--", 1.4),
    ("#F0C05A", "-", 4),
    ("#0072B2", "-", 1.4),
    ("#009E73", ":", 2),
    ("#D55E00", "-.", 1.4),
]


def table(results: Results) -> str:
    """Markdown. Differences are between runs on the same split, in points of accuracy."""
    rows = [
        [
            "arm",
            "sentences",
            "letters asked",
            "accuracy %",
            "over random, same sentences",
            "over random, same letters",
            "wrong machine labels",
        ],
        ["---"] * 7,
    ]
    for arm, curves in results.items():
        pairs = list(zip(curves, results[BASELINE], strict=True))
        leads = [_with_error([lead(*pair, axis) for pair in pairs], "+") for axis, _ in PLOTS.values()]
        wrong = sum(curve.machine_errors[-1] for curve in curves)
        filled = sum(curve.by_machine[-1] for curve in curves)
        rows.append(
            [
                arm,
                f"{np.mean([curve.sentences[-1] for curve in curves]):.3g}",
                f"{np.mean([curve.asked[-1] for curve in curves]):,.0f}",
                _with_error([curve.accuracy[-1] for curve in curves]),
                *(["", ""] if arm == BASELINE else leads),
                f"{wrong / filled:.2%} of {filled:,}" if filled else "",
            ]
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


def lead(curve: Curve, baseline: Curve, axis: str) -> float:
    """The difference in accuracy at the highest cost that both runs reach."""
    cost = min(getattr(curve, axis)[-1], getattr(baseline, axis)[-1])
    ours, theirs = (np.interp(cost, getattr(one, axis), one.accuracy) for one in (curve, baseline))
    return float(ours - theirs)


def draw_plots(results: Results, folder: Path) -> None:
    for name, (axis, caption) in PLOTS.items():
        figure = Figure(figsize=(6.4, 4), layout="constrained")
        axes = figure.subplots()
        for (arm, curves), (colour, dashes, width) in zip(results.items(), LINES, strict=True):
            costs = [getattr(curve, axis) for curve in curves]
            grid = np.arange(max(cost[0] for cost in costs), min(cost[-1] for cost in costs) + 1)
            runs = [np.interp(grid, cost, curve.accuracy) for cost, curve in zip(costs, curves, strict=True)]
            mean, error = np.mean(runs, axis=0), sem(runs)
            axes.plot(grid, mean, dashes, color=colour, label=arm, linewidth=width)
            axes.fill_between(grid, mean - error, mean + error, color=colour, alpha=0.18, linewidth=0)
        axes.set(xlabel=caption, ylabel="test letters right")
        if axis == "asked":  # the arms' costs differ tenfold
            axes.set_xscale("log")
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 3, 5)))
            axes.xaxis.set_major_formatter("{x:,.0f}")
            axes.xaxis.set_minor_formatter("")
        axes.set_title(f"Mean of {len(results[BASELINE])} repeats, with its standard error", fontsize=10)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        axes.legend(loc="lower right", frameon=False, handlelength=3)
        with staged(folder / name) as draft:
            figure.savefig(draft, dpi=100)


def _with_error(shares: list[float], sign: str = "") -> str:
    return f"{100 * np.mean(shares):{sign}.2f} ± {100 * sem(shares):.2f}"
