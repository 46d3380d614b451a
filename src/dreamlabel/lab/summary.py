"""A simulation as one table, for the terminal and the report."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from dreamlabel.core.tasks import get_task
from dreamlabel.core.wording import as_set
from dreamlabel.lab.budget import UNIT_NAMES
from dreamlabel.lab.statistics import Difference, paired_difference

if TYPE_CHECKING:
    from dreamlabel.lab.results import Curves, Simulation

_METRIC_NAMES = {"f1": "F1", "macro_f1": "macro F1", "token_f1": "token F1"}


def ranked(result: Simulation) -> dict[str, Curves]:
    """Every strategy that ran: random, then the others from the largest area down."""
    listed = (name for name, curves in result.strategies.items() if curves is result.baseline)
    name = next(listed, result.settings.get("baseline", "random"))
    by_area = sorted(result.strategies.items(), key=lambda each: -each[1].areas.mean())
    return {name: result.baseline} | dict(by_area)


def metric_name(result: Simulation) -> str:
    return _METRIC_NAMES.get(result.metric, result.metric)


def score_name(result: Simulation) -> str:
    return f"Recall of {label}" if (label := result.settings.get("find")) else f"Test {metric_name(result)}"


def headline(result: Simulation) -> str:
    repeats = result.settings["repeats"]
    return (
        f"{score_name(result)} in percent, up to {_amount(result.settings['budget'])} "
        f"{UNIT_NAMES[result.unit]}; {'one run' if repeats == 1 else f'means of {repeats} paired runs'}"
    )


def quality_table(result: Simulation) -> list[list[str]]:
    """Rows of cells, the headings first."""
    rows = [["strategy", "area", "vs random", "final", "vs random", "labels saved"]]
    for name, curves in ranked(result).items():
        area, final = (f"{100 * scores.mean():.1f}" for scores in (curves.areas, curves.finals))
        if curves is result.baseline:
            rows.append([name, area, "", final, "", ""])
        else:
            by_area, by_final = (_difference(result.difference(name, of=of)) for of in ("area", "final"))
            rows.append([name, area, by_area, final, by_final, _saved(result, name)])
    return rows


def search_table(result: Simulation) -> list[list[str]]:
    """Shares of the pool, as means with their 95% intervals. Empty unless a label was to be found."""
    if (recall := result.settings.get("recall")) is None:
        return []
    rows = [["strategy", f"read to reach {as_set(recall)}", "read until advised to stop", "stopped short"]]
    for name, curves in ranked(result).items():
        needed, stopped, reached = zip(*curves.searches, strict=True)
        short = [each < recall for each in reached if each is not None]
        rows.append(
            [
                name,
                _mean_share(needed),
                _mean_share(stopped),
                f"{sum(short)} of {len(short)}" if short else "",
            ]
        )
    return rows


def effort_table(result: Simulation) -> list[list[str]]:
    """Rows of cells, the headings first. Documents on a budget of items have only their time."""
    counts = {"items": "items", "words shown": "shown", "words asked": "asked"}
    if not get_task(result.task).by_word:
        counts = {} if result.unit == "items" else {"items": "items", "words shown": "shown"}
    rows = [["strategy", *counts, "ms a query"]]
    for name, curves in ranked(result).items():
        means = (f"{getattr(curves, field)[:, -1].mean():,.0f}" for field in counts.values())
        seconds = curves.seconds_per_query
        rows.append([name, *means, "" if seconds is None else f"{1000 * seconds:,.1f}"])
    return rows


def explanations(result: Simulation) -> list[str]:
    is_single = result.settings["repeats"] == 1
    is_varied = "baseline" in result.settings
    return [
        *(["All are compared with random on the first encoder and student."] if is_varied else []),
        "Area is the mean score along the curve. "
        + ("One run gives no interval: raise --repeats." if is_single else "Brackets hold 95% intervals."),
        f"Labels saved: of {_amount(result.spendable)} {UNIT_NAMES[result.unit]}, those left when the mean "
        f"curve first reaches random's final {100 * result.baseline.mean[-1]:.1f}.",
    ]


def _mean_share(shares: Sequence[float | None]) -> str:
    if len(known := [each for each in shares if each is not None]) < len(shares):
        return f"in {len(known)} of {len(shares)} runs" if known else "never"
    mean, low, high = paired_difference(known, [0] * len(known))
    return f"{mean:.1%}" + (
        "" if low is None or high is None else f" [{max(low, 0):.1%}, {min(high, 1):.1%}]"
    )


def _difference(difference: Difference) -> str:
    mean, low, high = difference
    interval = "" if low is None or high is None else f" [{100 * low:+z.1f}, {100 * high:+z.1f}]"
    return f"{100 * mean:+z.1f}{interval}"


def _saved(result: Simulation, name: str) -> str:
    if (saved := result.saved(name)) is None:
        return "never reaches it"
    return f"{_amount(saved)} ({saved / result.spendable:.0%})" if saved else "0"


def _amount(cost: float) -> str:
    return f"{cost:,.0f}" if cost >= 100 else f"{cost:.3g}"
