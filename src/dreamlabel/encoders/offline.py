"""An encoder with nothing to download: words and character n-grams, hashed into columns with a sign."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from zlib import crc32

import numpy as np
import regex

from dreamlabel.core.items import Passage
from dreamlabel.core.progress import Progress, silent
from dreamlabel.core.ragged import Ragged
from dreamlabel.encoders.base import encode_in_chunks, utf8, word_texts
from dreamlabel.encoders.shapes import SHAPE_FLAGS, shape_flags

OFFLINE = "offline"
RECIPE = "1"  # saved models depend on every column: any change to the vectors needs a new number

DOCUMENT_COLUMNS = 1024
WORD_COLUMNS = 512
_TOKEN = regex.compile(r"[\p{L}\p{M}\p{N}]+|\S")

Features = tuple[np.ndarray, np.ndarray]  # hashes and their weights


class OfflineEncoder:
    def __init__(self, *, by_word: bool) -> None:
        self.name, self.revision, self.by_word = OFFLINE, RECIPE, by_word
        self.flags = SHAPE_FLAGS if by_word else 0

    def encode(self, passages: Sequence[Passage], progress: Progress = silent) -> Ragged:
        rows = _word_rows if self.by_word else _document_row
        return encode_in_chunks(lambda chunk: list(map(rows, chunk)), passages, self.by_word, progress)


def _document_row(passage: Passage) -> np.ndarray:
    counts = Counter(_TOKEN.findall(_fold(passage.text)) or [""])
    features = [_token_features(token) for token in counts]
    hashes = np.concatenate([hashes for hashes, _ in features])
    weights = np.concatenate([w * n**0.5 for (_, w), n in zip(features, counts.values(), strict=True)])
    row = np.bincount(hashes % DOCUMENT_COLUMNS, weights * _signs(hashes), DOCUMENT_COLUMNS)
    return row[None] / (np.sqrt(np.square(row).sum()) or 1)


@lru_cache(maxsize=1 << 15)
def _token_features(token: str) -> Features:
    marked = f"<{token}>"
    grams = [marked[at : at + size] for size in (3, 4) for at in range(len(marked) - size + 1)]
    return _hashes([marked, *grams]), np.ones(1 + len(grams))


def _word_rows(passage: Passage) -> np.ndarray:
    words = word_texts(passage)
    own = np.array([_word_hashes(word) for word in ["", *words, ""]])
    hashes = np.hstack([own[1:-1, :-4], own[:-2, -4:-2], own[2:, -2:]])
    rows = np.zeros((len(words), WORD_COLUMNS), np.float32)
    np.add.at(rows, (np.arange(len(words))[:, None], hashes % WORD_COLUMNS), _signs(hashes))
    return np.hstack([rows, shape_flags(words)])


@lru_cache(maxsize=1 << 15)
def _word_hashes(word: str) -> np.ndarray:
    folded, outline = _fold(word), _outline(word)
    parts = [folded, folded[:3], folded[-2:], folded[-3:], outline, folded, outline, folded, outline]
    return _hashes(f"{role} {part}" for role, part in enumerate(parts))


def _outline(word: str) -> str:
    """ "McCoy-2" gives "AaAa-0"."""
    kinds = ("A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in word)
    return "".join(kind for kind, _ in groupby(kinds))


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _hashes(features: Iterable[str]) -> np.ndarray:
    return np.array([crc32(utf8(feature)) for feature in features], np.int64)


def _signs(hashes: np.ndarray) -> np.ndarray:
    return 1 - 2 * (hashes >> 31)
