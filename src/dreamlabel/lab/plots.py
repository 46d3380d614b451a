"""Learning curves as figures. Nothing here needs pyplot or a screen."""

import io
import warnings
from collections.abc import Mapping
from itertools import cycle, product
from textwrap import fill
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from dreamlabel.lab.statistics import half_width

MOST_OVERLAID = 6  # more curves than this get a panel each
_COLUMNS, _WIDTH = 4, 9.5
_TITLE_WIDTH = 28  # characters
_MARKS_A_CURVE = 8
_BASELINE: dict[str, Any] = {"color": "#555555", "linestyle": "--"}
# Okabe and Ito's colours; each also has its own marker, for print and for those who see no colour.
_LOOKS = [("#0072B2", "o"), ("#D55E00", "s"), ("#009E73", "^"), ("#CC79A7", "D"), ("#E69F00", "v")]


class Line(NamedTuple):
    cost: np.ndarray  # (points,)
    runs: np.ndarray  # (repeats, points); from 0 to 1, unless the metric is the user's


def draw_curves(axes: Axes, lines: Mapping[str, Line], baseline: str | None = "random") -> None:
    """Mean curves in percent, with their 95% bands and a legend. The baseline is dashed and grey."""
    looks = cycle(product(["-", ":", "-."], _LOOKS))
    handles = []
    for place, (name, line) in enumerate(lines.items()):
        if name == baseline:
            handles.append(_draw(axes, line, _BASELINE))
            continue
        dashes, (colour, marker) = next(looks)
        # Staggered, so that curves that coincide still show their own markers.
        step = max(len(line.cost) // _MARKS_A_CURVE, 1)
        marks = {"marker": marker, "markevery": (step * place // len(lines), step)}
        handles.append(_draw(axes, line, {"color": colour, "linestyle": dashes, **marks}))
    legend = axes.legend(handles, list(lines), loc="lower right", frameon=False, handlelength=3)
    for text in legend.get_texts():
        text.set_parse_math(False)
    _tidy(axes)


def curves_figure(lines: Mapping[str, Line], cost: str, score: str, baseline: str = "random") -> Figure:
    """A few curves on one pair of axes; many in panels, each beside the baseline. Names go on the axes."""
    if len(lines) <= MOST_OVERLAID:
        figure = Figure((_WIDTH, 4.6), layout="constrained")
        draw_curves(figure.subplots(), lines, baseline)
    else:
        figure = _panels(lines, baseline)
    figure.supxlabel(cost, fontsize="medium", parse_math=False)
    figure.supylabel(score, fontsize="medium", parse_math=False)
    return figure


def as_svg(figure: Figure) -> str:
    """An <svg> element. Its text stays text, so the browser's fonts can draw any script."""
    drawn = io.StringIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "dreamlabel"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(drawn, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return "<svg" + drawn.getvalue().partition("<svg")[2]


def _panels(lines: Mapping[str, Line], baseline: str) -> Figure:
    names = [name for name in lines if name != baseline]
    rows = -(-len(names) // _COLUMNS)
    figure = Figure((_WIDTH, 0.6 + 1.85 * rows), layout="constrained")
    first = None
    for place, name in enumerate(names):
        axes = figure.add_subplot(rows, _COLUMNS, place + 1, sharex=first, sharey=first)
        first = first or axes
        if baseline in lines:
            _draw(axes, lines[baseline], _BASELINE)
        _draw(axes, lines[name], {"color": _LOOKS[0][0]})
        axes.set_title(fill(name, _TITLE_WIDTH), fontsize=9, loc="left", parse_math=False)
        axes.tick_params(labelsize=8, labelleft=place % _COLUMNS == 0)
        _tidy(axes)
    if baseline in lines:
        key = figure.legend(
            [Line2D([], [], **_BASELINE)], [baseline], loc="outside upper right", frameon=False
        )
        key.get_texts()[0].set_parse_math(False)
    return figure


def _draw(axes: Axes, line: Line, look: dict[str, Any]) -> Line2D:
    mean = 100 * line.runs.mean(axis=0)
    if len(line.runs) > 1:
        half = 100 * half_width(line.runs)
        is_share = line.runs.min() >= 0 and line.runs.max() <= 1
        low, high = np.clip([mean - half, mean + half], *((0, 100) if is_share else (-np.inf, np.inf)))
        axes.fill_between(line.cost, low, high, color=look["color"], alpha=0.13, linewidth=0)
    dot: dict[str, Any] = {"marker": "o"} if np.ptp(line.cost) == 0 else {}
    return axes.plot(line.cost, mean, linewidth=1.6, markersize=5, **dot | look)[0]


def _tidy(axes: Axes) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e6e6e6", linewidth=0.6)
    axes.set_axisbelow(True)
    axes.margins(x=0.01)
    axes.locator_params(axis="x", integer=True, steps=[1, 2, 5, 10])
