"""Words and feature names as numbers, and numbers as places in a vocabulary."""

from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import groupby

import numpy as np

from dreamlabel.core.items import Passage
from dreamlabel.encoders.base import utf8, word_texts

NAME_SPACE = 2**60  # so wide that two feature names never meet in practice
# So narrow that many words share each symbol, and a saved model lists none. Saved models depend on it.
WORD_SYMBOLS = 2**18


@lru_cache(maxsize=1 << 16)
def name_hash(name: str) -> int:
    return int.from_bytes(blake2b(utf8(name), digest_size=8).digest()) % NAME_SPACE


def word_symbols(passages: Sequence[Passage]) -> np.ndarray:
    """(words, 3): each word in lower case, its last three letters, and its shape."""
    return np.array([_symbols(word) for passage in passages for word in word_texts(passage)], np.int64)


def places_in(vocabulary: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """Where each id is in the sorted vocabulary; `len(vocabulary)` for one that is not there."""
    if not len(vocabulary):
        return np.zeros(ids.shape, np.int64)
    places = np.searchsorted(vocabulary, ids)
    return np.where(vocabulary.take(places, mode="clip") == ids, places, len(vocabulary))


@lru_cache(maxsize=1 << 16)
def _symbols(word: str) -> tuple[int, ...]:
    kinds = ("A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in word)
    shape, folded = "".join(kind for kind, _ in groupby(kinds)), word.casefold()
    return tuple(name_hash(part) % WORD_SYMBOLS for part in (folded, folded[-3:], shape))
