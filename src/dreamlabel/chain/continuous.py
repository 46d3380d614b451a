"""The continuous-time hidden Markov model (Liu et al. 2015), for rows observed at uneven times.

`times` (rows,) never fall within an item. `allowed` is as for the plain hidden Markov model.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dreamlabel.chain import em
from dreamlabel.chain.jumps import JumpProcess
from dreamlabel.chain.lattice import Lattice
from dreamlabel.chain.markov import UNKNOWN
from dreamlabel.chain.probability import later_rows, log


@dataclass(frozen=True, eq=False)
class ContinuousTimeHMM:
    """A gap d is crossed by expm(Q d). Time and memory grow with the number of distinct gaps."""

    process: JumpProcess
    emissions: em.Emissions

    def lattice(self, observations: np.ndarray, offsets: np.ndarray, times: np.ndarray) -> Lattice:
        """The distribution over state paths; its Z is P(x)."""
        # Each distinct gap is exponentiated once.
        gaps, steps = np.unique(_gaps(times, offsets), return_inverse=True)
        scores = self.emissions.log_scores(observations)
        return Lattice(scores, offsets, log(self.process.start), log(self.process.transitions(gaps)), steps)

    def fit(
        self,
        observations: np.ndarray,
        offsets: np.ndarray,
        times: np.ndarray,
        allowed: np.ndarray,
        *,
        iterations: int = em.MAX_ITERATIONS,
    ) -> Self:
        """EM with the labels clamped, from equal rates and the labelled rows' counts.

        Labels do not show the jumps between them, so even full labels need the iterations.
        """
        gaps = _gaps(times, offsets)[later_rows(offsets)]
        mean_gap = float(gaps.mean()) if gaps.any() else 1.0
        process = JumpProcess.blank(allowed.shape[1], self.process.legal, self.process.alpha, mean_gap)
        firsts = em.known_states(allowed[offsets[:-1]])
        first_counts = np.bincount(firsts[firsts != UNKNOWN], minlength=allowed.shape[1]).astype(float)
        emissions = em.count_known(self.emissions, observations, allowed)
        model = replace(self, process=replace(process, first_counts=first_counts), emissions=emissions)
        return em.climb(model, lambda model: model.step(observations, offsets, times, allowed), iterations)

    def step(
        self, observations: np.ndarray, offsets: np.ndarray, times: np.ndarray, allowed: np.ndarray
    ) -> tuple[Self, float]:
        """One EM step: the next model, and this one's log P(x, labels) + log prior."""
        gaps = np.unique(_gaps(times, offsets))
        lattice = self.lattice(observations, offsets, times).constrain(allowed)
        log_z, marginals, pairs = lattice.expectations()
        objective = float(log_z.sum()) + self.process.log_prior() + self.emissions.log_prior()
        jumps, dwell = self.process.expected(gaps, pairs, np.exp(lattice.transitions))
        process = replace(self.process, first_counts=marginals[offsets[:-1]].sum(0), jumps=jumps, dwell=dwell)
        return type(self)(process, self.emissions.fit(observations, marginals)), objective


def _gaps(times: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The time since the row before, (rows,); zero for an item's first row."""
    if times.shape != (offsets[-1],) or not np.isfinite(times).all():
        raise ValueError(f"each of the {offsets[-1]} rows needs a finite time")
    rows = later_rows(offsets)
    if len(early := rows[times[rows] < times[rows - 1]]):
        raise ValueError(f"row {early[0]} has an earlier time than the row before it")
    gaps = np.zeros(len(times))
    gaps[rows] = times[rows] - times[rows - 1]
    return gaps
