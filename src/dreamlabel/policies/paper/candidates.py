"""Which items a policy gets to choose from."""

import numpy as np

from dreamlabel.policies.paper.parameters import SHORTLIST, Count, WakeMode
from dreamlabel.strategies.geometry import points, squared_distances
from dreamlabel.strategies.scoring import over_pool, per_cost
from dreamlabel.strategies.selection import ByScore, top
from dreamlabel.strategies.view import View


def wake_candidates(view: View, mode: WakeMode, count: int, shortlist: int) -> np.ndarray:
    """Up to `count` open items, or with the mode "all" every one, in no order of merit."""
    if mode == "all":
        return view.rng.permutation(view.open)
    if mode == "random":
        return view.sample(count)
    doubts = per_cost(view, view.open, _entropies(view))
    uncertain = view.open[top(doubts, max(shortlist, count), view.rng)]
    return _spread(view, uncertain, count) if mode == "diverse" else sample(uncertain, count, view.rng)


def per_pick(candidates: int | None, by_word: bool) -> int:
    """The wake candidates of one pick: the paper's number, unless another is given."""
    return candidates or (10 if by_word else 5)


def most_certain(view: View, count: int) -> np.ndarray:
    return view.open[top(-_entropies(view), count, view.rng)]


def sample(items: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    return rng.choice(items, min(count, len(items)), replace=False)


def best_of(view: View, candidates: np.ndarray, merits: np.ndarray, count: int) -> np.ndarray:
    """The batch that these positive merits give, with cost and variety seen to as for any score."""
    return ByScore(lambda _: over_pool(view, candidates, merits)).select(view, count)


def shortlist(
    view: View,
    count: int,
    *,
    wake: WakeMode = "uncertainty",
    candidates: Count | None = None,
    shortlist: Count = SHORTLIST,
) -> np.ndarray:
    """A random pick from the candidates that alil and wake-dream choose from.

    The control: what those two gain over it is the policy's doing, and the rest is the shortlist's.
    """
    drawn = wake_candidates(view, wake, count * per_pick(candidates, view.task.by_word), shortlist)
    return best_of(view, drawn, view.rng.random(len(drawn)), count)


def _entropies(view: View) -> np.ndarray:
    """Of the open items. For sequences, the total token entropy."""
    return view.beliefs.position_entropies.sum()[view.open]


def _spread(view: View, items: np.ndarray, count: int) -> np.ndarray:
    """k-means++ seeding: a draw goes by the squared distance to the nearest answer or earlier draw."""
    own, known = points(view)[items], points(view)[np.concatenate([view.labelled, view.pending])]
    gaps = squared_distances(own, known).min(axis=1) if len(known) else np.full(len(items), np.inf)
    picks: list[int] = []
    for _ in range(min(count, len(items))):
        # The winner of a race of exponential clocks is drawn in proportion to its rate.
        speeds = gaps / view.rng.exponential(size=len(items))
        speeds[picks] = -1
        picks.append(int(top(speeds, 1, view.rng)[0]))
        gaps = np.minimum(gaps, squared_distances(own, own[picks[-1:]])[:, 0])
    return items[picks]
