"""The hidden Markov model, learnt from full, partial or no labels (Rabiner 1989).

Labels come as `allowed` (rows, M): one True for a labelled row, all True for an unknown one.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dreamlabel.chain import em
from dreamlabel.chain.lattice import Lattice
from dreamlabel.chain.markov import MarkovChain


@dataclass(frozen=True, eq=False)
class HiddenMarkovModel:
    """P(y, x) = P(y) prod P(x_t | y_t). Learning returns a new model and leaves this one as it is."""

    chain: MarkovChain
    emissions: em.Emissions

    def lattice(self, observations: np.ndarray, offsets: np.ndarray) -> Lattice:
        """The distribution over state paths; its Z is P(x)."""
        return self.chain.lattice(self.emissions.log_scores(observations), offsets)

    def fit_supervised(self, observations: np.ndarray, offsets: np.ndarray, allowed: np.ndarray) -> Self:
        """Count the labelled rows and the steps between two of them, in place of the present counts."""
        chain = self.chain.fit(em.known_states(allowed), offsets)
        return replace(self, chain=chain, emissions=em.count_known(self.emissions, observations, allowed))

    def fit(
        self,
        observations: np.ndarray,
        offsets: np.ndarray,
        allowed: np.ndarray,
        *,
        iterations: int = em.MAX_ITERATIONS,
    ) -> Self:
        """Baum-Welch with the labels clamped, from the supervised fit."""
        model = self.fit_supervised(observations, offsets, allowed)
        return em.climb(model, lambda model: model.step(observations, offsets, allowed), iterations)

    def step(self, observations: np.ndarray, offsets: np.ndarray, allowed: np.ndarray) -> tuple[Self, float]:
        """One Baum-Welch step: the next model, and this one's log P(x, labels) + log prior."""
        log_z, marginals, pairs = self.lattice(observations, offsets).constrain(allowed).expectations()
        objective = float(log_z.sum()) + self.chain.log_prior() + self.emissions.log_prior()
        chain = self.chain.counted(marginals[offsets[:-1]].sum(axis=0), pairs)
        return type(self)(chain, self.emissions.fit(observations, marginals)), objective

    def sample(self, length: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """One sequence: its observations and its states."""
        states = self.chain.sample(length, rng)
        return self.emissions.sample(states, rng), states
