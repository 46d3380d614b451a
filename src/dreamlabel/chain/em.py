"""What expectation-maximisation is for both hidden Markov models: where it starts and when it stops."""

from collections.abc import Callable
from typing import Protocol, Self, TypeVar

import numpy as np

from dreamlabel.chain.markov import UNKNOWN

MAX_ITERATIONS = 50
_TOLERANCE = 1e-6

Model = TypeVar("Model")


class Emissions(Protocol):
    """P(row | state), held as counts. See `Discrete` and `Gaussian`."""

    def fit(self, observations: np.ndarray, shares: np.ndarray) -> Self: ...

    def log_scores(self, observations: np.ndarray) -> np.ndarray: ...

    def log_prior(self) -> float: ...

    def sample(self, states: np.ndarray, rng: np.random.Generator) -> np.ndarray: ...


def known_states(allowed: np.ndarray) -> np.ndarray:
    """The state of each row that allows exactly one, and `UNKNOWN` for the others."""
    return np.where(allowed.sum(axis=1) == 1, allowed.argmax(axis=1), UNKNOWN)


def count_known(emissions: Emissions, observations: np.ndarray, allowed: np.ndarray) -> Emissions:
    """Emissions counted from the labelled rows alone."""
    known = known_states(allowed) != UNKNOWN
    return emissions.fit(observations[known], allowed[known].astype(float))


def climb(model: Model, step: Callable[[Model], tuple[Model, float]], iterations: int) -> Model:
    """Repeat `step`, which returns the next model and the given one's objective, until that settles."""
    previous = -np.inf
    for _ in range(iterations):
        model, objective = step(model)
        if abs(objective - previous) <= _TOLERANCE * abs(objective):
            break
        previous = objective
    return model
