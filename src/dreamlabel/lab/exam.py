"""Scoring one student after another on the same test items."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from dreamlabel.core.edges import Edges
from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Answer, Item, Value
from dreamlabel.core.metrics import TOKEN_F1, Tally, token_f1
from dreamlabel.core.ragged import Ragged
from dreamlabel.core.tasks import Task
from dreamlabel.core.tasks.base import Fact
from dreamlabel.loop.inputs import Encoded

Metric = Callable[[list[Any], list[Any]], float]  # of the true and the predicted values, as users give them


@dataclass(frozen=True)
class Exam:
    """Test items, each with its true answer and a stretch of the passages."""

    task: Task
    labels: list[str]
    metric: str | Metric
    answers: list[Answer]
    passages_of: Ragged  # for each item, indices into `encoded`
    encoded: Encoded
    items: Sequence[Item] = ()  # only a function as the metric needs them

    def token_f1(self, best: Ragged) -> float:
        return token_f1(self._allowed, best.values)

    def measure(self, metric: Metric, best: Ragged, edges: Edges) -> float:
        public, items = self.task.public, self.items
        truths = [public(answer.value, item) for answer, item in zip(self.answers, items, strict=True)]
        score = metric(
            truths, [public(self.prediction(at, best, edges), item) for at, item in enumerate(items)]
        )
        if not isinstance(score, Real) or not np.isfinite(float(score)):
            raise DreamlabelError(f"the metric must return a number, not {shorten(score)}.")
        return float(score)

    @cached_property
    def _allowed(self) -> np.ndarray:
        targets = []
        for passage, item in zip(self.encoded.passages, self.passages_of.owners.tolist(), strict=True):
            said = self.task.within(self.answers[item], passage)
            assert said is not None
            targets.append(self.task.target(said, passage, self.labels))
        return np.concatenate(targets)

    def prediction(self, item: int, best: Ragged, edges: Edges) -> Value:
        """What a student's states say of the judged part of an item."""
        indices = self.passages_of[item].tolist()
        passages = [self.encoded.passages[index] for index in indices]
        values = [
            self.task.refined(best[at], passage, self.labels, edges)
            for at, passage in zip(indices, passages, strict=True)
        ]
        value, ranges = self.task.gather(values, passages), self.answers[item].ranges
        return value if ranges is None else self.task.clip(value, ranges)


class Marker(Tally):
    """A tally that recounts only the items whose prediction changed: after one more answer, few do."""

    def __init__(self, exam: Exam) -> None:
        super().__init__(exam.task)
        self._exam = exam
        self._truths = [exam.task.facts(answer.value) for answer in exam.answers]
        self._claims: list[set[Fact]] = []
        self._states: np.ndarray | None = None
        self._edges = Edges()

    def score(self, best: Ragged, edges: Edges | None = None) -> float:
        """The metric for these states of the exam's passages."""
        exam, edges = self._exam, edges or Edges()
        if callable(exam.metric):
            return exam.measure(exam.metric, best, edges)
        if exam.metric == TOKEN_F1:
            return exam.token_f1(best)
        if self._states is None:
            for item, answer in enumerate(exam.answers):
                self.add(answer.value, prediction := exam.prediction(item, best, edges))
                self._claims.append(self.task.facts(prediction))
        else:
            changed = exam.passages_of.like(best.like(best.values != self._states).max()).max()
            for item in np.flatnonzero(changed | (edges.weights != self._edges.weights)).tolist():
                self._revise(item, self.task.facts(exam.prediction(item, best, edges)))
        self._states, self._edges = best.values, edges
        return self.scores()[exam.metric]

    def _revise(self, item: int, new: set[Fact]) -> None:
        true, old = self._truths[item], self._claims[item]
        self._exact += (new == true) - (old == true)
        for step, facts in (1, new - old), (-1, old - new):
            for fact in facts:
                self._predicted[fact[1]] += step
                self._right[fact[1]] += step * (fact in true)
        self._claims[item] = new
