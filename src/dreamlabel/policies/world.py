"""A pool whose every answer is known, in which learning can be replayed at no cost."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dreamlabel.core.ragged import Ragged
from dreamlabel.strategies.view import View


@dataclass(frozen=True, eq=False)
class World:
    """In pretraining its answers are a source task's true ones; in a dream the student made them up."""

    start: View  # nothing is answered yet
    answers: Ragged  # (positions, states) of bool for each item

    @classmethod
    def of(cls, view: View, items: np.ndarray, answers: Ragged) -> Self:
        """These items of the view's pool, with `answers` in the same order, and an untrained student."""
        nothing = np.empty(0, int)
        start = View(
            view.task,
            [view.passages[item] for item in items],
            view.vectors.take(items),
            open=np.arange(len(items)),
            labelled=nothing,
            targets=answers.take(nothing),
            student=view.untrained,
            untrained=view.untrained,
            rng=view.rng,
            costs=None if view.costs is None else view.costs[items],
            is_advised=view.is_advised,
        )
        return cls(start, answers)

    @classmethod
    def imagined(cls, view: View, items: np.ndarray) -> Self:
        """These items, answered with the student's likeliest labelling."""
        best = view.student.believe(view.vectors.take(items)).best
        return cls.of(view, items, as_targets(best, view))

    def __len__(self) -> int:
        return len(self.answers)

    def part(self, items: np.ndarray) -> Self:
        return self.of(self.start, items, self.answers.take(items))

    def begin(self, rng: np.random.Generator) -> View:
        return replace(self.start, rng=rng)

    def learn(self, view: View, batch: np.ndarray, steps: int | None = None) -> View:
        """The view after `batch` is answered and its student refitted, from its present weights."""
        labelled = np.concatenate([view.labelled, batch])
        targets = self.answers.take(labelled)
        student = view.student.fit(view.vectors.take(labelled), targets, steps=steps)
        is_left = ~np.isin(view.open, batch)
        return replace(view, open=view.open[is_left], labelled=labelled, targets=targets, student=student)


def as_targets(states: Ragged, view: View) -> Ragged:
    """The answers that allow exactly these states."""
    return states.like(states.values[:, None] == np.arange(view.targets.values.shape[1]))
