"""From a student's beliefs to what a model says: the labels, and the chance that they are right."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import logit

from dreamlabel.core.edges import Edges
from dreamlabel.core.items import Passage, Prediction, Span
from dreamlabel.core.ragged import Ragged
from dreamlabel.core.tasks import Task
from dreamlabel.numerics.calibration import Calibration, Prior
from dreamlabel.students.base import label_table
from dreamlabel.students.claims import Labellings

RARE = 0.5  # of an even share. Lifting a commoner class costs more accuracy than it gains
MOST_LIFT = 20.0
# Close calls alone suggest a flat slope, which would carry their share of a label over to all the easy texts.
TIMID = Prior((0.0, 1.5), (2.0, 0.1))
_TINY = 1e-12


class HeldOut(NamedTuple):
    """Answers, each as a model saw it that had not learnt it."""

    labellings: Labellings
    targets: Ragged
    weight: float  # how many answers each stands for

    def mistakes(self, task: Task, lifts: np.ndarray) -> np.ndarray:
        """For each answer, how many of its judged rows the model gets wrong."""
        states = self.labellings.lifted(task, lifts).best.values
        return self.targets.like(1 - self.targets.values[np.arange(len(states)), states]).sum()


@dataclass(frozen=True, eq=False)
class Decision:
    lifts: np.ndarray  # (labels,), added to their log probabilities; zeros for words
    whole: Calibration = field(default_factory=Calibration)  # that a passage has no mistake
    entity: Calibration = field(default_factory=Calibration)
    edges: Edges = field(default_factory=Edges)

    @classmethod
    def fit(cls, task: Task, lifts: np.ndarray, held: HeldOut, edges: Edges) -> Self:
        said, allowed = held.labellings.lifted(task, lifts), held.targets.values
        is_whole = ~held.targets.like(allowed.sum(axis=1) > 1).max()
        is_right = held.mistakes(task, lifts) == 0
        whole = Calibration.fit(said.chances[is_whole], is_right[is_whole])
        if task.name != "spans":
            return cls(lifts, whole)
        claimed, found = said.claims(task).hits, said.outcomes(task, allowed).hits
        judged = found.is_judged
        entity = Calibration.fit(claimed.probabilities[judged], found.probabilities[judged])
        return cls(lifts, whole, entity, edges)

    def confidences(self, task: Task, said: Labellings) -> tuple[np.ndarray, list[np.ndarray]]:
        """Of each passage, and of its entities. A passage is right only if each of those is."""
        whole = self.whole(said.chances)
        if task.name != "spans":
            return whole, [np.empty(0)] * len(whole)
        hits = said.claims(task).hits
        np.minimum.at(whole, hits.items, own := self.entity(hits.probabilities))
        return whole, np.split(own, np.searchsorted(hits.items, np.arange(1, len(whole))))

    def predictions(
        self, task: Task, labellings: Labellings, passages: Sequence[Passage], labels: Sequence[str]
    ) -> Iterator[Prediction]:
        said = labellings.lifted(task, self.lifts)
        whole, of_spans = self.confidences(task, said)
        for at, passage in enumerate(passages):
            value = task.value(said.best[at], passage, labels)
            found = Prediction(value, float(whole[at]), tuple(of_spans[at].tolist()))
            yield self._refined(found, passage, labels) if self.edges else found

    def _refined(self, found: Prediction, passage: Passage, labels: Sequence[str]) -> Prediction:
        """An entity is right if its words are, and then its edges."""
        spans: Any = found.value
        marks = self.edges.marks(passage.text, passage.words, spans, labels)
        return Prediction(
            [Span(mark.start, mark.end, mark.label) for mark in marks],
            found.confidence * prod(mark.chance for mark in marks),
            tuple(found.span_confidences[mark.source] * mark.chance for mark in marks),
        )


def label_uses(task: Task, targets: Ragged) -> np.ndarray:
    """How many of these documents have each label."""
    rows = label_table(targets)[0] if task.has_background else targets.values
    return np.asarray(rows.sum(axis=0))


def may_need_lifts(task: Task, labellings: Labellings) -> bool:
    """Whether some label is predicted so seldom that it might be lifted."""
    best = labellings.best.values
    if task.has_background:
        return bool((best.reshape(len(labellings.best), -1).mean(axis=0) < 0.5).any())
    labels = labellings.marginals.shape[1]
    return bool((np.bincount(best, minlength=labels) < RARE * len(best) / labels).any())


def find_lifts(
    task: Task, held: HeldOut, uses: np.ndarray, unanswered: Labellings | None, weight: float = 1
) -> np.ndarray:
    """The least lifts with which each rare label is predicted as often as it occurs in the pool.

    The pool is the answers, with each label's `uses`, and the `unanswered` documents, each counted `weight`
    times, whose labels are expected from calibrated probabilities. So it does not matter that the
    answers were chosen. With equal counts precision equals recall, which is near the best F1.
    """
    count = len(held.targets)
    pool = Labellings.joined([held.labellings, *([unanswered] if unanswered else [])])
    weights = np.where(np.arange(len(pool.best)) < count, held.weight, weight)
    if task.has_background:
        chances, (truth, is_known) = (
            pool.marginals[:, 1].reshape(len(pool.best), -1),
            label_table(held.targets),
        )
        margins, commonest = logit(chances.clip(_TINY, 1 - _TINY)), 0.5
    else:
        chances, truth, is_known = pool.marginals, held.targets.values, np.ones_like(held.targets.values)
        margins, commonest = _leads(np.log(chances + _TINY)), RARE / chances.shape[1]
    lifts = np.zeros(chances.shape[1])
    for label in np.flatnonzero(uses).tolist():
        known, is_open = (
            is_known[:, label],
            np.append(~is_known[:, label], np.ones(len(chances) - count, bool)),
        )
        calibration = Calibration.fit(chances[:count, label][known], truth[known, label], TIMID)
        if (
            total := uses[label] + weights[is_open] @ calibration(chances[is_open, label])
        ) < commonest * weights.sum():
            order = np.argsort(-margins[:, label])
            places = np.cumsum(weights[order]) - weights[order] / 2
            lifts[label] = -np.interp(total, places, margins[order, label])
    return lifts.clip(0, MOST_LIFT)


def _leads(scores: np.ndarray) -> np.ndarray:
    """Each score less the best of the others in its row."""
    second, first = np.partition(scores, -2, axis=1)[:, -2:].T[:, :, None]
    return np.asarray(scores - np.where(scores == first, second, first))
