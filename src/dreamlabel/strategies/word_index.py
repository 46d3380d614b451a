"""Which words and word pairs each text has, weighted by their rarity. It needs no encoder, so it can hold a
whole pool."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import count

import numpy as np
import regex
from scipy.sparse import csr_array, vstack

STEM = 6  # letters. The rest of a word is mostly its ending
COLUMN_BITS = 23
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTER = rf"[\w--{_UNSPACED}]"
_STEMS = regex.compile(rf"(?V1)(?|({_LETTER}{{1,{STEM}}}){_LETTER}*|({_UNSPACED}))")
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class WordIndex:
    """`add` all the texts, in parts of any size, before reading it."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = defaultdict(count(1).__next__)
        self._parts: list[csr_array] = []

    def add(self, texts: Iterable[str]) -> None:
        self._parts.append(self._hashed(texts))

    @property
    def rows(self) -> csr_array:
        """(texts, the columns that two texts share)."""
        return self._built[0]

    def row_of(self, text: str) -> csr_array:
        """For one that is not among them."""
        _, columns, rarities = self._built
        row = csr_array(self._hashed([text])[:, columns] * rarities)
        return row / (np.linalg.norm(row.data) or 1)

    @cached_property
    def _built(self) -> tuple[csr_array, np.ndarray, np.ndarray]:
        texts, uses = sum(part.shape[0] for part in self._parts), np.zeros(2**COLUMN_BITS, np.int32)
        for part in self._parts:
            np.add.at(uses, part.indices, np.int32(1))
        rarities = (1 + np.log((1 + texts) / (1 + np.arange(texts + 1)))).astype(np.float32)
        columns = np.flatnonzero(uses > 1)
        places = np.zeros(len(uses), np.int32)
        places[columns] = np.arange(len(columns))
        weighted = []
        while self._parts:
            part = self._parts.pop(0)
            part.data = rarities[uses[part.indices]]
            # A word that no other text has still makes this one less like them.
            lengths = np.sqrt(part.power(2).sum(axis=1))
            part.data *= (uses[part.indices] > 1) / np.repeat(lengths, np.diff(part.indptr))
            part.eliminate_zeros()
            shape = part.shape[0], len(columns)
            weighted.append(csr_array((part.data.copy(), places[part.indices], part.indptr), shape))
        return vstack(weighted, "csr"), columns, rarities[uses[columns]]

    def _hashed(self, texts: Iterable[str]) -> csr_array:
        split = [_STEMS.findall(text.casefold()) for text in texts]
        words = np.fromiter((self._numbers[stem] for stems in split for stem in stems), np.uint64)
        owners = np.repeat(np.arange(len(split), dtype=np.int32), [len(stems) for stems in split])
        is_pair = owners[1:] == owners[:-1]
        keys = np.append(words, (words[:-1] << np.uint64(32) | words[1:])[is_pair]) * _MIXER
        columns = ((keys ^ keys >> np.uint64(32)) * _MIXER >> np.uint64(64 - COLUMN_BITS)).astype(np.int32)
        cells = np.append(owners, owners[1:][is_pair]), columns
        return csr_array((np.ones(len(columns), bool), cells), (len(split), 2**COLUMN_BITS))
