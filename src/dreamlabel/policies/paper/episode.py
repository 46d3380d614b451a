"""Active learning as a decision process: an action labels an item, and its reward is the fall in the loss."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from dreamlabel.core.metrics import state_score
from dreamlabel.core.ragged import Ragged
from dreamlabel.numerics.optimise import one_thread
from dreamlabel.policies.world import World
from dreamlabel.strategies.view import View
from dreamlabel.students.base import Student
from dreamlabel.students.beliefs import Beliefs
from dreamlabel.students.heads import Sigmoid
from dreamlabel.students.trials import can_try, tried

_LEAST_PROBABILITY = 1e-9  # a student may rule out a label that it has not seen


class RollOut(NamedTuple):
    candidates: np.ndarray
    losses: np.ndarray
    outcome: Callable[[int], "Situation"]  # where a candidate leads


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

    def roll_out(self, candidates: np.ndarray) -> RollOut:
        """Try each candidate's answer. A linear student tries them all at once, without refits."""
        head, items = self.view.student, np.concatenate([self.view.labelled, candidates])
        if not can_try(head, len(items)):
            outcomes = {item: self.after(item) for item in candidates}
            return RollOut(
                candidates, np.array([outcomes[item].loss for item in candidates]), outcomes.__getitem__
            )
        rows, truth = self.view.vectors.values[items], head.truth(self.world.answers.take(items))
        with one_thread():
            chances = tried(head, rows, truth, len(candidates), self.held_out.values, self.steps)
        right = head.truth(self.truth)
        allowed = np.abs(1 - right - chances) if isinstance(head, Sigmoid) else (chances * right).sum(axis=2)
        return RollOut(candidates, _surprise(allowed).reshape(len(candidates), -1).mean(axis=1), self.after)

    @cached_property
    def loss(self) -> float:
        """The log loss of a held-out document, label or word. Accuracy and F1 would tie on small sets."""
        allowed = (self._beliefs.marginals.values * self.truth.values).sum(axis=1)
        return float(_surprise(allowed).mean())

    @cached_property
    def quality(self) -> float:
        """Held-out accuracy, or F1 by position where state 0 means that nothing is there."""
        judged = ~self.truth.values.all(axis=1)
        return state_score(self.view.task, self.truth.values[judged], self._beliefs.best.values[judged])

    @property
    def _beliefs(self) -> Beliefs:
        return self.view.student.believe(self.held_out)


def _surprise(probabilities: np.ndarray) -> np.ndarray:
    return -np.log(np.maximum(probabilities, _LEAST_PROBABILITY))
