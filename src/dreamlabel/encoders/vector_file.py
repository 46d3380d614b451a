"""Word vectors in the text format of word2vec, fastText and GloVe: a word and its numbers on each line."""

import gzip
import hashlib
import zlib
from array import array
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice, takewhile
from pathlib import Path
from unicodedata import normalize

import numpy as np

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.encoders.cache import cached_arrays
from dreamlabel.encoders.static import unit_scale

MOST_NUMBERS = 10**9
WIDEST = 4096
_LONGEST_LINE = 50 * WIDEST
_GLANCE = 100  # words
_LAYOUT = "A word-vector file is text, with a word and its numbers on each line, and spaces between them."


class VectorFile:
    """A word that is not in it is tried in lower case, and failing that is all zeros."""

    def __init__(self, path: Path, expected: str | None) -> None:
        self.digest = _digest(path)
        if expected not in (None, self.digest):
            raise DreamlabelError(
                f"the word vectors in {path} have changed since they were chosen, so they would not fit. "
                "Put the earlier file back, or start again with this one."
            )
        arrays = cached_arrays(("vector file", self.digest), partial(self._parsed, path))
        self._table = arrays["table"]
        self._rows: dict[str, int] = {}
        for row, word in enumerate(arrays["words"].tobytes().decode().split("\n")):
            self._rows.setdefault(word, row)

    def __call__(self, words: list[str]) -> np.ndarray:
        composed = (normalize("NFC", word) for word in words)
        rows = np.array([self._rows.get(word, self._rows.get(word.lower(), -1)) for word in composed], int)
        return self._table[rows] * (rows >= 0)[:, None]

    def _parsed(self, path: Path) -> dict[str, np.ndarray]:
        words, numbers = [], array("f")
        for word, vector in _entries(path):
            words.append(word)
            numbers.frombytes(vector.tobytes())
        if _digest(path) != self.digest:
            raise DreamlabelError(f"{path} changed while it was read. Try again.")
        table = unit_scale(np.frombuffer(numbers, np.float32).reshape(len(words), -1))
        return {"table": table, "words": np.frombuffer("\n".join(words).encode(), np.uint8)}


def check_start(path: Path) -> None:
    """Refuse, from its first lines, a file that holds no word vectors."""
    list(islice(_entries(path), _GLANCE))


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:32]
    except OSError as error:
        raise DreamlabelError(f"{path}: cannot be read: {error.strerror}.") from None


def _entries(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    lines = _lines(path)
    place, fields = first = next(lines, (str(path), []))
    if len(fields) == 2 and all(field.isdigit() and len(field) < 19 for field in fields):
        promised, width = map(int, fields)
    else:
        promised, width = None, len(list(takewhile(_is_number, fields[:0:-1])))
        lines = chain([first], lines)
    if not width:
        raise DreamlabelError(f"{place}: no word vector here. {_LAYOUT}")
    if width > WIDEST:
        raise DreamlabelError(f"{place}: vectors of {width:,} numbers, but the limit is {WIDEST:,}.")
    count = 0
    for count, (place, fields) in enumerate(lines, 1):
        if max(count, promised or 0) * width > MOST_NUMBERS:
            raise DreamlabelError(f"{path}: over the limit of {MOST_NUMBERS:,} numbers. Keep fewer words.")
        yield _entry(fields, width, place)
    if promised not in (None, count):
        raise DreamlabelError(
            f"{path}: the first line promises {promised:,} words, but there are {count:,}. "
            "If the file was cut on purpose, delete that line."
        )
    if not count:
        raise DreamlabelError(f"{path}: there are no words in it.")


def _entry(fields: list[bytes], width: int, place: str) -> tuple[str, np.ndarray]:
    """A word may hold spaces, but then it cannot end in a number, which would be one too many."""
    word, numbers = fields[:-width], fields[-width:]
    if not word or (word[1:] and _is_number(word[-1])):
        raise DreamlabelError(f"{place}: expected a word and {width} numbers, but found {len(fields) - 1}.")
    try:
        with np.errstate(over="ignore"):
            vector = np.array(list(map(float, numbers)), np.float32)
    except ValueError:
        bad = next(number for number in numbers if not _is_number(number))
        raise DreamlabelError(f"{place}: {shorten(bad.decode())} is not a number such as -0.25.") from None
    if not np.isfinite(vector).all():
        raise DreamlabelError(f"{place}: holds NaN or infinity.")
    return normalize("NFC", b" ".join(word).decode()), vector


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _lines(path: Path) -> Iterator[tuple[str, list[bytes]]]:
    """Each line that is not blank, split as bytes: to Python's strings, a no-break space would end a word."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape") as file:
            for number, line in enumerate(iter(partial(file.readline, _LONGEST_LINE), ""), 1):
                place = f"{path}, line {number}"
                if len(line) == _LONGEST_LINE:
                    raise DreamlabelError(f"{place}: too long for a word vector. {_LAYOUT}")
                if fields := line.encode().split():
                    yield place, fields
    except UnicodeEncodeError:
        raise DreamlabelError(f"{place}: not UTF-8. Save the vectors as UTF-8 text, not binary.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise DreamlabelError(f"{path}: not a whole gzip file ({error}).") from None
    except OSError as error:
        raise DreamlabelError(f"{path}: cannot be read: {error.strerror}.") from None
