"""A Markov chain in continuous time, kept as counts of jumps and the time spent in each state."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import expm
from scipy.sparse.csgraph import shortest_path
from scipy.special import xlogy

from dreamlabel.chain.markov import Legal, all_legal
from dreamlabel.chain.probability import DEFAULT_ALPHA, smooth


@dataclass(frozen=True, eq=False)
class JumpProcess:
    """q_ij = (jumps_ij + alpha) / (dwell_i + alpha M mean_gap), which is 1 / (M mean_gap) before any data.

    `legal` forbids direct jumps only: within one gap the process may get there by way of other states.
    """

    first_counts: np.ndarray  # (M,)
    jumps: np.ndarray  # (M, M); the diagonal is ignored
    dwell: np.ndarray  # (M,)
    legal: Legal
    alpha: float = DEFAULT_ALPHA
    mean_gap: float = 1.0  # the unit of time, so that smoothing is the same in seconds as in days

    @classmethod
    def blank(
        cls, size: int, legal: Legal | None = None, alpha: float = DEFAULT_ALPHA, mean_gap: float = 1.0
    ) -> Self:
        """A process of `size` states that has seen nothing."""
        legal = legal or all_legal(size)
        return cls(np.zeros(size), np.zeros((size, size)), np.zeros(size), legal, alpha, mean_gap)

    @cached_property
    def start(self) -> np.ndarray:
        return smooth(self.first_counts, self.alpha, self.legal[0])

    @cached_property
    def rates(self) -> np.ndarray:
        """Q, (M, M): its rows sum to zero."""
        imaginary = np.where(self.dwell > 0, self.alpha, 1.0)[:, None]
        rates = self._free * (self.jumps + imaginary) / (self.dwell[:, None] + imaginary * self._wait)
        return rates - np.diag(rates.sum(axis=1))

    def transitions(self, gaps: np.ndarray) -> np.ndarray:
        """expm(Q d) for each gap d, (G, M, M)."""
        # Rounding leaves specks of either sign where the answer is zero.
        reachable = np.isfinite(shortest_path(self.rates > 0))
        return np.maximum(expm(gaps[:, None, None] * self.rates), 0) * reachable

    def expected(
        self, gaps: np.ndarray, pairs: np.ndarray, transitions: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Jumps (M, M) and dwell (M,) expected within gaps whose end states have the counts `pairs`.

        With W = pairs / transitions, the upper right block R of expm(d [[Q', W], [0, Q']]) holds the
        integrals over the gap (Van Loan 1978): dwell_i = R_ii and jumps_ij = q_ij R_ij.
        """
        size = len(self.dwell)
        ratios = np.divide(pairs, transitions, out=np.zeros_like(pairs), where=transitions > 0)
        # R is linear in d W. Taking its size out keeps expm accurate, whatever the counts and the unit.
        peaks = np.maximum(ratios.max(axis=(1, 2)), 1.0)
        blocks = np.zeros((len(gaps), 2 * size, 2 * size))
        blocks[:, :size, :size] = blocks[:, size:, size:] = gaps[:, None, None] * self.rates.T
        blocks[:, :size, size:] = ratios / peaks[:, None, None]
        integrals = np.maximum(np.tensordot(gaps * peaks, expm(blocks)[:, :size, size:], axes=1), 0)
        return self._free * self.rates * integrals, np.diag(integrals)

    def log_prior(self) -> float:
        """The term that smoothing adds to the likelihood: the log density of the imaginary jumps."""
        rates = self.rates[self._free] * self._wait
        free = np.concatenate([self.start[self.legal[0]], rates])
        return float(xlogy(self.alpha, free).sum() - self.alpha * rates.sum())

    @property
    def _free(self) -> np.ndarray:
        return self.legal[1] & ~np.eye(len(self.dwell), dtype=bool)

    @property
    def _wait(self) -> float:
        """How long each imaginary jump takes to come."""
        return len(self.dwell) * self.mean_gap
