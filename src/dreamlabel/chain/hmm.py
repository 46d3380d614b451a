"""The hidden Markov model, learnt from full, partial or no labels (Rabiner 1989).

Labels come as `allowed` (rows, M): one True for a labelled row, all True for an unknown one.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dreamlabel.chain import em
from dreamlabel.chain.lattice import Expectations, Lattice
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
        rng: np.random.Generator | None = None,
    ) -> Self:
        """Baum-Welch with the labels clamped, from the supervised fit.

        States that no label names start alike. With `rng` each starts from a random row instead, so
        that they can find structure of their own.
        """
        model = self.fit_supervised(observations, offsets, allowed)
        if rng is not None:
            model = replace(model, emissions=em.seed_unseen(model.emissions, observations, allowed, rng))
        return em.climb(model, lambda model: model.step(observations, offsets, allowed), iterations)

    def step(self, observations: np.ndarray, offsets: np.ndarray, allowed: np.ndarray) -> tuple[Self, float]:
        """One Baum-Welch step: the next model, and this one's log P(x, labels) + log prior."""
        expected = self.lattice(observations, offsets).constrain(allowed).expectations()
        objective = float(expected.log_z.sum()) + self.chain.log_prior() + self.emissions.log_prior()
        cleared = replace(self, chain=self.chain.cleared(), emissions=self.emissions.cleared())
        return cleared._counting(observations, offsets, expected), objective

    def add(self, observations: np.ndarray, offsets: np.ndarray, allowed: np.ndarray) -> Self:
        """A copy that has also counted these sequences; unknown rows count as this model expects."""
        expected = self.lattice(observations, offsets).constrain(allowed).expectations()
        return self._counting(observations, offsets, expected)

    def sample(self, length: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """One sequence: its observations and its states."""
        states = self.chain.sample(length, rng)
        return self.emissions.sample(states, rng), states

    def _counting(self, observations: np.ndarray, offsets: np.ndarray, expected: Expectations) -> Self:
        chain = self.chain.add(expected.marginals[offsets[:-1]].sum(axis=0), expected.transitions)
        return replace(self, chain=chain, emissions=self.emissions.add(observations, expected.marginals))
