"""What a student thinks of some items. Each quantity is worked out when it is first wanted."""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import entr, softmax

from dreamlabel.core.ragged import Ragged

if TYPE_CHECKING:
    from dreamlabel.chain.lattice import Lattice

_LEAST = 1e-9  # a probability; some classifiers give none at all


class Beliefs(ABC):
    """A distribution over the labellings of each item. A classifier is a chain of length one."""

    @cached_property
    @abstractmethod
    def marginals(self) -> Ragged:
        """(positions, states) for each item."""

    @cached_property
    @abstractmethod
    def best(self) -> Ragged:
        """(positions,) for each item: the states of its likeliest labelling."""

    @cached_property
    @abstractmethod
    def log_confidence(self) -> np.ndarray:
        """(items,): the log probability of the likeliest labelling."""

    @cached_property
    @abstractmethod
    def entropy(self) -> np.ndarray:
        """(items,): the entropy over whole labellings."""

    @cached_property
    @abstractmethod
    def doubts(self) -> np.ndarray:
        """From 0 to 1 for each row of the vectors: each document, or each word."""

    @abstractmethod
    def top(self, count: int) -> np.ndarray:
        """(items, count): probabilities of the likeliest labellings, best first, padded with zeros."""

    @cached_property
    def position_entropies(self) -> Ragged:
        return self.marginals.like(entr(self.marginals.values).sum(axis=1))

    def shifted(self, shifts: np.ndarray | None) -> "Beliefs":
        """With these (positions, states) added to the log scores."""
        return self if shifts is None else self._shifted(shifts)

    def surprise(self, allowed: np.ndarray) -> tuple[float, np.ndarray]:
        """Minus the log probability of keeping to the allowed states, and its gradient at the shifts."""
        chances = self.marginals.values
        within = (chances * allowed).sum(axis=1, keepdims=True)
        return float(-np.log(within).sum()), chances - chances * allowed / within

    @abstractmethod
    def _shifted(self, shifts: np.ndarray) -> "Beliefs": ...

    def _shifted_rows(self, shifts: np.ndarray) -> np.ndarray:
        return np.asarray(softmax(np.log(self.marginals.values.clip(_LEAST)) + shifts, axis=1))


class ClassBeliefs(Beliefs):
    def __init__(self, probabilities: np.ndarray) -> None:
        self.probabilities = probabilities  # (items, classes)

    @cached_property
    def marginals(self) -> Ragged:
        return Ragged.from_rows(self.probabilities)

    @cached_property
    def best(self) -> Ragged:
        return Ragged.from_rows(self.probabilities.argmax(axis=1))

    @cached_property
    def log_confidence(self) -> np.ndarray:
        return np.log(self.probabilities.max(axis=1))

    @cached_property
    def entropy(self) -> np.ndarray:
        return self.position_entropies.values

    @cached_property
    def doubts(self) -> np.ndarray:
        first, second = self.top(2).T
        return 1 - (first - second)

    def top(self, count: int) -> np.ndarray:
        if count <= 2:  # far quicker than a sort of each row
            first, second = best = np.zeros((2, len(self.probabilities)), self.probabilities.dtype)
            for column in self.probabilities.T:
                np.maximum(second, np.minimum(first, column), out=second)
                np.maximum(first, column, out=first)
            return best[:count].T
        ranked = np.sort(self.probabilities, axis=1)[:, : -count - 1 : -1]
        return np.pad(ranked, [(0, 0), (0, count - ranked.shape[1])])

    def _shifted(self, shifts: np.ndarray) -> Beliefs:
        return ClassBeliefs(self._shifted_rows(shifts))


class LabelBeliefs(Beliefs):
    """Independent labels. Uncertainty is that of the yes-or-no questions, averaged over the labels."""

    def __init__(self, present: np.ndarray) -> None:
        self.present = present  # (items, labels)
        self._binary = ClassBeliefs(np.stack([1 - present, present], axis=2).reshape(-1, 2))

    def _by_item(self, values: np.ndarray) -> Ragged:
        items, labels = self.present.shape
        return Ragged(values, np.arange(items + 1) * labels)

    @cached_property
    def marginals(self) -> Ragged:
        return self._by_item(self._binary.probabilities)

    @cached_property
    def best(self) -> Ragged:
        return self._by_item(self._binary.best.values)

    @cached_property
    def log_confidence(self) -> np.ndarray:
        return self._by_item(self._binary.log_confidence).sum()

    @cached_property
    def entropy(self) -> np.ndarray:
        return self.position_entropies.mean()

    @cached_property
    def doubts(self) -> np.ndarray:
        return self._by_item(self._binary.doubts).mean()

    def top(self, count: int) -> np.ndarray:
        return self._by_item(self._binary.top(count)).mean()

    def _shifted(self, shifts: np.ndarray) -> Beliefs:
        return LabelBeliefs(self._shifted_rows(shifts)[:, 1].reshape(self.present.shape).clip(max=1 - _LEAST))


class ChainBeliefs(Beliefs):
    def __init__(self, lattice: "Lattice") -> None:
        self.lattice = lattice

    @cached_property
    def _posterior(self) -> tuple[np.ndarray, np.ndarray]:
        return self.lattice.marginals()

    @cached_property
    def _viterbi(self) -> tuple[np.ndarray, np.ndarray]:
        return self.lattice.viterbi()

    @property
    def log_partition(self) -> np.ndarray:
        return self._posterior[0]

    @cached_property
    def marginals(self) -> Ragged:
        return Ragged(self._posterior[1], self.lattice.offsets)

    @cached_property
    def best(self) -> Ragged:
        return Ragged(self._viterbi[0], self.lattice.offsets)

    @cached_property
    def log_confidence(self) -> np.ndarray:
        return np.minimum(self._viterbi[1] - self.log_partition, 0)

    @cached_property
    def entropy(self) -> np.ndarray:
        return self.lattice.entropy()

    @cached_property
    def doubts(self) -> np.ndarray:
        states = self.best.values
        return np.maximum(1 - self.marginals.values[np.arange(len(states)), states], 0)

    def top(self, count: int) -> np.ndarray:
        return np.exp(self.lattice.n_best(count)[1] - self.log_partition[:, None])

    def surprise(self, allowed: np.ndarray) -> tuple[float, np.ndarray]:
        # Not forbidden outright, since a model may give an answer no path.
        log_z, within = self._shifted(np.where(allowed, 0, 3 * np.log(_LEAST))).lattice.marginals()
        return float((self.log_partition - log_z).sum()), self.marginals.values - within

    def _shifted(self, shifts: np.ndarray) -> "ChainBeliefs":
        return ChainBeliefs(replace(self.lattice, emissions=self.lattice.emissions + shifts))
