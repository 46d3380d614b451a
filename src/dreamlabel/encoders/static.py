"""Word vectors that no context changes. A document's vector is the mean of its words'."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from dreamlabel.core.items import Passage
from dreamlabel.core.progress import Progress, silent
from dreamlabel.core.ragged import Ragged
from dreamlabel.core.words import split_words
from dreamlabel.encoders.base import STAGE, word_texts

WORDS = "words"  # in `Ragged.extras`: (documents,) of `Words`

Lookup = Callable[[list[str]], np.ndarray]  # words -> (words, width)


@dataclass(frozen=True, eq=False, slots=True)
class Words:
    """A text as rows of a table, which the texts that were encoded with it share."""

    table: np.ndarray
    rows: np.ndarray


class StaticEncoder:
    flags = 0

    def __init__(self, name: str, revision: str, by_word: bool, lookup: Lookup) -> None:
        self.name, self.revision, self.by_word = name, revision, by_word
        self._lookup = lookup

    def encode(self, passages: Sequence[Passage], progress: Progress = silent) -> Ragged:
        progress(STAGE, 0, len(passages))
        texts = look_up(passages, self._lookup, by_word=self.by_word)
        if self.by_word:
            vectors = Ragged.stack([text.table[text.rows].astype(np.float16) for text in texts])
        else:
            means = np.array([text.table[text.rows].mean(axis=0) for text in texts]).astype(np.float16)
            vectors = Ragged.from_rows(means).carrying({WORDS: texts})
        progress(STAGE, len(passages), len(passages))
        return vectors


def look_up(passages: Sequence[Passage], lookup: Lookup, *, by_word: bool = False) -> np.ndarray:
    """(passages,) of `Words`. A document with no word gets the empty one."""
    vocabulary: dict[str, int] = {}
    rows = []
    for passage in passages:
        words = word_texts(passage) if by_word else _document_words(passage.text)
        rows.append(np.array([vocabulary.setdefault(word, len(vocabulary)) for word in words], np.int32))
    table = lookup(list(vocabulary)).astype(np.float32)
    return np.array([Words(table, own) for own in rows], object)


def _document_words(text: str) -> list[str]:
    return [text[start:end] for start, end in split_words(text)] or [""]


def unit_scale(table: np.ndarray) -> np.ndarray:
    """As float16, times the one number that makes the rows' root mean square length 1."""
    length = np.sqrt(np.einsum("ij,ij->", table, table, dtype=np.float64) / len(table))
    return np.divide(table, length or 1, out=np.empty(table.shape, np.float16), casting="same_kind")
