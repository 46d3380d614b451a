"""From scores to a batch: ties, missing scores and variety, written once for every score function."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.strategies.view import View

NEAR_COPY = 0.7  # the cosine above which two items of a batch would teach much the same
SHORTLIST = 10  # a batch is drawn from this many times its size

Score = Callable[[View], np.ndarray]  # a score for every item of the pool; the highest is asked


class Strategy(Protocol):
    def select(self, view: View, count: int) -> np.ndarray:
        """`count` different open items, best first. There are at least that many."""


@dataclass(frozen=True)
class ByScore:
    """Ask the highest scores, passing over near-copies of what the batch already holds."""

    score: Score

    def select(self, view: View, count: int) -> np.ndarray:
        scores = np.asarray(self.score(view), float)
        if scores.shape != (len(view.vectors),):
            raise DreamlabelError(
                f"a strategy must give one score for each of the {len(view.vectors)} items, "
                f"but this gave an array of shape {scores.shape}."
            )
        scores = scores[view.open]
        if view.costs is not None:
            # Dividing a negative score would reward cost, so those are lifted to zero first.
            scores = (scores - scores[np.isfinite(scores)].min(initial=0)) / view.costs[view.open]
        ranked = top(scores, SHORTLIST * count, view.rng)
        if count == 1 and not len(view.pending):
            return view.open[ranked[:1]]
        # Variety never promotes an item that has no score.
        scored = max(count, int((scores[ranked] > -np.inf).sum()))
        return vary(view, view.open[ranked[:scored]], count)


@dataclass(frozen=True)
class BySelector:
    """A strategy that picks its batch itself."""

    selector: Callable[[View, int], np.ndarray]

    def select(self, view: View, count: int) -> np.ndarray:
        return self.selector(view, count)


def top(scores: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Positions of the `count` highest scores, best first. Ties fall at random, and NaN comes last."""
    if (missing := np.isnan(scores)).any():
        warnings.warn(f"{missing.sum()} of {len(scores)} scores are NaN, and rank last.", RuntimeWarning, 2)
        scores = np.where(missing, -np.inf, scores)
    kept = np.arange(len(scores))
    if 0 < count < len(scores):
        kept = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return kept[np.lexsort((rng.random(len(kept)), -scores[kept]))[:count]]


def vary(view: View, ranked: np.ndarray, count: int) -> np.ndarray:
    """The first `count` of `ranked`, with each near-copy of an earlier pick moved to the back."""
    directions = unit(view.vectors.take(ranked).mean())
    is_copy = (directions @ unit(view.vectors.take(view.pending).mean()).T > NEAR_COPY).any(axis=1)
    picks: list[int] = []
    for position in range(len(ranked)):
        if len(picks) < count and not is_copy[position]:
            picks.append(position)
            is_copy |= directions @ directions[position] > NEAR_COPY
    return np.concatenate([ranked[picks], np.delete(ranked, picks)])[:count]


def unit(rows: np.ndarray) -> np.ndarray:
    """Rows scaled to length one; a zero row stays zero."""
    return rows / np.sqrt(np.einsum("ij,ij->i", rows, rows) + 1e-20)[:, None]
