"""Active learning as a decision process: an action labels an item, and its reward is the fall in the loss."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from dreamlabel.core.metrics import state_score
from dreamlabel.core.ragged import Ragged
from dreamlabel.policies.world import World
from dreamlabel.strategies.view import View
from dreamlabel.students.base import Student
from dreamlabel.students.beliefs import Beliefs

_LEAST_PROBABILITY = 1e-9  # a student may rule out a label that it has not seen


@dataclass(frozen=True, eq=False)
class Situation:
    """The answers, the pool and the student at one step, and the items on which the student is judged."""

    world: World
    view: View
    held_out: Ragged
    truth: Ragged
    steps: int  # of the optimiser, for each new answer

    @classmethod
    def first(
        cls,
        world: World,
        student: Student,
        rng: np.random.Generator,
        *,
        taught: np.ndarray,
        held_out: np.ndarray,
        pool: np.ndarray,
        steps: int,
    ) -> Self:
        view = world.learn(replace(world.begin(rng), open=pool, student=student, untrained=student), taught)
        return cls(world, view, view.vectors.take(held_out), world.answers.take(held_out), steps)

    def after(self, item: int) -> Self:
        return replace(self, view=self.world.learn(self.view, np.array([item]), self.steps))

    @cached_property
    def loss(self) -> float:
        """The log loss of a held-out document, label or word. Accuracy and F1 would tie on small sets."""
        allowed = (self._beliefs.marginals.values * self.truth.values).sum(axis=1)
        return float(-np.log(np.maximum(allowed, _LEAST_PROBABILITY)).mean())

    @cached_property
    def quality(self) -> float:
        """Held-out accuracy, or F1 by position where state 0 means that nothing is there."""
        judged = ~self.truth.values.all(axis=1)
        return state_score(self.view.task, self.truth.values[judged], self._beliefs.best.values[judged])

    @property
    def _beliefs(self) -> Beliefs:
        return self.view.student.believe(self.held_out)
