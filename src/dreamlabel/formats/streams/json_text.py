"""The values in a JSON text, however they are laid out: one a line, in an array, or in one document.

The standard library parses each one. ijson would refuse NaN, and silently turn half an emoji into "?".
"""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any, TextIO

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.formats.streams.decoding import line_ends
from dreamlabel.formats.streams.source import Source

DEEPEST = 50  # lists and objects inside each other
TOO_DEEP = f"lists and objects are nested more than {DEEPEST} deep, which is the limit."

# Files joined end to end keep their byte order marks, and lines cut from an array their commas.
# People add comment lines.
_GAP = re.compile(r"(?:[\s\ufeff,]+|(?://|#)[^\r\n]*)*+")
# Legal inside a JSON string, but a line end to Python's splitlines and to some editors.
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")
_LONGEST_TOKEN = 16  # of those that a cut can spoil unseen, as in -Infinity or an escaped emoji


def one_line(value: Any) -> str:
    line = json.dumps(value, ensure_ascii=False)
    return _LINE_BREAKS.sub(lambda found: f"\\u{ord(found.group()):04x}", line)


def write_lines(stream: TextIO, objects: Iterable[Any]) -> int:
    written = 0
    for fields in objects:
        stream.write(one_line(fields) + "\n")
        written += 1
    return written


def write_array(stream: TextIO, objects: Iterable[Any]) -> int:
    written = 0
    stream.write("[")
    for fields in objects:
        stream.write((",\n" if written else "\n") + one_line(fields))
        written += 1
    stream.write("\n]\n")
    return written


def parse(text: str) -> Any:
    """One value, with nothing after it."""
    value = (cursor := _Cursor(iter([text]))).take()
    if cursor.skip():
        raise DreamlabelError(f"not valid JSON: {shorten(text)}.")
    return value


class _Cursor:
    """A place in a text, of which it holds the value at hand and a little more."""

    def __init__(self, pieces: Iterator[str]) -> None:
        self._pieces, self._text = pieces, next(pieces)
        self._position, self.line = 0, 1
        self._indent = 0  # how much of the first line in `_text` has been let go

    def skip(self, characters: int = 0) -> str:
        """Go past so many, and any gap. Returns the next character."""
        self._move(self._position + characters)
        while True:
            end = _GAP.match(self._text, self._position).end()  # type: ignore[union-attr]
            if not (self._is_near_end(end) and self._read_on()):
                self._move(end)
                return self._text[end : end + 1]

    def take(self) -> Any:
        """The value that starts here."""
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._position)
            except json.JSONDecodeError as error:
                may_be_cut = self._is_near_end(error.pos) or error.msg.startswith("Unterminated")
                if not (may_be_cut and self._read_on()):
                    raise self._invalid(error.msg.removesuffix(" at"), error.pos) from None
            except RecursionError:
                raise DreamlabelError(TOO_DEEP) from None
            except DreamlabelError:
                raise
            except ValueError:
                raise DreamlabelError("a number has too many digits. Put it in quotes.") from None
            else:
                self._move(end)
                return value

    def _invalid(self, cause: str, position: int) -> DreamlabelError:
        self._move(position)
        column = self._column(position) + 1
        return DreamlabelError(f"not valid JSON ({cause} at line {self.line}, character {column}).")

    def _column(self, position: int) -> int:
        start = max(self._text.rfind(mark, 0, position) for mark in "\r\n") + 1
        return position - start + (0 if start else self._indent)

    def _move(self, position: int) -> None:
        self.line += line_ends(self._text[self._position : position])
        self._position = position

    def _is_near_end(self, position: int) -> bool:
        return position + _LONGEST_TOKEN > len(self._text)

    def _read_on(self) -> bool:
        """At least double what lies ahead, so that a long value is tried only a few times."""
        more, missing = [], len(self._text) - self._position
        for piece in self._pieces:
            more.append(piece)
            if (missing := missing - len(piece)) < 0:
                break
        if more:
            self._indent = self._column(self._position)
            self._text, self._position = "".join([self._text[self._position :], *more]), 0
        return bool(more)


def values(source: Source) -> Iterator[tuple[str, Any]]:
    """Each value with its place. The items of an array come one by one."""
    cursor, numbers = _Cursor(source.pieces()), count(1)
    in_array = has_bare_texts = False
    ahead = cursor.skip()
    while ahead:
        if ahead == ("]" if in_array else "["):
            in_array = not in_array
            ahead = cursor.skip(1)
            # Lines such as ["So good", "praise"] are rows, and their labels must not become texts.
            if ahead and not in_array and has_bare_texts:
                raise DreamlabelError(
                    f'{source.place(cursor.line)}: each line is a list. Write {{"text": …, "label": …}}.'
                )
            continue
        place = source.place(cursor.line) + (f", item {next(numbers)}" if in_array else "")
        with located(place):
            value = cursor.take()
        has_bare_texts |= in_array and not isinstance(value, dict)
        yield place, value
        ahead = cursor.skip()
    if in_array:
        raise DreamlabelError(
            f"{source.place(cursor.line)}: the array is never closed. Is the file cut short?"
        )


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if fields.setdefault(key, value) != value and value is not fields[key]:
            raise DreamlabelError(f"the key {shorten(key)} is there twice, with different values.")
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_once_each, strict=False)
