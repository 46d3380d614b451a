"""A file's bytes as text."""

import gzip
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import chardet

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.formats.base import Notes

LARGEST_FILE = 2 * 1024**3  # bytes, once unpacked
_HEAD_CHARACTERS = 200_000
_CHUNK = 1024**2
# Not str.splitlines, which also breaks at characters that belong to a text, such as U+2028.
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")


@dataclass(frozen=True)
class Source:
    name: str
    text: str

    def place(self, line: int) -> str:
        return f"{self.name}, line {line}"

    def lines(self) -> Iterator[str]:
        """Each line, with its line end."""
        return (match.group() for match in _LINE.finditer(self.text))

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
        data = _read_bytes(path)
    source = Source(path.name, _decode(data, encoding, path.name, notes).removeprefix("\ufeff"))
    if not source.text or source.text.isspace():
        raise DreamlabelError(f"{source.name}: the file is empty.")
    if (position := source.text.find("\0")) >= 0:
        raise DreamlabelError(
            f"{source.place(_last_line(source.text[:position]))}: holds a NUL byte. "
            "The file is binary or damaged, or it needs another --encoding."
        )
    return source


def _read_bytes(path: Path) -> bytearray:
    data = bytearray()
    try:
        if path.is_dir():
            raise DreamlabelError("this is a folder. Name the files in it.")
        with gzip.open(path) if is_gzipped(path) else path.open("rb") as stream:
            size = path.stat().st_size
            while max(size, len(data)) <= LARGEST_FILE:
                if not (chunk := stream.read(_CHUNK)):
                    return data
                data += chunk
    except FileNotFoundError:
        raise DreamlabelError("no such file.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise DreamlabelError(f"not a whole gzip file ({error}).") from None
    except OSError as error:
        raise DreamlabelError(f"cannot be read: {error.strerror or error}.") from None
    raise DreamlabelError(f"larger than the limit of {LARGEST_FILE:,} bytes. Split it into several files.")


def _decode(data: bytearray, given: str | None, name: str, notes: Notes) -> str:
    # Plain ASCII with a "+" or a "~{" in it can pass for the two that are left out.
    detect = partial(chardet.detect, prefer_superset=True, exclude_encodings=["utf-7", "hz"])
    # chardet names none for a binary file, but also for a text that begins like one, as "BMW" does.
    encoding = given or detect(data, max_bytes=len(data) + 1)["encoding"] or "utf-8"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line_number = _last_line(data[: error.start].decode(encoding, "replace"))
        raise DreamlabelError(
            f"{name}, line {line_number}: the byte 0x{data[error.start]:02x} is not valid {encoding}. "
            "The file is binary or damaged, or it needs another --encoding, such as cp1252."
        ) from None
    except (LookupError, ValueError):
        raise DreamlabelError(f"unknown --encoding {shorten(encoding)}. Try utf-8 or cp1252.") from None
    if not given and not text.isascii() and not encoding.lower().startswith("utf-8"):
        notes.add(f"Encoding: {encoding}, a guess. If letters look wrong, set --encoding.")
    return text


def _last_line(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n") + 1
