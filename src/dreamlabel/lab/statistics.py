"""Means of runs, and how far to trust them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from dreamlabel.core.errors import DreamlabelError

_ROUNDING = 1e-12  # the same scores, added in another order, must still count as reached


class Difference(NamedTuple):
    """A mean difference and its 95% interval, which one run does not have."""

    mean: float
    low: float | None
    high: float | None


def half_width(runs: np.ndarray) -> np.ndarray:
    """Half the 95% t interval of the mean over the first axis, which holds at least two runs."""
    return stdtrit(len(runs) - 1, 0.975) * runs.std(axis=0, ddof=1) / np.sqrt(len(runs))


def paired_difference(first: ArrayLike, second: ArrayLike) -> Difference:
    """`first` minus `second`, each with one number a run, in the same order."""
    first, second = np.asarray(first, float), np.asarray(second, float)
    if first.ndim != 1 or first.shape != second.shape or not len(first):
        raise DreamlabelError(
            f"pairs need one number a run on each side, but the shapes are {first.shape} and {second.shape}."
        )
    gaps = first - second
    mean = float(gaps.mean())
    if len(gaps) == 1:
        return Difference(mean, None, None)
    half = float(half_width(gaps))
    return Difference(mean, mean - half, mean + half)


def cost_to_reach(cost: ArrayLike, curve: ArrayLike, score: float) -> float | None:
    """The first cost at which the curve is at `score` or above; None if it never is."""
    there = np.asarray(curve) >= score - _ROUNDING
    return np.asarray(cost)[there.argmax()].item() if there.any() else None
