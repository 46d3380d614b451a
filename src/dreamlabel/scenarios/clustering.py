"""Active clustering: explore and consolidate, then k-means with pair constraints (Basu et al. 2004)."""

from collections.abc import Generator, Iterator, Sequence
from itertools import combinations, pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.settings import whole_number
from dreamlabel.scenarios.checks import index_pair, matrix, number

MOST_SWEEPS = 100

Pair = tuple[int, int]


class ActiveClustering:
    """`ask` for a pair of items, `tell` whether they are in the same cluster, and take the `partition`.

    `weight` is what it costs to go against one pair, beside half an item's squared distance to its centre.
    """

    def __init__(self, vectors: Any, clusters: int, *, weight: float = 1.0, seed: int = 0) -> None:
        self._vectors = matrix("the vectors", vectors)
        self._clusters = whole_number("clusters", clusters, least=2)
        if clusters > len(self._vectors):
            raise DreamlabelError(f"{len(self._vectors)} items cannot make {clusters} clusters.")
        self._weight = number("weight", weight, least=0)
        self._order = np.random.default_rng(whole_number("seed", seed)).permutation(len(self._vectors))
        self._answers: dict[Pair, bool] = {}
        self._start_over()

    def ask(self) -> Pair | None:
        """Two indices, which stay open until told; None once every item is placed."""
        return next(self._questions, None)

    def tell(self, pair: Pair, same: bool) -> None:
        """Answer for any pair, asked or not. It replaces an earlier answer."""
        first, second = sorted(index_pair("pair", pair, (len(self._vectors),) * 2))
        if first == second:
            raise DreamlabelError(f"a pair is two different items, not {shorten(pair)}.")
        if not isinstance(same, bool | np.bool_):
            raise DreamlabelError(f"the answer for a pair is True or False, not {shorten(same)}.")
        if self._answers.get((first, second), same) != same:
            self._start_over()
        self._answers[first, second] = bool(same)

    def partition(self) -> list[int]:
        """Each item's cluster, from 0."""
        self.ask()  # draws the conclusions of the last answer
        together = [pair for pair, same in self._answers.items() if same]
        together += [pair for group in self._groups for pair in pairwise(group)]
        apart = [pair for pair, same in self._answers.items() if not same]
        apart += combinations([group[0] for group in self._groups], 2)
        family = connected_components(_graph(together, len(self._vectors)))[1]
        centres = self._first_centres(family)
        *_, last = sweeps(self._vectors, centres, family, apart, self._weight)
        return last.tolist()

    def _start_over(self) -> None:
        self._groups = [[int(self._order[0])]]  # each lies within a cluster of its own
        self._questions = self._explore_and_consolidate()

    def _explore_and_consolidate(self) -> Iterator[Pair]:
        vectors, groups = self._vectors, self._groups
        gaps, item = np.full(len(vectors), np.inf), groups[0][0]  # to the nearest grouped item
        while True:
            gaps = np.minimum(gaps, cdist(vectors, vectors[[item]])[:, 0])
            gaps[item] = -1
            if len(groups) == self._clusters or gaps.max() < 0:
                break
            item = int(gaps.argmax())
            if not (yield from self._join(item, self._nearest_first(item))):
                groups.append([item])
        for item in self._order[gaps[self._order] >= 0].tolist():
            *nearer, farthest = self._nearest_first(item)
            if not (yield from self._join(item, nearer)):
                farthest.append(item)

    def _join(self, item: int, groups: list[list[int]]) -> Generator[Pair, None, bool]:
        """Ask about the groups in turn, until one takes the item."""
        for group in groups:
            pair = min(item, group[0]), max(item, group[0])
            while pair not in self._answers:
                yield pair
            if self._answers[pair]:
                group.append(item)
                return True
        return False

    def _nearest_first(self, item: int) -> list[list[int]]:
        vectors = self._vectors
        return sorted(self._groups, key=lambda group: np.square(vectors[group].mean(0) - vectors[item]).sum())

    def _first_centres(self, family: np.ndarray) -> np.ndarray:
        """Of the groups; failing those of the largest families, and then the farthest items."""
        sizes = np.bincount(family)
        largest = np.argsort(-sizes, kind="stable")[: (sizes > 1).sum()]
        starts = dict.fromkeys([*(family[group[0]] for group in self._groups), *largest])
        centres = [self._vectors[family == start].mean(axis=0) for start in list(starts)[: self._clusters]]
        while len(centres) < self._clusters:
            centres.append(self._vectors[cdist(self._vectors, centres).min(axis=1).argmax()])
        return np.array(centres)


def sweeps(
    vectors: np.ndarray, centres: np.ndarray, family: np.ndarray, apart: Sequence[Pair], weight: float
) -> Iterator[np.ndarray]:
    """Each item's cluster after every sweep, lowering sum |x - centre|^2 / 2 + weight * broken pairs.

    Items of one `family` belong together. A pair in `apart` parts their whole families.
    """
    sizes, centres = np.bincount(family), centres.copy()
    rivals = _graph([pair for pair in family[np.array(apart, int)] if pair[0] != pair[1]], len(sizes))
    rivals_of = np.split(rivals.indices, rivals.indptr[1:-1])
    is_bound = (sizes[family] > 1) | (np.diff(rivals.indptr)[family] > 0)
    bound, clusters = np.flatnonzero(is_bound), cdist(vectors, centres).argmin(axis=1)
    members = np.zeros((len(sizes), len(centres)))  # of each family in each cluster; kept for bound ones
    np.add.at(members, (family, clusters), 1)
    for sweep in range(MOST_SWEEPS):
        costs = cdist(vectors, centres, "sqeuclidean") / 2
        moved = np.where(is_bound, clusters, costs.argmin(axis=1))
        # Of a pair that must part, the first one seen moves; so the least attached items go first.
        attachment = np.ptp(np.sort(costs[bound])[:, :2], axis=1)
        for item in bound[attachment.argsort()]:
            own = family[item]
            members[own, moved[item]] -= 1
            moved[item] = (costs[item] + weight * (members[rivals_of[own]].sum(0) - members[own])).argmin()
            members[own, moved[item]] += 1
        if sweep and (moved == clusters).all():
            return
        yield (clusters := moved)
        for cluster in np.unique(clusters):
            centres[cluster] = vectors[clusters == cluster].mean(axis=0)


def _graph(pairs: Sequence[Any], size: int) -> csr_array:
    firsts, seconds = np.array(pairs, int).reshape(-1, 2).T
    links = csr_array((np.ones(len(firsts)), (firsts, seconds)), shape=(size, size))
    return links + links.T
