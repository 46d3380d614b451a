"""Small steps that the generative models share."""

import numpy as np

DEFAULT_ALPHA = 0.1


def log(probabilities: np.ndarray) -> np.ndarray:
    """The logarithm, with -inf for zero and no warning."""
    with np.errstate(divide="ignore"):
        return np.log(probabilities)


def smooth(counts: np.ndarray, alpha: float, legal: np.ndarray) -> np.ndarray:
    """(n + alpha) / its sum over the legal entries of the last axis; uniform where that is 0 / 0."""
    mass = (counts + alpha) * legal
    mass = np.where(mass.any(axis=-1, keepdims=True), mass, legal)
    return mass / mass.sum(axis=-1, keepdims=True)


def later_rows(offsets: np.ndarray) -> np.ndarray:
    """The rows that follow another row of their item."""
    return np.delete(np.arange(offsets[-1]), offsets[:-1])
