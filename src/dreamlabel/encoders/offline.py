"""Encoders with nothing to download: words, their pairs or their parts, hashed into columns with a sign."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from zlib import crc32

import numpy as np
import regex

from dreamlabel.core.items import Passage
from dreamlabel.core.progress import Progress, silent
from dreamlabel.core.ragged import Ragged
from dreamlabel.encoders.base import encode_in_chunks, utf8, word_texts
from dreamlabel.encoders.shapes import SHAPE_FLAGS, shape_flags

OFFLINE, OWN_WORDS = "offline", "words"
RECIPE = "1"  # saved models depend on every column: any change to the vectors needs a new number
COLUMNS, OWN_COLUMNS = 1024, 2048
PAIR_WEIGHT = 0.5
STATIC_COLUMNS = 40

# Scripts without spaces are read as single characters and overlapping pairs.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_TOKEN = regex.compile(rf"(?V1)[[\p{{L}}\p{{M}}\p{{N}}]--{_UNSPACED}]{{1,40}}|\S")
_PAIR = regex.compile(_UNSPACED * 2)

# What describes a word: (where to look from it, what to take there, weight).
_VIEWS = ("word", "first3", "first5", "last2", "last3", "outline")
_WORD_FEATURES = (
    *((0, view, 1.0) for view in _VIEWS),
    *((step, view, 1 / abs(step)) for step in (-2, -1, 1, 2) for view in ("word", "outline")),
)
_REACH = 2


class OfflineEncoder:
    def __init__(self, name: str = OFFLINE, *, by_word: bool) -> None:
        self.name, self.revision, self.by_word = name, RECIPE, by_word
        self.flags = SHAPE_FLAGS if by_word else 0

    def encode(self, passages: Sequence[Passage], progress: Progress = silent) -> Ragged:
        """For a word, the two are the same: it is known by itself and its neighbours."""
        rows = _word_rows if self.by_word else _document_row if self.name == OFFLINE else _own_words_row
        return encode_in_chunks(lambda chunk: list(map(rows, chunk)), passages, self.by_word, progress)


def static_word_vectors(words: list[str]) -> np.ndarray:
    """Word vectors with no context, for a student that reads a document word by word. Each has length 1."""
    tokens = (_token_vector(_fold(word)[:40]) for word in words)
    rows = np.array([np.bincount(at % STATIC_COLUMNS, weights, STATIC_COLUMNS) for at, weights in tokens])
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-12)


def _document_row(passage: Passage) -> np.ndarray:
    """The sum of the tokens' vectors, each times the root of its count, at length 1."""
    text = _fold(passage.text)
    counts = Counter(_TOKEN.findall(text) + _PAIR.findall(text, overlapped=True) or [""])
    columns, weights = zip(*map(_token_vector, counts), strict=True)
    repeats = np.repeat(np.sqrt(list(counts.values())), [len(part) for part in columns])
    row = np.bincount(np.concatenate(columns), np.concatenate(weights) * repeats, COLUMNS)
    return row[None] / (np.sqrt(np.square(row).sum()) or 1)


def _own_words_row(passage: Passage) -> np.ndarray:
    """Whole words and their pairs, by the logarithm of their counts. Long ones are rarer, and weigh more."""
    words = _TOKEN.findall(_fold(passage.text)) or [""]
    counts = Counter([*zip(words), *pairwise(words)])
    sizes = np.array([min(*map(len, key), 8) * (PAIR_WEIGHT if key[1:] else 1) or 1 for key in counts])
    hashes = _hashes(map(" ".join, counts))
    row = np.bincount(
        hashes % OWN_COLUMNS, _signs(hashes) * sizes * np.log1p(list(counts.values())), OWN_COLUMNS
    )
    return row[None] / (np.linalg.norm(row) or 1)


@lru_cache(maxsize=1 << 15)
def _token_vector(token: str) -> tuple[np.ndarray, np.ndarray]:
    """Columns and weights of a token and its n-grams. Long words are rarer, so they weigh more."""
    marked = f"<{token}>"
    grams = [marked[at : at + size] for size in (3, 4, 5) for at in range(len(marked) - size + 1)]
    hashes = _hashes([f"word {token}", *grams])
    weights = np.array([2.0] + [1.0] * len(grams))
    length = min(len(token), 8) or 1
    return hashes % COLUMNS, _signs(hashes) * weights * (length / np.square(weights).sum()) ** 0.5


def _word_rows(passage: Passage) -> np.ndarray:
    words = word_texts(passage)
    edge = [""] * _REACH
    offered = np.array([_word_hashes(word) for word in edge + words + edge])
    steps, _, weights = zip(*_WORD_FEATURES, strict=True)
    positions = np.arange(len(words))[:, None]
    hashes = offered[positions + _REACH + np.array(steps), np.arange(len(steps))]
    rows = np.zeros((len(words), COLUMNS), np.float32)
    np.add.at(rows, (positions, hashes % (COLUMNS - SHAPE_FLAGS)), _signs(hashes) * np.array(weights))
    rows[:, -SHAPE_FLAGS:] = shape_flags(words)
    return rows.astype(np.float16)


@lru_cache(maxsize=1 << 15)
def _word_hashes(word: str) -> np.ndarray:
    """The hash that each feature takes when it looks at this word."""
    folded = _fold(word)
    parts = (folded, folded[:3], folded[:5], folded[-2:], folded[-3:], _outline(word))
    seen = dict(zip(_VIEWS, parts, strict=True))
    return _hashes(f"{step} {view} {seen[view]}" for step, view, _ in _WORD_FEATURES)


def _outline(word: str) -> str:
    """McCoy-2 gives AaAa-0."""
    kinds = ("A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in word)
    return "".join(kind for kind, _ in groupby(kinds))


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _hashes(features: Iterable[str]) -> np.ndarray:
    """CRC-32 is linear, so like strings would collide in step; the multiplication breaks that."""
    mixed = (crc32(utf8(feature)) * 0x9E3779B97F4A7C15 for feature in features)
    return np.array([(value >> 32) & 0xFFFFFFFF for value in mixed], np.int64)


def _signs(hashes: np.ndarray) -> np.ndarray:
    return 1 - 2 * (hashes >> 31)
