"""How many hits a search has left, from the order in which they came. It needs no model."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import floor

import numpy as np

LEVEL = 0.05  # the chance of stopping short that the test allows
CURVE_POINTS = 100
_DECAYS = np.linspace(0, 4, 41)


@dataclass(frozen=True)
class Search:
    """How the search for a label stands. Repeats of a text count once."""

    label: str
    found: int
    read: int
    unread: int  # skipped texts too
    left: int | None  # hits to expect among those; None before the search has met one
    most_left: int  # with 95% confidence
    curve: list[tuple[int, int]]  # (read, found)
    set_aside: int = 0  # unread texts that are skipped or held for a colleague; any may be a hit

    def has_reached(self, recall: float) -> bool:
        return self.found > 0 and self.most_left <= most_missed(self.found, recall)


def most_missed(found: int, recall: float) -> int:
    """That a search with so many hits can leave, and still have this recall."""
    return floor(found / Fraction(str(recall)) - found)


def search_of(
    label: str, earlier: Sequence[bool], searched: Sequence[bool], unread: int, set_aside: int = 0
) -> Search:
    """Whether each text read was a hit. The `searched` ones came last, drawn by rank or at random."""
    hits = np.array(searched, bool)
    totals = np.cumsum([0, *earlier, *searched])
    steps = np.unique(np.linspace(0, len(totals) - 1, CURVE_POINTS).round().astype(int))
    most = most_left(hits, unread - set_aside) + set_aside  # no question could have drawn those
    left = min(_expected_left(hits, unread), most) if hits.any() or not unread else None
    curve = list(zip(steps.tolist(), totals[steps].tolist(), strict=True))
    return Search(label, int(totals[-1]), len(totals) - 1, unread, left, most, curve, set_aside)


def most_left(hits: np.ndarray, unread: int) -> int:
    """The largest number of unread hits that the test does not rule out."""
    low, high = 0, unread
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (low, middle - 1) if chance_of_so_few(hits, unread, middle) < LEVEL else (middle, high)
    return low


def chance_of_so_few(hits: np.ndarray, unread: int, left: int) -> float:
    """The p-value of Callaghan and Müller-Hansen (2020), for the claim that `left` hits are unread.

    Each run of latest texts is taken as a random sample of what was unread before it, which a ranking can
    only beat. The value is the least hypergeometric chance of so few hits, among the longest runs for each
    count.
    """
    if left > unread:
        return 0.0
    from scipy.stats import hypergeom  # slow to import

    lengths = np.append(np.flatnonzero(hits[::-1]), len(hits))
    counts = np.arange(len(lengths))
    # A run with more than its share of hits has a chance near a half or above.
    is_poor = counts * unread < left * lengths
    counts, lengths = counts[is_poor], lengths[is_poor]
    return float(hypergeom.cdf(counts, unread + lengths, left + counts, lengths).min(initial=1))


def _expected_left(hits: np.ndarray, unread: int) -> int:
    """The median, if the rate of hits falls as a power of the texts read. The earliest third is left out."""
    if not unread:
        return 0
    read = np.arange(1, len(hits) + 1)
    first = read[hits][hits.sum() // 3]
    times, later = read[hits & (read >= first)], np.arange(first, len(hits) + 1)
    exposure = np.logaddexp.reduce(-_DECAYS[:, None] * np.log(later), axis=1)
    merits = -_DECAYS * np.log(times).sum() - len(times) * exposure
    edges = np.geomspace(len(hits) + 0.5, len(hits) + unread + 0.5, 200)
    ahead = np.sqrt(edges[1:] * edges[:-1]) ** -_DECAYS[:, None] @ np.diff(edges)
    chances = np.cumsum(np.exp(merits - np.logaddexp.reduce(merits)))
    return round((len(times) * ahead / np.exp(exposure))[np.searchsorted(chances, 0.5)])
