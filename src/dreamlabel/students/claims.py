"""A model's labelling as the separate claims that the metric counts, each with its probability."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from dreamlabel.core.ragged import Ragged
from dreamlabel.core.tasks import Task
from dreamlabel.students.beliefs import Beliefs


class Chances(NamedTuple):
    """Yes-or-no events, each about one label in one item."""

    items: np.ndarray
    labels: np.ndarray
    probabilities: np.ndarray
    is_judged: np.ndarray  # meaningful only when the probabilities come from answers

    def where(self, is_kept: np.ndarray) -> "Chances":
        return Chances._make(each[is_kept] for each in self)


class Claims(NamedTuple):
    hits: Chances  # for each label or entity that the model gives: that it is right
    misses: Chances  # for each label that it does not give in a row: that one starts there


@dataclass(frozen=True, eq=False)
class Labellings:
    """What is kept of a student's beliefs about some items."""

    best: Ragged
    marginals: np.ndarray  # (rows, states)
    chances: np.ndarray  # (items,): of each whole labelling, as the student has it

    @classmethod
    def of(cls, beliefs: Beliefs) -> Self:
        return cls(beliefs.best, beliefs.marginals.values, np.exp(beliefs.log_confidence))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        best = Ragged.from_lengths(
            np.concatenate([part.best.values for part in parts]),
            np.concatenate([part.best.lengths for part in parts]),
        )
        marginals, chances = zip(*((part.marginals, part.chances) for part in parts), strict=True)
        return cls(best, np.concatenate(marginals), np.concatenate(chances))

    def take(self, items: np.ndarray) -> Self:
        return type(self)(self.best.take(items), self.marginals[self.best.rows(items)], self.chances[items])

    def lifted(self, task: Task, lifts: np.ndarray) -> Self:
        """Documents' labels, chosen with each label's log probability raised by its lift."""
        if not lifts.any():
            return self
        states = self._raised(task, lifts).argmax(axis=1)
        chosen = self.marginals[np.arange(len(states)), states]
        return type(self)(
            self.best.like(states), self.marginals, chosen.reshape(len(self.best), -1).prod(axis=1)
        )

    def closeness(self, task: Task, lifts: np.ndarray) -> np.ndarray:
        """For each item's closest call, the odds of the runner-up against what is chosen."""
        raised, states = self._raised(task, lifts), self.lifted(task, lifts).best.values
        is_chosen = states[:, None] == np.arange(raised.shape[1])
        return self.best.like((raised * ~is_chosen).max(axis=1) / raised[is_chosen]).max()

    def _raised(self, task: Task, lifts: np.ndarray) -> np.ndarray:
        if not lifts.any():
            return self.marginals
        factors = np.exp(np.column_stack([0 * lifts, lifts]) if task.has_background else lifts[None])
        return (self.marginals.reshape(-1, *factors.shape) * factors).reshape(self.marginals.shape)

    def claims(self, task: Task) -> Claims:
        return _claims(task, self.best, self.marginals, np.zeros(self.marginals.shape, bool))

    def outcomes(self, task: Task, allowed: np.ndarray) -> Claims:
        """The same events, with probabilities of 0 and 1: whether these states bear them out."""
        return _claims(task, self.best, allowed.astype(float), allowed & (allowed.sum(axis=1) > 1)[:, None])


def _claims(task: Task, best: Ragged, marginals: np.ndarray, is_unknown: np.ndarray) -> Claims:
    """`is_unknown` marks the states that an answer neither gives nor rules out."""
    if task.name == "spans":
        return _entities(task, best, marginals, is_unknown)
    if task.has_background:
        marginals, is_unknown, is_given = (
            each.reshape(len(best), -1) for each in (marginals[:, 1], is_unknown[:, 1], best.values > 0)
        )
        events = _each_label(np.arange(len(best)), marginals, is_unknown)
    else:
        is_given = best.values[:, None] == np.arange(marginals.shape[1])
        events = _each_label(best.owners, marginals, is_unknown)
    return Claims(events.where(is_given.ravel()), events.where(~is_given.ravel()))


def _each_label(items: np.ndarray, probabilities: np.ndarray, is_unknown: np.ndarray) -> Chances:
    rows, labels = np.indices(probabilities.shape, np.int32).reshape(2, -1)
    return Chances(items[rows], labels, probabilities.ravel(), ~is_unknown.ravel())


def _entities(task: Task, best: Ragged, marginals: np.ndarray, is_unknown: np.ndarray) -> Claims:
    """An entity is taken to be as likely as its weakest part: one of its words, or its ending there."""
    states, firsts = best.values, best.offsets[:-1]
    if task.full_name == "spans:io":
        inside = np.minimum(marginals[:, 1:], _before(marginals[:, 1:], firsts))
        begins, label, is_unknown = marginals[:, 1:] - inside, states - 1, is_unknown[:, 1:]
        opens = states != _before(states, firsts)
    else:
        begins, inside, is_unknown = marginals[:, 1::2], marginals[:, 2::2], is_unknown[:, 1::2]
        label, opens = (states - 1) // 2, states % 2 == 1
    words = np.flatnonzero(states)
    starts = np.flatnonzero(opens[words])  # places in `words`
    part = np.where(opens[words], begins[words, label[words]], inside[words, label[words]])
    lasts = words[np.append(starts, len(words))[1:] - 1]
    after, own = (lasts + 1) % len(states), label[lasts]
    goes_on = np.where(np.isin(after, firsts) | is_unknown[after, own], 0, inside[after, own])
    right = np.minimum(np.minimum.reduceat(part, starts), 1 - goes_on)
    missed = begins.copy()
    missed[words[starts], own] -= right
    is_judged = np.minimum.reduceat(~is_unknown[words, label[words]], starts)
    return Claims(
        Chances(best.owners[lasts], own, right, is_judged), _each_label(best.owners, missed, is_unknown)
    )


def _before(rows: np.ndarray, firsts: np.ndarray) -> np.ndarray:
    """Each word's neighbour to the left, with zeros at the start of an item."""
    shifted = np.roll(rows, 1, axis=0)
    shifted[firsts] = 0
    return shifted
