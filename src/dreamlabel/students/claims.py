"""A model's labelling as the separate claims that the metric counts, each with its probability."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from dreamlabel.core.ragged import Ragged
from dreamlabel.core.tasks import Task
from dreamlabel.students.beliefs import Beliefs


class Chances(NamedTuple):
    """Yes-or-no events, each in one item."""

    items: np.ndarray
    probabilities: np.ndarray
    is_judged: np.ndarray  # meaningful only when the probabilities come from answers


class Claims(NamedTuple):
    hits: Chances  # for each label or entity that the model gives: that it is right
    misses: Chances | None  # for each row: that one which it does not give starts there. None for accuracy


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
        return _claims(task, self.best, self.marginals, np.ones(len(self.marginals), bool))

    def outcomes(self, task: Task, allowed: np.ndarray) -> Claims:
        """The same events, with probabilities of 0 and 1: whether these states bear them out."""
        return _claims(task, self.best, allowed.astype(float), allowed.sum(axis=1) == 1)


def _claims(task: Task, best: Ragged, marginals: np.ndarray, is_judged: np.ndarray) -> Claims:
    states, items = best.values, best.owners
    if task.name == "spans":
        return _entities(task, best, marginals, is_judged)
    chosen = marginals[np.arange(len(states)), states]
    if not task.has_background:
        return Claims(Chances(items, chosen, is_judged), None)
    given = states > 0
    return Claims(
        Chances(items[given], chosen[given], is_judged[given]),
        Chances(items[~given], 1 - chosen[~given], is_judged[~given]),
    )


def _entities(task: Task, best: Ragged, marginals: np.ndarray, is_judged: np.ndarray) -> Claims:
    """An entity is taken to be as likely as its weakest part: one of its words, or its ending there."""
    states, firsts = best.values, best.offsets[:-1]
    if task.full_name == "spans:io":
        inside = np.minimum(marginals[:, 1:], _before(marginals[:, 1:], firsts))
        begins, label = marginals[:, 1:] - inside, states - 1
        opens = states != _before(states, firsts)
    else:
        begins, inside, label, opens = (
            marginals[:, 1::2],
            marginals[:, 2::2],
            (states - 1) // 2,
            states % 2 == 1,
        )
    words = np.flatnonzero(states)
    starts = np.flatnonzero(opens[words])  # places in `words`
    part = np.where(opens[words], begins[words, label[words]], inside[words, label[words]])
    lasts = words[np.append(starts, len(words))[1:] - 1]
    following = (lasts + 1) % len(states)
    goes_on = np.where(np.isin(following, firsts) | ~is_judged[following], 0, inside[following, label[lasts]])
    right = np.minimum(np.minimum.reduceat(part, starts), 1 - goes_on)
    other = begins.sum(axis=1)
    other[words[starts]] -= right
    return Claims(
        Chances(best.owners[lasts], right, np.minimum.reduceat(is_judged[words], starts)),
        Chances(best.owners, other, is_judged),
    )


def _before(rows: np.ndarray, firsts: np.ndarray) -> np.ndarray:
    """Each word's neighbour to the left, with zeros at the start of an item."""
    shifted = np.roll(rows, 1, axis=0)
    shifted[firsts] = 0
    return shifted
