"""Bytes as text, a line at a time."""

import re
from collections.abc import Iterable, Iterator
from io import BufferedIOBase, TextIOWrapper
from itertools import chain

import chardet

from dreamlabel.core.chunks import chunks as batches
from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.formats.base import Notes

_NOT_ASCII = re.compile("[^\0-\x7f]")
_STRETCH = re.compile(rb"(?s).{1,200}\S*")  # it ends at a space, so never inside a character
# A short text fits many code pages, so of the old ones only Excel for Mac's is a candidate.
_ERAS = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC
_RARE = ["mac-cyrillic", "mac-greek", "mac-iceland", "mac-latin2", "mac-turkish"]
_ADVICE = "The file is binary or damaged, or it needs another --encoding, such as cp1252."


def detect(chunks: Iterable[bytes]) -> str:
    """chardet weighs only the first bytes that it is shown, so it gets those that tell, however far down."""
    stretches = filter(_tells, chain.from_iterable(map(_STRETCH.findall, filter(_tells, chunks))))
    sample = b"".join(next(batches(stretches, chardet.DEFAULT_MAX_BYTES, len), []))
    # UTF-8 with a stray byte is refused at that byte: a code page would garble every other line.
    letters = _NOT_ASCII.findall(sample.decode("utf-8", "replace"))
    if 3 * letters.count("\ufffd") < len(letters) and b"\0" not in sample:
        return "utf-8"
    found = chardet.detect(sample, prefer_superset=True, encoding_era=_ERAS, exclude_encodings=_RARE)
    return found["encoding"] or "utf-8"


def decoded(chunks: Iterator[bytes], encoding: str, name: str, longest: int) -> Iterator[str]:
    """Each line with its line end. One of over `longest` characters comes in pieces."""
    text, line = _as_text(chunks, encoding), 1
    try:
        while piece := text.readline(longest):
            if "\0" in piece:
                raise DreamlabelError(f"{name}, line {line}: holds a NUL byte. {_ADVICE}")
            line += piece[-1] in "\r\n"
            yield piece
    except UnicodeDecodeError as error:
        sound = error.object[: error.start]  # of the chunk at hand
        line += line_ends(sound.decode(error.encoding if "utf" in error.encoding else "ascii", "ignore"))
        fault = f"the byte 0x{error.object[error.start]:02x} is not valid {encoding}"
        raise DreamlabelError(f"{name}, line {line}: {fault}. {_ADVICE}") from None
    except UnicodeError as error:
        raise DreamlabelError(f"{name}, line {line}: not valid {encoding} ({error}). {_ADVICE}") from None


def note_guess(encoding: str, pieces: Iterable[str], name: str, notes: Notes) -> None:
    guess = f"Encoding: {encoding}, a guess"
    # A folder may have thousands of such files.
    if encoding.lower().startswith("utf") or any(line.startswith(guess) for line in notes.lines):
        return
    if found := next(filter(None, map(_NOT_ASCII.search, pieces)), None):
        shown = shorten(" ".join(found.string[max(0, found.start() - 12) : found.start() + 12].split()))
        notes.add(f"{guess}, which reads {shown} in {name}. If letters look wrong, set --encoding.")


def line_ends(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n")


def _tells(content: bytes) -> bool:
    """Plain ASCII fits every encoding. UTF-16 has NULs, and ISO-2022-JP shifts with ESC $."""
    return not content.isascii() or b"\0" in content or b"\x1b$" in content


class _Stream(BufferedIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)

    def readable(self) -> bool:
        return True

    def read1(self, size: int = -1) -> bytes:
        return next(self._chunks, b"")


def _as_text(chunks: Iterator[bytes], encoding: str) -> TextIOWrapper:
    first = next(chunks, b"")
    try:
        mark = "".encode(encoding)  # UTF-16 insists on one
        opening = first if first.startswith((mark, mark[::-1])) else mark + first
        return TextIOWrapper(_Stream(chain([opening], chunks)), encoding, newline="")  # type: ignore[arg-type]
    except (LookupError, ValueError):
        raise DreamlabelError(f"unknown --encoding {shorten(encoding)}. Try utf-8 or cp1252.") from None
