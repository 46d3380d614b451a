"""From scores to a batch: ties, missing scores and variety, written once for every score function."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.strategies.view import View

ALIKE = 0.7  # the cosine above which two items of a batch would teach much the same
SHORTLIST = 10  # times the batch size: how far down the ranking a merely alike item gives way
NEAR_COPY = 0.1  # squared distance as a share of squared length; a near-copy gives way to anything
_BLOCK = 1024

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
        if count == 1 and not len(view.pending):
            return view.open[top(scores, 1, view.rng)]
        ranked = top(scores, len(scores), view.rng)
        # Variety never promotes an item that has no score.
        scored = max(count, int((scores > -np.inf).sum()))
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
    """`count` of `ranked`: those of a shortlist that are unlike earlier picks, then the best others."""
    shortlist = ranked[: SHORTLIST * count]
    directions = unit(view.vectors.take(shortlist).mean())
    is_alike = (directions @ unit(view.vectors.take(view.pending).mean()).T > ALIKE).any(axis=1)
    picks: list[int] = []
    for position in range(len(shortlist)):
        if len(picks) < count and not is_alike[position]:
            picks.append(position)
            is_alike |= directions @ directions[position] > ALIKE
    taken = np.concatenate([view.pending, shortlist[picks]])
    return np.concatenate(
        [shortlist[picks], distinct(view, np.delete(ranked, picks), count - len(picks), taken)]
    )


def distinct(view: View, ranked: np.ndarray, count: int, taken: np.ndarray) -> np.ndarray:
    """The first `count` of `ranked`, with near-copies of one before, or of `taken`, moved to the back."""
    earlier, picks = view.vectors.take(taken).mean(), list[int]()
    size = min(_BLOCK, 4 * count + 64)
    for start in range(0, len(ranked), size):
        if len(picks) == count:
            break
        points = view.vectors.take(ranked[start : start + size]).mean()
        is_copy, copies = _are_copies(points, earlier).sum(axis=1) > 0, _are_copies(points, points)
        kept: list[int] = []
        for position in np.flatnonzero(~is_copy).tolist():
            if len(picks) + len(kept) < count and not is_copy[position]:
                kept.append(position)
                is_copy |= copies[position]
        earlier = np.concatenate([earlier, points[kept]])
        picks += [start + position for position in kept]
    return np.concatenate([ranked[picks], np.delete(ranked, picks)[: count - len(picks)]])


def _are_copies(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    lengths = np.square(these).sum(axis=1)[:, None] + np.square(those).sum(axis=1)
    # In a few dimensions all items have close neighbours, so a copy must be closer.
    closeness = NEAR_COPY * min(1, these.shape[1] / 64) ** 2
    return lengths - 2 * these @ those.T <= closeness * lengths / 2


def unit(rows: np.ndarray) -> np.ndarray:
    """Rows scaled to length one; a zero row stays zero."""
    return rows / np.sqrt(np.einsum("ij,ij->i", rows, rows) + 1e-20)[:, None]
