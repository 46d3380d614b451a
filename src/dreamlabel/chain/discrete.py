"""Emission of symbols, kept as smoothed counts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import iadd
from typing import Self

import numpy as np
from scipy.sparse import csc_array

from dreamlabel.chain.probability import DEFAULT_ALPHA, log


@dataclass(frozen=True, eq=False)
class Discrete:
    """B[i, o] = (n_io + alpha) / (n_i + alpha V), for each column of symbols; columns are independent.

    Observations are integers, (rows, columns) or (rows,). A column of V symbols has the ids 0 to V - 1.
    The last is the unknown symbol, and stands for every id outside that range too, such as -1.
    """

    counts: np.ndarray  # (sum of V, M): the columns' tables, one below the other
    symbols: tuple[int, ...]  # V for each column
    alpha: float = DEFAULT_ALPHA

    @classmethod
    def blank(cls, size: int, symbols: Sequence[int], alpha: float = DEFAULT_ALPHA) -> Self:
        """Emissions of `size` states that have seen nothing."""
        return cls(np.zeros((sum(symbols), size)), tuple(symbols), alpha)

    def fit(self, observations: np.ndarray, shares: np.ndarray) -> Self:
        """Counted from these rows alone, each shared out among the states by `shares` (rows, M)."""
        places = self._places(observations)
        one_hot = csc_array(
            (np.ones(places.size), places.ravel(), np.arange(len(places) + 1) * len(self.symbols)),
            shape=(len(self.counts), len(places)),
        )
        return replace(self, counts=one_hot @ shares)

    def log_scores(self, observations: np.ndarray) -> np.ndarray:
        """log P(row | state), (rows, M)."""
        table = log(np.hstack(self.tables()).T.copy())
        return reduce(iadd, (table.take(column, axis=0) for column in self._places(observations).T))

    def tables(self) -> list[np.ndarray]:
        """B for each column, (M, V)."""
        seen = self.counts[: self.symbols[0]].sum(axis=0)  # every column's table sums to this
        alpha = np.where(seen > 0, self.alpha, 1.0)  # unsmoothed too, a state never seen is uniform
        parts = np.split(self.counts + alpha, self._firsts[1:])
        return [(part / (seen + len(part) * alpha)).T for part in parts]

    def log_prior(self) -> float:
        """The term that smoothing adds to the likelihood: alpha times the log of each probability."""
        return self.alpha * sum(np.log(table).sum() for table in self.tables()) if self.alpha else 0.0

    def sample(self, states: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """One row for each state, (rows, columns)."""
        observations = np.empty((len(states), len(self.symbols)), dtype=np.int64)
        for column, table in enumerate(self.tables()):
            for state in np.unique(states):
                rows = np.flatnonzero(states == state)
                observations[rows, column] = rng.choice(table.shape[1], size=len(rows), p=table[state])
        return observations

    @cached_property
    def _firsts(self) -> np.ndarray:
        return np.cumsum([0, *self.symbols[:-1]])

    def _places(self, observations: np.ndarray) -> np.ndarray:
        """Where each observation is in `counts`, (rows, columns)."""
        ids = observations.reshape(len(observations), len(self.symbols)).astype(np.int64, casting="safe")
        unknown = np.array(self.symbols) - 1
        return self._firsts + np.where((ids < 0) | (ids > unknown), unknown, ids)
