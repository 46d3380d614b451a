"""Strategies that need no model."""

import numpy as np
from scipy.sparse import csr_array, vstack

from dreamlabel.core.words import split_words
from dreamlabel.strategies.geometry import points
from dreamlabel.strategies.scoring import slices
from dreamlabel.strategies.view import View


def random(view: View, count: int) -> np.ndarray:
    """Every open item is as likely as any other."""
    return view.sample(count)


def jaccard(view: View) -> np.ndarray:
    """The text that shares the fewest words with those already answered.

    -sum over answered and pending x' of |x & x'| / |x | x'|, on sets of case-folded words (Vu et al. 2019).
    In a pool without words an item's set is the columns in which its vector is positive. The pool is
    centred, so two such sets overlap more as the angle between their vectors narrows.
    """
    if "jaccard" not in view.memory:
        view.memory["jaccard"] = _Overlaps(_sets(view))
    return -view.memory["jaccard"].with_items({*view.labelled.tolist(), *view.pending.tolist()})


class _Overlaps:
    """Running sums, so that a new answer costs one pass over the pool."""

    def __init__(self, sets: csr_array) -> None:
        self._sets, self._sizes = sets, np.diff(sets.indptr)
        self._counted: set[int] = set()
        # In fixed point a sum is exact, so it does not depend on the order in which answers came and went.
        self._sums = np.zeros(len(self._sizes), np.int64)

    def with_items(self, items: set[int]) -> np.ndarray:
        for item in items ^ self._counted:
            shared = (self._sets @ self._sets[[item]].toarray()[0]).astype(np.int64)
            overlaps = (shared << 32) // np.maximum(self._sizes + self._sizes[item] - shared, 1)
            self._sums += overlaps if item in items else -overlaps
        self._counted = items
        return self._sums / 2**32


def _sets(view: View) -> csr_array:
    """(items, words) of 0 and 1."""
    vocabulary: dict[str, int] = {}
    members: list[int] = []
    offsets = [0]
    for passage in view.passages:
        words = (
            passage.text[start:end].casefold() for start, end in passage.words or split_words(passage.text)
        )
        members += {vocabulary.setdefault(word, len(vocabulary)) for word in words}
        offsets.append(len(members))
    if len(vocabulary) > 1:  # sequences of bare vectors have one stand-in word
        return csr_array((np.ones(len(members), np.float32), members, offsets))
    rows = points(view)
    return vstack([csr_array(rows[part] > 0, dtype=np.float32) for part in slices(*rows.shape)], "csr")
