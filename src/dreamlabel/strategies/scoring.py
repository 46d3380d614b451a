"""What score functions share: shortlists, and work in pieces of bounded size."""

from collections.abc import Callable, Iterator

import numpy as np

from dreamlabel.core.ragged import Ragged
from dreamlabel.strategies.selection import distinct, top
from dreamlabel.strategies.view import View

BLOCK_ROWS = 4096
BLOCK_CELLS = 2**21


def slices(count: int, width: int) -> Iterator[slice]:
    """`range(count)` in pieces that stay small when each element takes `width` numbers."""
    size = max(1, BLOCK_CELLS // max(1, width))
    return (slice(start, start + size) for start in range(0, count, size))


def blocks(vectors: Ragged, items: np.ndarray, rows: int = BLOCK_ROWS) -> Iterator[Ragged]:
    """These items in order, about `rows` rows at a time."""
    groups = (np.cumsum(vectors.lengths[items]) - 1) // rows
    for part in np.split(items, np.flatnonzero(np.diff(groups)) + 1):
        if len(part):
            yield vectors.take(part)


def over_pool(view: View, items: np.ndarray, scores: np.ndarray | list[float]) -> np.ndarray:
    """A score for every item of the pool: these for `items`, and -inf for the rest."""
    result = np.full(len(view.vectors), -np.inf)
    result[items] = scores
    return result


def score_blocks(view: View, items: np.ndarray, score: Callable[[Ragged], np.ndarray]) -> np.ndarray:
    """As `over_pool`, with the scores worked out a block at a time."""
    return over_pool(view, items, np.concatenate([[], *map(score, blocks(view.vectors, items))]))


def per_cost(view: View, items: np.ndarray, gains: np.ndarray) -> np.ndarray:
    return gains if view.costs is None else gains / view.costs[items]


def shortlist(view: View, count: int) -> np.ndarray:
    """Up to `count` open items, those with the most entropy for their cost, and near-copies last."""
    if count >= len(view.open):
        return view.open
    worth = per_cost(view, view.open, view.beliefs.entropy[view.open])
    return distinct(view, view.open[top(worth, len(worth), view.rng)], count, view.pending)
