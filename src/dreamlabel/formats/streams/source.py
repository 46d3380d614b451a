"""A file as text that can be gone through again and again, and is never held whole."""

import gzip
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Self, cast
from weakref import finalize

from dreamlabel.core.errors import DreamlabelError, located
from dreamlabel.formats import base
from dreamlabel.formats.base import Notes
from dreamlabel.formats.streams import decoding

LARGEST_FILE = 2 * 1024**3  # bytes, once unpacked
_HEAD_CHARACTERS = 200_000
CHUNK = 1024**2
# Not str.splitlines, which also breaks at characters that belong to a text, such as U+2028.
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
_FENCE = re.compile(r"\s*(```\w*)[ \t]*[\r\n]")
_CLOSING_FENCE = "\n```"

Chunks = Callable[[], Iterator[bytes]]  # each call starts from the beginning


@dataclass(frozen=True)
class Source:
    name: str
    pieces: Callable[[], Iterator[str]]  # each call starts from the beginning

    def place(self, line: int) -> str:
        return f"{self.name}, line {line}"

    def lines(self) -> Iterator[str]:
        """Each line, with its line end."""
        begun, done = "", 0
        for piece in filter(None, self.pieces()):
            lines = _LINE.findall(piece)
            begun += lines[0]
            self.check_row(len(begun), done + 1, "line")
            lines[0] = begun
            begun = "" if lines[-1].endswith(("\r", "\n")) else lines.pop()
            done += len(lines)
            yield from lines
        if begun:
            yield begun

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
        text = ""
        for piece in self.pieces():
            if len(text := text + piece) > _HEAD_CHARACTERS:
                start = text[:_HEAD_CHARACTERS]
                return Excerpt.of(self.name, start[: start.rfind("\n") + 1] or start)
        return Excerpt.of(self.name, text)

    def without(self, start: int, stop: int) -> "Source":
        """With these characters cut out."""

        def pieces() -> Iterator[str]:
            at = 0
            for piece in self.pieces():
                yield piece[: max(0, start - at)] + piece[max(0, stop - at) :]
                at += len(piece)

        return Source(self.name, pieces)

    def unfenced(self) -> "Source":
        """Without the ``` lines that a table brings along from a chat. The others keep their numbers."""
        if (opening := _FENCE.match(self.head().text)) is None:
            return self
        length, end, tail, ending = 0, 0, "", ""
        for piece in self.pieces():
            length, tail = length + len(piece), tail[-len(_CLOSING_FENCE) :] + piece
            if piece.strip():
                ending = tail.rstrip()
                end = length - len(tail) + len(ending)
        if not ending.endswith(_CLOSING_FENCE):
            return self
        return self.without(end - 3, length).without(*opening.span(1))


@dataclass(frozen=True)
class Excerpt(Source):
    """A source that is short enough to hold."""

    text: str

    @classmethod
    def of(cls, name: str, text: str) -> Self:
        return cls(name, lambda: iter([text]), text)


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def extension(path: Path) -> str:
    """The part of the name that tells the format: ".csv" for "a.CSV.gz"."""
    return (path.with_suffix("") if is_gzipped(path) else path).suffix.lower()


def load(path: Path, encoding: str | None, notes: Notes) -> Source:
    chunks = partial(_located_chunks, path) if path.is_file() else Spooled(_located_chunks(path))
    return checked(chunks, path.name, encoding, notes)


def checked(chunks: Chunks, name: str, given: str | None, notes: Notes) -> Source:
    """All of it is decoded once, so that a fault far down is told before any layout is judged."""
    encoding = given or decoding.detect(chunks())

    def pieces() -> Iterator[str]:
        rest = decoding.decoded(chunks(), encoding, name)
        return chain([next(rest, "").removeprefix("\ufeff")], rest)

    if not sum(bool(piece.strip()) for piece in pieces()):
        raise DreamlabelError(f"{name}: the file is empty.")
    if not given:
        decoding.note_guess(encoding, pieces(), name, notes)
    return Source(name, pieces)


def load_text(path: Path, given: str | None, notes: Notes, *, keeps_mark: bool = False) -> str:
    """One file among a folder's. It may be empty."""
    chunks = list(_located_chunks(path))
    encoding = given or decoding.detect(iter(chunks))
    text = "".join(decoding.decoded(iter(chunks), encoding, str(path)))
    if not given:
        decoding.note_guess(encoding, [text], str(path), notes)
    return text if keeps_mark else text.removeprefix("\ufeff")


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
