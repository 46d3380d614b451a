"""The hand-made features of the tagger of Vu et al. 2019. The CRF has a bias of its own."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from dreamlabel.core.items import Passage
from dreamlabel.encoders.base import word_texts
from dreamlabel.numerics.symbols import WORD_SYMBOLS, name_hash

_ABSENT = -1
_LOWER, _LAST_2, _LAST_3, _IS_UPPER, _IS_TITLE, _IS_DIGIT, _IS_EDGE = range(7)
_EDGE = (_ABSENT,) * _IS_EDGE + (0,)  # what stands before the first word and after the last
# (where to look from the word, what to take there). Saved models depend on the order.
_TEMPLATES = (
    *((0, view) for view in (_LOWER, _LAST_2, _LAST_3, _IS_UPPER, _IS_TITLE, _IS_DIGIT)),
    *((step, view) for step in (-1, 1) for view in (_LOWER, _IS_TITLE, _IS_UPPER, _IS_EDGE)),
)


def word_features(passages: Sequence[Passage]) -> csr_array:
    """A row for each word. Each template has its own columns, into which its strings are hashed."""
    views = [_EDGE]
    for passage in passages:
        views += [*map(_views, word_texts(passage)), _EDGE]
    seen = np.array(views, np.int32)
    words = np.flatnonzero(seen[:, _IS_EDGE] == _ABSENT)
    symbols = np.column_stack([seen[words + step, view] for step, view in _TEMPLATES])
    present = symbols != _ABSENT
    columns = (symbols + WORD_SYMBOLS * np.arange(len(_TEMPLATES)))[present]
    starts = np.append(0, np.cumsum(present.sum(axis=1)))
    return csr_array((np.ones(len(columns)), columns, starts), (len(words), WORD_SYMBOLS * len(_TEMPLATES)))


@lru_cache(maxsize=1 << 16)
def _views(word: str) -> tuple[int, ...]:
    hashes = (name_hash(part) % WORD_SYMBOLS for part in (word.lower(), word[-2:], word[-3:]))
    flags = (0 if holds else _ABSENT for holds in (word.isupper(), word.istitle(), word.isdigit(), False))
    return *hashes, *flags
