"""Information density (Settles and Craven 2008): hold back the outliers that other scores favour."""

from collections.abc import Callable
from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from scipy.special import entr

from dreamlabel.strategies.geometry import points, squared_distances
from dreamlabel.strategies.scoring import over_pool, slices
from dreamlabel.strategies.selection import unit
from dreamlabel.strategies.view import View

Similarity = Literal["cosine", "euclidean", "kl"]
Beta = Annotated[float, Field(ge=0, le=10)]
Kernel = Callable[[np.ndarray], np.ndarray]  # rows -> (rows, references)

MOST_REFERENCES = 2000  # in a larger pool, a sample of this many stands for it
MOST_FOR_WIDTH = 500
KL_SHARPNESS, KL_SMOOTHING = 3, 0.5


def weigh(view: View, scores: np.ndarray, similarity: Similarity, beta: float) -> np.ndarray:
    """score * density^beta. Negative scores are first lifted to zero, or density would count against them."""
    if (key := ("density", similarity)) not in view.memory:
        # A child generator, so that the round that fills the memory draws as the others do.
        view.memory[key] = densities(points(view), similarity, view.rng.spawn(1)[0])
    items = view.open[scores[view.open] != -np.inf]
    lifted = scores[items] - np.nanmin(scores[items], initial=0)
    return over_pool(view, items, lifted * view.memory[key][items] ** beta)


def densities(pool: np.ndarray, similarity: Similarity, rng: np.random.Generator) -> np.ndarray:
    """Each row's mean similarity to the pool."""
    references = pool[rng.permutation(len(pool))[:MOST_REFERENCES]]
    kernel = {"cosine": _cosine, "euclidean": _euclidean, "kl": _kl}[similarity](references)
    parts = slices(len(pool), max(references.shape))
    return np.concatenate([kernel(pool[part]).mean(axis=1, dtype=float) for part in parts])


def _cosine(references: np.ndarray) -> Kernel:
    """max(0, cos). The pool is centred, so signed cosines would cancel and leave only noise."""
    directions = unit(references).T
    return lambda rows: np.maximum(unit(rows) @ directions, 0)


def _euclidean(references: np.ndarray) -> Kernel:
    """exp(-distance^2 / width^2), where the width is the median distance between two items."""
    some = references[:MOST_FOR_WIDTH]
    distances = np.sqrt(squared_distances(some, some)[np.triu_indices(len(some), 1)])
    width = max(float(np.median(distances)) if len(distances) else 0, 1e-3)
    return lambda rows: np.exp(-squared_distances(rows, references) / width**2)


def _kl(references: np.ndarray) -> Kernel:
    """exp(-3 KL(p_u || (p_x + p_pool) / 2)), with p a vector's positive and negative parts as shares."""
    parts = _signed_parts(references)
    shares, background = _shares(parts), _shares(parts.sum(axis=0, keepdims=True))
    entropies = entr(shares).sum(axis=1)

    def kernel(rows: np.ndarray) -> np.ndarray:
        smoothed = (1 - KL_SMOOTHING) * _shares(_signed_parts(rows)) + KL_SMOOTHING * background
        return np.exp(KL_SHARPNESS * (entropies + np.log(np.maximum(smoothed, 1e-30)) @ shares.T))

    return kernel


def _signed_parts(rows: np.ndarray) -> np.ndarray:
    return np.maximum(np.hstack([rows, -rows]), 0)


def _shares(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(rows.sum(axis=1, keepdims=True), 1e-30)
