"""What a simulation found."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dreamlabel.core.errors import DreamlabelError, unknown
from dreamlabel.lab import report, summary
from dreamlabel.lab.run import Run
from dreamlabel.lab.searching import Outcome
from dreamlabel.lab.statistics import Difference, cost_to_reach, paired_difference


@dataclass(frozen=True, eq=False)
class Curves:
    """One strategy's runs. The arrays from `runs` to `asked` are (repeats, points)."""

    cost: np.ndarray
    runs: np.ndarray  # scores from 0 to 1
    spent: np.ndarray  # the cost of the state that was scored: at most the point's
    items: np.ndarray
    shown: np.ndarray  # words
    asked: np.ndarray
    picks: list[list[int]]  # for each run, the pool's items in the order answered
    seconds_per_query: float | None  # the median run's, since a process's first run also loads code
    lengths: list[list[int]] = field(default_factory=list)  # the words shown for each pick
    final_token_f1: np.ndarray | None = None  # for spans, one a run, whatever the metric
    searches: list[Outcome] = field(default_factory=list)  # with a label to find, one a run

    @property
    def mean(self) -> np.ndarray:
        return self.runs.mean(axis=0)

    @property
    def areas(self) -> np.ndarray:
        """Each run's mean score on the grid."""
        return self.runs.mean(axis=1)

    @property
    def finals(self) -> np.ndarray:
        return self.runs[:, -1]

    def cost_to_reach(self, score: float) -> float | None:
        """The first cost at which the mean curve is at `score` or above; None if it never is."""
        return cost_to_reach(self.cost, self.mean, score)


def curves_of(cost: np.ndarray, runs: Sequence[Run]) -> Curves:
    scores, spent, *counts = np.stack([run.points for run in runs]).transpose(2, 0, 1)
    items, shown, asked = (count.astype(int) for count in counts)
    times = [run.seconds for run in runs if run.seconds is not None]
    seconds = float(np.median(times)) if times else None
    picks, lengths = [run.picks for run in runs], [run.lengths for run in runs]
    final_token_f1 = None if runs[0].token_f1 is None else np.array([run.token_f1 for run in runs])
    searches = [Outcome(*run.search) for run in runs if run.search]
    return Curves(cost, scores, spent, items, shown, asked, picks, seconds, lengths, final_token_f1, searches)


@dataclass(frozen=True, eq=False)
class Simulation:
    task: str
    metric: str
    unit: str  # "items", "words", "asked", or "cost" for the user's function
    strategies: dict[str, Curves]  # those that were asked for
    baseline: Curves  # random, asked for or not
    spendable: float  # the budget, or the cost of the whole pool if that is less
    settings: dict[str, Any]
    notes: list[str]

    def __getitem__(self, name: str) -> Curves:
        if name not in (known := {"random": self.baseline} | self.strategies):
            raise unknown("strategy", name, known)
        return known[name]

    def difference(self, first: str, second: str = "random", *, of: str = "area") -> Difference:
        """`first` minus `second`, run by run, in "area" or in "final" score."""
        if of == "area":
            return paired_difference(self[first].areas, self[second].areas)
        if of == "final":
            return paired_difference(self[first].finals, self[second].finals)
        raise unknown("measure", of, ["area", "final"])

    def saved(self, name: str) -> float | None:
        """The budget left when the mean curve first reaches random's final score; None if it never does."""
        reached = self[name].cost_to_reach(self.baseline.mean[-1])
        return None if reached is None else max(self.spendable - reached, 0)

    def as_json(self) -> dict[str, Any]:
        """Plain values, ready for `json.dumps`."""
        return {
            "metric": self.metric,
            "unit": self.unit,
            "strategies": {name: self._entry(name) for name in self.strategies},
            "baseline": self._entry("random"),
            "task": self.task,
            "settings": self.settings,
            "notes": self.notes,
        }

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each strategy, run and point of the curve. Random is always there."""
        try:
            import pandas as pd
        except ImportError:
            raise DreamlabelError("a DataFrame needs pandas. Install it, or use as_json().") from None

        def rows(name: str, curves: Curves) -> Any:
            run, point = np.indices(curves.runs.shape).reshape(2, -1)
            where = {"strategy": name, "run": run, "cost": curves.cost[point], "score": curves.runs.ravel()}
            effort = {key: getattr(curves, key).ravel() for key in ("spent", "items", "shown", "asked")}
            return pd.DataFrame(where | effort)

        return pd.concat([rows(*each) for each in summary.ranked(self).items()], ignore_index=True)

    def __repr__(self) -> str:
        return f"<Simulation of {', '.join(summary.ranked(self))}. {summary.headline(self)}>"

    def _repr_html_(self) -> str:
        return report.for_notebook(self)

    def _entry(self, name: str) -> dict[str, Any]:
        curves = self[name]
        arrays = ("cost", "mean", "runs", "items", "shown", "asked")
        return {key: getattr(curves, key).tolist() for key in arrays} | {
            "lengths": curves.lengths,
            "final_token_f1": None if curves.final_token_f1 is None else curves.final_token_f1.tolist(),
            "searches": [each._asdict() for each in curves.searches],
            "area": float(curves.areas.mean()),
            "final": float(curves.finals.mean()),
            "area_difference": self.difference(name)._asdict(),
            "final_difference": self.difference(name, of="final")._asdict(),
            "saved": None if curves is self.baseline else self.saved(name),
            "seconds_per_query": curves.seconds_per_query,
        }
