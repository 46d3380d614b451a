"""A file as text that can be gone through again and again, and is never held whole."""

import gzip
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from io import StringIO
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Self, cast
from weakref import finalize

from dreamlabel.core.chunks import chunks as batches
from dreamlabel.core.errors import DreamlabelError, located
from dreamlabel.formats import base
from dreamlabel.formats.base import Notes
from dreamlabel.formats.streams import decoding

LARGEST_FILE = 2 * 1024**3  # bytes, once unpacked
_HEAD_CHARACTERS = 200_000
CHUNK = 1024**2
_PIECE = 2**18  # characters
_FENCE = re.compile(r"\s*(```\w*)[ \t]*[\r\n]")

Chunks = Callable[[], Iterator[bytes]]  # each call starts from the beginning


@dataclass(frozen=True)
class Source:
    name: str
    read: Callable[[int], Iterator[str]]  # the lines from the beginning, each cut up at so many characters

    def place(self, line: int) -> str:
        return f"{self.name}, line {line}"

    def pieces(self) -> Iterator[str]:
        """The text in pieces of bounded size, however long its lines are."""
        return map("".join, batches(self.read(_PIECE), _PIECE, len))

    def lines(self) -> Iterator[str]:
        """Each line, with its line end."""
        for number, line in enumerate(self.read(base.LONGEST_ROW + 1), 1):
            self.check_row(len(line), number, "line")
            yield line

    def check_row(self, characters: int, line: int, what: str) -> None:
        if characters > base.LONGEST_ROW:
            raise self.too_long(line, what)

    def too_long(self, line: int, what: str) -> DreamlabelError:
        return DreamlabelError(
            f"{self.place(line)}: this {what} runs past the limit of {base.LONGEST_ROW:,} characters. "
            f"A text may have {base.LONGEST_TEXT:,}."
        )

    def head(self) -> "Excerpt":
        """The first lines, from which a layout is judged."""
        text = next(self.pieces(), "")
        if len(text) > _HEAD_CHARACTERS:
            text = text[: text.rfind("\n", 0, _HEAD_CHARACTERS) + 1 or _HEAD_CHARACTERS]
        return Excerpt.of(self.name, text)

    def without(self, start: int, stop: int) -> "Source":
        """With these characters cut out."""

        def read(longest: int) -> Iterator[str]:
            at = 0
            for line in self.read(longest):
                if kept := line[: max(0, start - at)] + line[max(0, stop - at) :]:
                    yield kept
                at += len(line)

        return Source(self.name, read)

    def unfenced(self) -> "Source":
        """Without the ``` lines that a table brings along from a chat. The others keep their numbers."""
        if (opening := _FENCE.match(self.head().text)) is None:
            return self
        length, closing, last = 0, 0, ""
        for line in self.read(_PIECE):
            if line.strip():
                closing, last = length, line
            length += len(line)
        return self.without(closing, length).without(*opening.span(1)) if last.rstrip() == "```" else self


@dataclass(frozen=True)
class Excerpt(Source):
    """A source that is short enough to hold."""

    text: str

    @classmethod
    def of(cls, name: str, text: str) -> Self:
        return cls(name, lambda _: StringIO(text, newline=""), text)


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def extension(path: Path) -> str:
    """The part of the name that tells the format: ".csv" for "a.CSV.gz"."""
    return (path.with_suffix("") if is_gzipped(path) else path).suffix.lower()


def load(path: Path, encoding: str | None, notes: Notes, earlier: str | None = None) -> Source:
    chunks = partial(_located_chunks, path) if path.is_file() else Spooled(_located_chunks(path))
    return checked(chunks, path.name, encoding, notes, earlier)


def checked(chunks: Chunks, name: str, given: str | None, notes: Notes, earlier: str | None = None) -> Source:
    """All of it is decoded once, so that a fault far down is told before any layout is judged."""
    encoding = given or decoding.detect(chunks())
    if earlier and not given and "utf" not in f"{encoding} {earlier}".lower() and encoding != "ascii":
        encoding = earlier  # the user's word on a like file beats a guess among code pages

    def read(longest: int) -> Iterator[str]:
        rest = decoding.decoded(chunks(), encoding, name, longest)
        return chain([next(rest, "").lstrip("\ufeff")], rest)

    source = Source(name, read)
    if not sum(bool(piece.strip()) for piece in source.pieces()):
        raise DreamlabelError(f"{name}: the file is empty.")
    if not given:
        decoding.note_guess(encoding, source.pieces(), name, notes)
    return source


def load_text(path: Path, given: str | None, notes: Notes, *, keeps_mark: bool = False) -> str:
    """One file among a folder's. It may be empty."""
    chunks = list(_located_chunks(path))
    encoding = given or decoding.detect(chunks)
    text = "".join(decoding.decoded(iter(chunks), encoding, str(path), _PIECE))
    if not given:
        decoding.note_guess(encoding, [text], str(path), notes)
    return text if keeps_mark else text.lstrip("\ufeff")


def check_size(size: int) -> None:
    if size > LARGEST_FILE:
        raise DreamlabelError(
            f"larger, unpacked, than the limit of {LARGEST_FILE:,} bytes. Split it into several files."
        )


def first_bytes(path: Path) -> bytes:
    with _explained(), path.open("rb") as stream:
        return stream.read(8)


def read_bytes(path: Path) -> bytes:
    for _ in _chunks(path) if is_gzipped(path) and path.is_file() else ():
        pass  # keeps nothing, so that a small file cannot fill the memory before it is refused
    return b"".join(_chunks(path))


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    with _explained():
        if path.is_dir():
            raise DreamlabelError("this is a folder. Leave out --format, or name the files in it.")
        check_size(path.stat().st_size)
        with gzip.open(path) if is_gzipped(path) else path.open("rb") as stream:
            yield cast(IO[bytes], stream)


def chunks_of(stream: IO[bytes]) -> Iterator[bytes]:
    size = 0
    while chunk := stream.read(CHUNK):
        check_size(size := size + len(chunk))
        yield chunk


class Spooled:
    """Bytes that wait on disk, from a pipe or an archive."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._file = TemporaryFile()  # noqa: SIM115
        finalize(self, self._file.close)
        self._file.writelines(chunks)

    def __call__(self) -> Iterator[bytes]:
        for start in range(0, self._file.seek(0, 2), CHUNK):
            self._file.seek(start)
            yield self._file.read(CHUNK)


def _located_chunks(path: Path) -> Iterator[bytes]:
    with located(str(path)):
        yield from _chunks(path)


def _chunks(path: Path) -> Iterator[bytes]:
    with opened(path) as stream:
        yield from chunks_of(stream)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise DreamlabelError("no such file.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise DreamlabelError(f"not a whole gzip file ({error}).") from None
    except OSError as error:
        raise DreamlabelError(f"cannot be read: {error.strerror or error}.") from None
