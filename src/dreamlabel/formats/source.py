"""A file's bytes as text."""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import chardet

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.formats.base import Notes

LARGEST_FILE = 2 * 1024**3  # bytes, once unpacked
_HEAD_CHARACTERS = 200_000
CHUNK = 1024**2
# Not str.splitlines, which also breaks at characters that belong to a text, such as U+2028.
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
_NOT_ASCII = re.compile("[^\0-\x7f]")
# A short text fits many code pages, so only the web's and Excel for Mac's are candidates.
# Plain ASCII with a "+" or a "~{" in it can pass for utf-7 or hz.
_detect = partial(
    chardet.detect,
    prefer_superset=True,
    encoding_era=chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC,
    exclude_encodings=[
        "utf-7",
        "hz",
        "mac-cyrillic",
        "mac-greek",
        "mac-iceland",
        "mac-latin2",
        "mac-turkish",
    ],
)
_FENCE = re.compile(r"\s*(```\w*)[ \t]*[\r\n]")


@dataclass(frozen=True)
class Source:
    name: str
    text: str

    def place(self, line: int) -> str:
        return f"{self.name}, line {line}"

    def lines(self) -> Iterator[str]:
        """Each line, with its line end."""
        return (match.group() for match in _LINE.finditer(self.text))

    def unfenced(self) -> "Source":
        """Without the ``` lines that a table brings along from a chat. The others keep their numbers."""
        opening = _FENCE.match(self.text)
        if opening is None or not (text := self.text.rstrip()).endswith("\n```"):
            return self
        return Source(self.name, text[: opening.start(1)] + text[opening.end(1) : -3])

    def head(self) -> "Source":
        """The first lines, from which a layout is judged."""
        if len(self.text) <= _HEAD_CHARACTERS:
            return self
        start = self.text[:_HEAD_CHARACTERS]
        return Source(self.name, start[: start.rfind("\n") + 1] or start)


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def extension(path: Path) -> str:
    """The part of the name that tells the format: ".csv" for "a.CSV.gz"."""
    return (path.with_suffix("") if is_gzipped(path) else path).suffix.lower()


def load(path: Path, encoding: str | None, notes: Notes) -> Source:
    with located(str(path)):
        data = read_bytes(path)
    return decoded(data, path.name, encoding, notes)


def decoded(data: bytes | bytearray, name: str, encoding: str | None, notes: Notes) -> Source:
    source = Source(name, _decode(data, encoding, name, notes).removeprefix("\ufeff"))
    if not source.text or source.text.isspace():
        raise DreamlabelError(f"{source.name}: the file is empty.")
    return source


def load_text(path: Path, encoding: str | None, notes: Notes, *, keeps_mark: bool = False) -> str:
    """One file among a folder's. It may be empty."""
    with located(str(path)):
        data = read_bytes(path)
    text = _decode(data, encoding, str(path), notes)
    return text if keeps_mark else text.removeprefix("\ufeff")


def check_size(size: int) -> None:
    if size > LARGEST_FILE:
        raise DreamlabelError(
            f"larger, unpacked, than the limit of {LARGEST_FILE:,} bytes. Split it into several files."
        )


def first_bytes(path: Path) -> bytes:
    with _explained(), path.open("rb") as stream:
        return stream.read(8)


def read_bytes(path: Path) -> bytearray:
    data = bytearray()
    with _explained():
        if path.is_dir():
            raise DreamlabelError("this is a folder. Leave out --format, or name the files in it.")
        check_size(path.stat().st_size)
        if is_gzipped(path) and path.is_file():
            _check_unpacked_size(path)
        with gzip.open(path) if is_gzipped(path) else path.open("rb") as stream:
            while chunk := stream.read(CHUNK):
                data += chunk
                check_size(len(data))
    return data


def line_ends(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n")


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


def _check_unpacked_size(path: Path) -> None:
    """A pass that keeps nothing, so that a small file cannot fill the memory before it is refused."""
    with gzip.open(path) as stream:
        while stream.read(CHUNK):
            check_size(stream.tell())


def _decode(data: bytes | bytearray, given: str | None, name: str, notes: Notes) -> str:
    # chardet names none for a binary file, but also for a text that begins like one, as "BMW" does.
    encoding = given or _detect(data, max_bytes=len(data) + 1)["encoding"] or "utf-8"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line_number = line_ends(data[: error.start].decode(encoding, "replace")) + 1
        raise DreamlabelError(
            f"{name}, line {line_number}: the byte 0x{data[error.start]:02x} is not valid {encoding}. "
            "The file is binary or damaged, or it needs another --encoding, such as cp1252."
        ) from None
    except (LookupError, ValueError):
        raise DreamlabelError(f"unknown --encoding {shorten(encoding)}. Try utf-8 or cp1252.") from None
    if (position := text.find("\0")) >= 0:
        raise DreamlabelError(
            f"{name}, line {line_ends(text[:position]) + 1}: holds a NUL byte. "
            "The file is binary or damaged, or it needs another --encoding."
        )
    if not given and not encoding.lower().startswith("utf") and (found := _NOT_ASCII.search(text)):
        sample = text[max(0, found.start() - 12) : found.start() + 12]
        guess = f"Encoding: {encoding}, a guess"
        # A folder may have thousands of such files.
        if not any(line.startswith(guess) for line in notes.lines):
            shown = shorten(" ".join(sample.split()))
            notes.add(f"{guess}, which reads {shown} in {name}. If letters look wrong, set --encoding.")
    return text
