"""Bytes as text, a piece at a time."""

import codecs
import re
from collections.abc import Iterable, Iterator
from functools import partial
from io import IncrementalNewlineDecoder
from itertools import chain

import chardet

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.formats.base import Notes

_NOT_ASCII = re.compile("[^\0-\x7f]")
_ESCAPE = b"\x1b"  # ISO 2022 is ASCII but for these
_OPENING = 4096  # bytes, among which a mark or a declaration would be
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


def detect(chunks: Iterator[bytes]) -> str:
    """Plain ASCII fits every encoding, so chardet is shown the first chunk that is not."""
    sample = first = next(chunks, b"")
    while sample.isascii() and (chunk := next(chunks, b"")):
        if not chunk.isascii() or (_ESCAPE in chunk and _ESCAPE not in sample):
            sample = first[:_OPENING] + chunk
    # What lies past max_bytes tells chardet that the last character may be cut.
    more = next(chunks, b"")
    found = _detect(sample + more, max_bytes=len(sample) + len(more) // 2 + 1)["encoding"]
    # chardet names none for a binary file, but also for a text that begins like one, as "BMW" does.
    return found or "utf-8"


def decoded(chunks: Iterator[bytes], encoding: str, name: str) -> Iterator[str]:
    """No piece is empty, or ends between the two characters of a line end."""
    first, line = next(chunks, b""), 1
    decoder = IncrementalNewlineDecoder(_decoder(encoding, first), translate=False)
    for chunk in chain([first], chunks, [b""]):
        state = decoder.getstate()
        try:
            piece = decoder.decode(chunk, final=not chunk)
        except UnicodeDecodeError as error:
            decoder.setstate(state)
            sound = decoder.decode(chunk[: max(0, len(chunk) - len(error.object) + error.start)])
            line += line_ends(sound) + decoder.getstate()[1] % 2  # the last bit is a "\r" held back
            raise DreamlabelError(
                f"{name}, line {line}: the byte 0x{error.object[error.start]:02x} is not valid {encoding}. "
                "The file is binary or damaged, or it needs another --encoding, such as cp1252."
            ) from None
        except UnicodeError:
            raise _unknown(encoding) from None
        if (position := piece.find("\0")) >= 0:
            raise DreamlabelError(
                f"{name}, line {line + line_ends(piece[:position])}: holds a NUL byte. "
                "The file is binary or damaged, or it needs another --encoding."
            )
        line += line_ends(piece)
        if piece:
            yield piece


def note_guess(encoding: str, pieces: Iterable[str], name: str, notes: Notes) -> None:
    guess = f"Encoding: {encoding}, a guess"
    # A folder may have thousands of such files.
    if encoding.lower().startswith("utf") or any(line.startswith(guess) for line in notes.lines):
        return
    for piece in pieces:
        if not piece.isascii() and (found := _NOT_ASCII.search(piece)):
            shown = shorten(" ".join(piece[max(0, found.start() - 12) : found.start() + 12].split()))
            notes.add(f"{guess}, which reads {shown} in {name}. If letters look wrong, set --encoding.")
            return


def line_ends(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n")


def _decoder(encoding: str, opening: bytes) -> codecs.IncrementalDecoder:
    try:
        mark = "".encode(encoding)  # also refuses a codec that is not for text, such as base64
        decoder = codecs.getincrementaldecoder(encoding)()
    except (LookupError, ValueError):
        raise _unknown(encoding) from None
    if not opening.startswith((mark, mark[::-1])):
        decoder.decode(mark)  # or UTF-16 would insist on one
    return decoder


def _unknown(encoding: str) -> DreamlabelError:
    return DreamlabelError(f"unknown --encoding {shorten(encoding)}. Try utf-8 or cp1252.")
