"""Emission of real vectors: a diagonal Gaussian for each state, kept as sums."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

VARIANCE_FLOOR = 1e-3
_BLOCK_ROWS = 256


@dataclass(frozen=True, eq=False)
class Gaussian:
    """Observations are (rows, D), of any float type.

    Each state also counts `alpha` imaginary rows with the mean and variance of all rows seen. Without
    them a state seen once has the floor for its variance, and never claims a second row. A state that
    has seen nothing takes that overall mean and variance, whatever `alpha` is.
    """

    counts: np.ndarray  # (M,)
    sums: np.ndarray  # (M, D) of row - origin
    squares: np.ndarray  # (M, D) of (row - origin)^2
    origin: np.ndarray  # (D,) the first row seen; measuring from it keeps large values from cancelling
    alpha: float = 1.0
    floor: float = VARIANCE_FLOOR

    @classmethod
    def blank(cls, size: int, dimensions: int, alpha: float = 1.0, floor: float = VARIANCE_FLOOR) -> Self:
        """Emissions of `size` states that have seen nothing: standard normal."""
        shape = (size, dimensions)
        return cls(np.zeros(size), np.zeros(shape), np.zeros(shape), np.zeros(dimensions), alpha, floor)

    @property
    def means(self) -> np.ndarray:
        return self.origin + self._moments[0]

    @property
    def variances(self) -> np.ndarray:
        return self._moments[1]

    def fit(self, observations: np.ndarray, shares: np.ndarray) -> Self:
        """Counted from these rows alone, each shared out among the states by `shares` (rows, M)."""
        origin = observations[0].astype(float) if len(observations) else np.zeros_like(self.origin)
        sums, squares = np.zeros((2, *self.sums.shape))
        for rows, block in self._blocks(observations, origin):
            sums += shares[rows].T @ block
            squares += shares[rows].T @ np.square(block, out=block)
        return replace(self, counts=shares.sum(axis=0), sums=sums, squares=squares, origin=origin)

    def log_scores(self, observations: np.ndarray) -> np.ndarray:
        """log density(row | state), (rows, M)."""
        constant, linear, quadratic = self._polynomial
        scores = np.empty((len(observations), len(self.counts)))
        for rows, block in self._blocks(observations, self.origin):
            scores[rows] = constant + block @ linear
            scores[rows] += np.square(block, out=block) @ quadratic
        return scores

    def log_prior(self) -> float:
        """The term that smoothing adds to the likelihood: the log density of the imaginary rows."""
        constant, linear, quadratic = self._polynomial
        mean, square = self._overall
        return float(self.alpha * (constant + mean @ linear + square @ quadratic).sum())

    def sample(self, states: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """One row for each state, (rows, D)."""
        return rng.normal(self.means[states], np.sqrt(self.variances[states]))

    @cached_property
    def _overall(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the mean square of all rows seen, from the origin."""
        if not (total := self.counts.sum()):
            return np.zeros_like(self.origin), np.ones_like(self.origin)
        return self.sums.sum(axis=0) / total, self.squares.sum(axis=0) / total

    @cached_property
    def _moments(self) -> tuple[np.ndarray, np.ndarray]:
        """Each state's mean, from the origin, and its variance."""
        mean, square = self._overall
        imaginary = np.where(self.counts > 0, self.alpha, 1.0)[:, None]
        rows = self.counts[:, None] + imaginary
        means = (self.sums + imaginary * mean) / rows
        return means, np.maximum((self.squares + imaginary * square) / rows - means**2, self.floor)

    @cached_property
    def _polynomial(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """log density = constant + x @ linear + x^2 @ quadratic, so scoring is two matrix products."""
        means, variances = self._moments
        constant = -0.5 * (np.log(2 * np.pi * variances) + means**2 / variances).sum(axis=1)
        return constant, (means / variances).T, (-0.5 / variances).T

    @staticmethod
    def _blocks(observations: np.ndarray, origin: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """Rows minus the origin. The polynomial cancels, so float64; in blocks, so they stay in cache."""
        if observations.shape[1:] != origin.shape:
            raise ValueError(f"observations must have the shape (rows, {len(origin)})")
        for low in range(0, len(observations), _BLOCK_ROWS):
            rows = slice(low, low + _BLOCK_ROWS)
            block = observations[rows].astype(np.float64)
            block -= origin
            yield rows, block
