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
# ISO-2022-JP is ASCII but for its shifts, "ESC $" and "ESC (". A terminal's codes are no shifts.
_PLAIN_RUN = re.compile(rb"(?:[^\0\x1b\x80-\xff]++|\x1b(?![$(])|\x1b\(B(?=\x1b\[))++")
_CONTEXT = 40  # bytes that are kept at each end of such a run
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
    """chardet weighs only the first bytes that it is shown, so what fits every encoding is left out."""
    sample = b""
    while len(sample) <= chardet.DEFAULT_MAX_BYTES and (chunk := next(chunks, b"")):
        is_plain = sample and chunk.isascii() and b"\x1b" not in chunk  # far quicker than the pattern
        sample += _ends(chunk) if is_plain else chunk
        sample = sample[:_OPENING] + _PLAIN_RUN.sub(lambda run: _ends(run[0]), sample[_OPENING:])
    # chardet names none for a binary file, but also for a text that begins like one, as "BMW" does.
    found = _detect(sample)["encoding"] or "utf-8"
    if _is_unicode(found):
        return found
    # For one stray byte it gives up on UTF-8, and a code page would garble every other line.
    letters = _NOT_ASCII.findall(sample.decode("utf-8", "replace"))
    return "utf-8" if 3 * letters.count("\ufffd") < len(letters) else found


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
    if _is_unicode(encoding) or any(line.startswith(guess) for line in notes.lines):
        return
    for piece in pieces:
        if not piece.isascii() and (found := _NOT_ASCII.search(piece)):
            shown = shorten(" ".join(piece[max(0, found.start() - 12) : found.start() + 12].split()))
            notes.add(f"{guess}, which reads {shown} in {name}. If letters look wrong, set --encoding.")
            return


def line_ends(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n")


def _is_unicode(encoding: str) -> bool:
    return encoding.lower().startswith("utf")


def _ends(run: bytes) -> bytes:
    """What goes is a multiple of four bytes, so that UTF-16 and UTF-32 stay in step."""
    return run[:_CONTEXT] + run[_CONTEXT + max(0, len(run) - 2 * _CONTEXT) // 4 * 4 :]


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
