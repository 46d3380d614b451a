"""A Markov chain over visible states, kept as smoothed counts."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import xlogy

from dreamlabel.chain.lattice import Lattice
from dreamlabel.chain.probability import DEFAULT_ALPHA, later_rows, log, smooth

UNKNOWN = -1

# Which states may come first (M,), and which may follow which (M, M).
Legal = tuple[np.ndarray, np.ndarray]


def all_legal(size: int) -> Legal:
    return np.ones(size, dtype=bool), np.ones((size, size), dtype=bool)


@dataclass(frozen=True, eq=False)
class MarkovChain:
    """P(y) = start[y_1] prod transitions[y_{t-1}, y_t]. What is not legal has probability zero."""

    first_counts: np.ndarray  # (M,)
    step_counts: np.ndarray  # (M, M)
    legal: Legal
    alpha: float = DEFAULT_ALPHA

    @classmethod
    def blank(cls, size: int, legal: Legal | None = None, alpha: float = DEFAULT_ALPHA) -> Self:
        """A chain of `size` states that has seen nothing."""
        return cls(np.zeros(size), np.zeros((size, size)), legal or all_legal(size), alpha)

    @cached_property
    def start(self) -> np.ndarray:
        return smooth(self.first_counts, self.alpha, self.legal[0])

    @cached_property
    def transitions(self) -> np.ndarray:
        return smooth(self.step_counts, self.alpha, self.legal[1])

    def counted(self, first_counts: np.ndarray, step_counts: np.ndarray) -> Self:
        """A copy with these counts, which may be fractional."""
        return replace(self, first_counts=first_counts.astype(float), step_counts=step_counts)

    def fit(self, states: np.ndarray, offsets: np.ndarray) -> Self:
        """A chain counted from these sequences alone. Steps to or from `UNKNOWN` are left out."""
        size = len(self.first_counts)
        firsts, rows = states[offsets[:-1]], later_rows(offsets)
        rows = rows[(states[rows - 1] != UNKNOWN) & (states[rows] != UNKNOWN)]
        step_counts = np.zeros((size, size))
        np.add.at(step_counts, (states[rows - 1], states[rows]), 1)
        return self.counted(np.bincount(firsts[firsts != UNKNOWN], minlength=size), step_counts)

    def lattice(self, emissions: np.ndarray, offsets: np.ndarray) -> Lattice:
        """This chain under log scores (rows, M)."""
        return Lattice(emissions, offsets, log(self.start), log(self.transitions))

    def log_prior(self) -> float:
        """The term that smoothing adds to the likelihood: alpha times the log of each free probability."""
        free = np.concatenate([self.start[self.legal[0]], self.transitions[self.legal[1]]])
        return float(xlogy(self.alpha, free).sum())

    def sample(self, length: int, rng: np.random.Generator) -> np.ndarray:
        states = np.empty(length, dtype=np.int64)
        for t in range(length):
            states[t] = rng.choice(len(self.start), p=self.transitions[states[t - 1]] if t else self.start)
        return states
