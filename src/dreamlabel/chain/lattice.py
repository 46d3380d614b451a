"""One lattice for every chain model: a ragged batch of sequences, each a distribution over paths.

A path y has the log weight start[y_1] + sum_t emissions[t, y_t] + sum_{t>1} transitions[y_{t-1}, y_t],
and the probability weight / Z. Models differ only in how they fill these scores.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from dreamlabel.chain import decoding, lockstep, logspace, scaled
from dreamlabel.chain.kernel import Batch


class NoPathError(ValueError):
    """Every path through an item is forbidden."""


class Expectations(NamedTuple):
    log_z: np.ndarray  # (items,)
    marginals: np.ndarray  # (rows, M)
    transitions: np.ndarray  # pair marginals, summed; shaped as the lattice's


class _Rescaled(NamedTuple):
    batch: Batch  # start and transitions are exp(score - the largest score)
    factors: np.ndarray  # those transitions
    shifts: np.ndarray  # (items,) what those subtractions take from log Z


@dataclass(frozen=True, eq=False)
class Lattice:
    """Log scores, where -inf forbids. Whatever needs a distribution raises `NoPathError` without one."""

    emissions: np.ndarray  # (rows, M)
    offsets: np.ndarray  # (items + 1,) first row of each item, then the number of rows
    start: np.ndarray  # (M,)
    transitions: np.ndarray  # (M, M), or (G, M, M) together with `steps`
    steps: np.ndarray | None = None  # (rows,) which of the G matrices leads into each row

    def __post_init__(self) -> None:
        for name in ("emissions", "start", "transitions"):
            scores = _for_kernels(getattr(self, name), np.float64)
            if not scores.max(initial=0.0) < np.inf:
                raise ValueError(f"the scores in {name} must be finite or -inf")
            object.__setattr__(self, name, scores)
        for name in ("offsets",) if self.steps is None else ("offsets", "steps"):
            object.__setattr__(self, name, _for_kernels(getattr(self, name), np.int64))
        self._check_shapes()

    def _check_shapes(self) -> None:
        """The kernels check no index, so a wrong shape would read foreign memory."""
        rows, size = self.emissions.shape
        square = (size, size) if self.steps is None else (len(self.transitions), size, size)
        if self.start.shape != (size,) or self.transitions.shape != square:
            raise ValueError(f"start must have the shape {(size,)} and transitions {square}")
        offsets, steps = self.offsets, self.steps
        if not len(offsets) or offsets[0] != 0 or offsets[-1] != rows or (self._lengths <= 0).any():
            raise ValueError(f"offsets must rise strictly from 0 to {rows}")
        if steps is not None and (steps.shape != (rows,) or ((steps < 0) | (steps >= square[0])).any()):
            raise ValueError(f"steps must name one of the {square[0]} matrices for each of the {rows} rows")

    def constrain(self, allowed: np.ndarray) -> "Lattice":
        """Keep only the paths that stay within `allowed` (rows, M)."""
        return replace(self, emissions=np.where(allowed, self.emissions, -np.inf))

    def log_partition(self) -> np.ndarray:
        """log Z, (items,)."""
        log_z = np.full(self._items, np.nan)
        if fast := self._rescaled():
            scaled.forward(fast.batch, self._scratch(2), log_z)
            log_z += fast.shifts
        if len(redo := np.flatnonzero(np.isnan(log_z))):
            self._log_forward(redo, log_z, np.empty_like(self.emissions))
        return log_z

    def marginals(self) -> tuple[np.ndarray, np.ndarray]:
        """log Z (items,) and P(y_t = m) (rows, M)."""
        return self._forward_backward(np.empty((0, 0, 0)))

    def expectations(self) -> Expectations:
        """What training needs."""
        pairs = np.zeros_like(self._matrices)
        log_z, marginals = self._forward_backward(pairs)
        return Expectations(log_z, marginals, pairs.reshape(self.transitions.shape))

    def viterbi(self) -> tuple[np.ndarray, np.ndarray]:
        """The best path's states (rows,) and its log weight (items,)."""
        paths, scores = self.n_best(1)
        return paths[0], scores[:, 0]

    def n_best(self, n: int) -> tuple[np.ndarray, np.ndarray]:
        """Paths (n, rows) and their log weights (items, n), best first.

        Where an item has fewer than n paths, the rest score -inf and repeat the best path's states.
        """
        if n < 1:
            raise ValueError("n must be at least 1")
        paths = np.zeros((n, len(self.emissions)), dtype=np.int64)
        scores = np.full((self._items, n), -np.inf)
        decoding.n_best(self._batch, self._scratch(1)[0], paths, scores)
        _require_paths(scores[:, 0])
        return paths, scores

    def entropy(self) -> np.ndarray:
        """The exact entropy of each item's distribution over paths, (items,)."""
        entropy = np.full(self._items, np.nan)
        if fast := self._rescaled():
            scaled.entropy(fast.batch, self._scratch(2), entr(fast.factors), entropy)
        if len(redo := np.flatnonzero(np.isnan(entropy))):
            logspace.entropy(self._batch, redo, self._alpha(redo), entropy)
        return entropy

    def sample(self, n: int, rng: np.random.Generator) -> np.ndarray:
        """Independent draws from each item's distribution, (n, rows)."""
        uniforms = rng.random((n, len(self.emissions)))
        paths = np.empty(uniforms.shape, dtype=np.int64)
        logspace.sample(self._batch, self._alpha(np.arange(self._items)), uniforms, paths)
        return paths

    def path_scores(self, paths: np.ndarray) -> np.ndarray:
        """The log weights (items, n) of `paths` (n, rows); -inf for a forbidden one."""
        firsts = self.offsets[:-1]
        arrivals = self._matrices[self._steps, np.roll(paths, 1, axis=1), paths]
        arrivals[:, firsts] = self.start[paths[:, firsts]]
        emitted = self.emissions[np.arange(len(self.emissions)), paths]
        return np.add.reduceat(arrivals + emitted, firsts, axis=1).T

    @property
    def _items(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def _lengths(self) -> np.ndarray:
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def _matrices(self) -> np.ndarray:
        return self.transitions[None] if self.steps is None else self.transitions

    @cached_property
    def _steps(self) -> np.ndarray:
        return np.zeros(len(self.emissions), dtype=np.int64) if self.steps is None else self.steps

    @property
    def _batch(self) -> Batch:
        return self.emissions, self.offsets, self.start, self._matrices, self._steps

    def _scratch(self, count: int) -> np.ndarray:
        return np.empty((count, self._lengths.max(initial=0), len(self.start)))

    def _rescaled(self) -> _Rescaled | None:
        """None if the scores lie too far apart for the scaled kernels."""
        factors, peaks = [], []
        for scores in (self.start, self._matrices):
            finite = scores[scores > -np.inf]
            if not finite.size or finite.min() - finite.max() < np.log(scaled.SMALLEST):
                return None
            peaks.append(finite.max())
            factors.append(np.exp(scores - peaks[-1]))
        batch = self.emissions, self.offsets, *factors, self._steps
        return _Rescaled(batch, factors[1], peaks[0] + peaks[1] * (self._lengths - 1))

    def _log_forward(self, items: np.ndarray, log_z: np.ndarray, alpha: np.ndarray) -> None:
        logspace.forward(self._batch, items, log_z, alpha)
        _require_paths(log_z)

    def _alpha(self, items: np.ndarray) -> np.ndarray:
        alpha = np.empty_like(self.emissions)
        self._log_forward(items, np.zeros(self._items), alpha)
        return alpha

    def _forward_backward(self, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if fast := self._rescaled():
            log_z, marginals = self._scaled_forward_backward(fast.batch, pairs)
            log_z += fast.shifts
            if len(pairs):
                pairs *= fast.factors
        else:
            log_z, marginals = np.full(self._items, np.nan), np.empty_like(self.emissions)
        if len(redo := np.flatnonzero(np.isnan(log_z))):
            self._log_forward(redo, log_z, marginals)
            logspace.backward(self._batch, redo, marginals, pairs)
        return log_z, marginals

    def _scaled_forward_backward(self, batch: Batch, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        longest = self._lengths.max(initial=0)
        if self.steps is None and len(self.emissions) >= lockstep.FEWEST_ABREAST * longest:
            return lockstep.forward_backward(batch, pairs)
        log_z, marginals = np.empty(self._items), np.empty_like(self.emissions)
        scaled.forward_backward(batch, self._scratch(2), log_z, marginals, pairs)
        return log_z, marginals


def _for_kernels(values: np.ndarray, dtype: type) -> np.ndarray:
    """Numba compiles anew for each dtype, layout and read-only flag, so it is shown only one of each."""
    return np.require(values, dtype, ["C_CONTIGUOUS", "WRITEABLE"])


def _require_paths(log_weights: np.ndarray) -> None:
    if len(blocked := np.flatnonzero(log_weights == -np.inf)):
        raise NoPathError(f"no path is allowed through sequence {blocked[0]}")
