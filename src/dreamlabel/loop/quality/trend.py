"""How the model has come along, and what more answers would add.

A few random answers cannot tell two close models apart. But the models can differ in score only where they
disagree, and that can be counted on thousands of open passages.
"""

from collections.abc import Generator, Mapping
from dataclasses import astuple, dataclass
from functools import cached_property
from math import hypot, log2, sqrt
from typing import NamedTuple

import numpy as np

from dreamlabel.core.ragged import Ragged
from dreamlabel.loop.quality.assessment import STABILITY_WINDOW, Forecast, Point, Score
from dreamlabel.loop.quality.evidence import Evidence
from dreamlabel.loop.quality.scores import around, headline
from dreamlabel.loop.quality.snapshot import Snapshot
from dreamlabel.students.claims import Labellings

FIRST_POINT = 10  # answers
POINTS = 1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4  # of the answers so far
Z = 1.645
# As shares of the predictions that changed, for a model with no errors left.
PAST_GAIN, PAST_SPREAD = 0.55, 0.25
NEXT_GAIN, NEXT_BELOW, NEXT_ABOVE = 0.4, 0.25, 0.35  # for the next doubling, from the last
LEAST_CHANGE = 0.02
AHEAD = 100  # answers
# Past these numbers of answers, the forecast was not seen to beat "no change".
FORECAST_FROM, FORECAST_UNTIL = 50, {"classify": 400, "multilabel": 250, "spans": 200, "tags": 200}


class Stage(NamedTuple):
    """A student of only the first answers."""

    on_later: Labellings | None  # None if there are no later answers
    on_sample: Labellings


def replay(shot: Snapshot) -> Generator[None, None, dict[int, Stage]]:
    """The stages by their number of answers, up to all of them. It yields after each fit."""
    sizes = {round(share * len(shot)) for share in POINTS} | {len(shot) - STABILITY_WINDOW}
    student, sample, stages = shot.cross_fit.untrained, shot.sample.vectors, {}
    for size in sorted(size for size in sizes if size >= FIRST_POINT):
        student = student.fit(shot.vectors_at(np.arange(size)), shot.cross_fit.lessons(shot.order[:size]))
        later = shot.vectors_at(np.arange(size, len(shot)))
        stages[size] = Stage(shot.decided(student, later), shot.decided(student, sample))
        yield
    return stages | {len(shot): Stage(None, shot.on_sample)}


@dataclass(frozen=True)
class Trend:
    shot: Snapshot
    stages: Mapping[int, Stage]

    def stability(self) -> float | None:
        """Agreement beyond chance, so that a model which ignores a rare label does not look settled."""
        if len(self.shot) < 2 * STABILITY_WINDOW:
            return None
        return self._beyond_chance(1 - self._changed_since(len(self.shot) - STABILITY_WINDOW, by_label=False))

    def curve(self, now: Score) -> list[Point]:
        return [self._point(size, now) for size in self.stages]

    def forecast(self, now: Score) -> Forecast | None:
        if not FORECAST_FROM <= (answers := len(self.shot)) < FORECAST_UNTIL[self.shot.task.name]:
            return None
        changed, doublings = self._changed_since(round(answers / 2)), log2(1 + AHEAD / answers)
        gain = NEXT_GAIN * self._beyond_chance(now.estimate) * changed * doublings
        spread = (changed + LEAST_CHANGE) * sqrt(doublings)
        figures = gain, gain - NEXT_BELOW * spread, gain + NEXT_ABOVE * spread
        return Forecast(AHEAD, *(min(figure, 1 - now.low) for figure in figures))

    def _point(self, size: int, now: Score) -> Point:
        """The gain since then, from the changed predictions and the later answers, by their precision."""
        on_later, on_sample = self.stages[size]
        if on_later is None:
            return Point(size, now.estimate, now.low, now.high)
        changed = self._changed_since(size)
        evidence = Evidence(self.shot, np.arange(size, len(self.shot)), on_later, on_sample)
        then = headline(evidence.of_project(), self.shot.seed)
        usual = PAST_GAIN * self._beyond_chance(now.estimate) * changed
        seen = float(np.clip(self._on_the_pool - then.estimate, -changed, changed))
        spread = PAST_SPREAD * changed
        trust = spread**2 / (spread**2 + ((then.high - then.low) / (2 * Z)) ** 2)
        gain = usual + trust * (seen - usual)
        below, above = hypot(now.estimate - now.low, Z * spread), hypot(now.high - now.estimate, Z * spread)
        return Point(size, *astuple(around(now.estimate - gain, below, above)))

    @cached_property
    def _on_the_pool(self) -> float:
        """Today's score as the earlier ones are measured: on texts whose guesses may have been learnt."""
        return headline(Evidence.of(self.shot).of_project(), self.shot.seed).estimate

    @property
    def _latest(self) -> Labellings:
        return self.stages[len(self.shot)].on_sample

    def _changed_since(self, size: int, *, by_label: bool = True) -> float:
        """One minus the earlier model's macro F1, or F1, if the latest one's predictions were the truth."""
        allowed = self._latest.best.values[:, None] == np.arange(self._latest.marginals.shape[1])
        hits, misses = self.stages[size].on_sample.outcomes(self.shot.task, allowed)
        right, claimed, missed = (
            np.bincount(each.labels * by_label, weights, len(self.shot.labels))
            for each, weights in ((hits, hits.probabilities), (hits, None), (misses, misses.probabilities))
        )
        mass = claimed + right + missed
        return float(1 - (2 * right[mass > 0] / mass[mass > 0]).mean()) if mass.any() else 1.0

    def _beyond_chance(self, score: float) -> float:
        """0 for what the latest predictions would score if shuffled, and 1 for a perfect score."""
        shares = self._shares(self._latest.best)
        chance = shares @ shares / shares.sum() if shares.any() else 0
        return float(max(0, score - chance) / (1 - chance)) if chance < 1 else 0.0

    def _shares(self, best: Ragged) -> np.ndarray:
        """How often each label is given. An entity is all but never right by chance."""
        if self.shot.task.name == "multilabel":
            return np.asarray(best.values.reshape(len(best), -1).mean(axis=0))
        return np.zeros(1) if self.shot.task.has_background else np.bincount(best.values) / len(best.values)
