"""The values in a JSON text, however they are laid out: one a line, in an array, or in one document."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice
from typing import Any, TextIO

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.formats.columns import is_text_name
from dreamlabel.formats.exchange.signs import tool_of
from dreamlabel.formats.fields import Entry, Fields
from dreamlabel.formats.objects import as_fields
from dreamlabel.formats.source import Source, line_ends
from dreamlabel.formats.values import TOO_DEEP

# Files joined end to end keep their byte order marks, and lines cut from an array their commas.
# People add comment lines.
_GAP = re.compile(r"(?:[\s\ufeff,]+|(?://|#)[^\r\n]*)*+")
# Legal inside a JSON string, but a line end to Python's splitlines and to some editors.
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")
_ROWS = {"data", "rows", "items", "records", "results", "examples", "documents"}
_ITEM_KEYS = {"tokens", "spans", "entities"}


def entries(source: Source) -> Iterator[Entry]:
    """Each object or text, with its place."""
    found = _values(source)
    head = list(islice(found, 2))
    with located(source.name):
        rows = _rows_of(head[0][1]) if len(head) == 1 and re.match(r"\s*\{", source.text) else None
    if rows is not None:
        head = [(f"{source.name}, item {number}", row) for number, row in enumerate(rows, 1)]
    for place, value in chain(head, found):
        with located(place):
            fields = as_fields(value)
        yield place, fields


def one_line(value: Any) -> str:
    line = json.dumps(value, ensure_ascii=False)
    return _LINE_BREAKS.sub(lambda found: f"\\u{ord(found.group()):04x}", line)


def write_lines(stream: TextIO, objects: Iterable[Fields]) -> int:
    written = 0
    for fields in objects:
        stream.write(one_line(fields) + "\n")
        written += 1
    return written


def write_array(stream: TextIO, objects: Iterable[Fields]) -> int:
    written = 0
    stream.write("[")
    for fields in objects:
        stream.write((",\n" if written else "\n") + one_line(fields))
        written += 1
    stream.write("\n]\n")
    return written


def parse(text: str) -> Any:
    """One value, with nothing after it."""
    value, end = _decode(text, 0)
    if text[end:].strip():
        raise DreamlabelError(f"not valid JSON: {shorten(text)}.")
    return value


class _Cursor:
    def __init__(self, text: str) -> None:
        self.text, self.position, self.line = text, 0, 1

    def move(self, position: int) -> str:
        """Go there and past any gap. Returns the next character."""
        end = _GAP.match(self.text, position).end()  # type: ignore[union-attr]
        self.line += line_ends(self.text[self.position : end])
        self.position = end
        return self.text[end : end + 1]


def _values(source: Source) -> Iterator[tuple[str, Any]]:
    cursor, numbers = _Cursor(source.text), count(1)
    in_array = has_bare_texts = False
    ahead = cursor.move(0)
    while ahead:
        if ahead == ("]" if in_array else "["):
            in_array = not in_array
            ahead = cursor.move(cursor.position + 1)
            # Lines such as ["So good", "praise"] are rows, and their labels must not become texts.
            if ahead and not in_array and has_bare_texts:
                raise DreamlabelError(
                    f'{source.place(cursor.line)}: each line is a list. Write {{"text": …, "label": …}}.'
                )
            continue
        place = source.place(cursor.line) + (f", item {next(numbers)}" if in_array else "")
        with located(place):
            value, end = _decode(source.text, cursor.position)
        has_bare_texts |= in_array and not isinstance(value, dict)
        yield place, value
        ahead = cursor.move(end)
    if in_array:
        raise DreamlabelError(
            f"{source.place(cursor.line)}: the array is never closed. Is the file cut short?"
        )


def _once_each(pairs: list[tuple[str, Any]]) -> Fields:
    fields: Fields = {}
    for key, value in pairs:
        if fields.setdefault(key, value) != value and value is not fields[key]:
            raise DreamlabelError(f"the key {shorten(key)} is there twice, with different values.")
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_once_each, strict=False)


def _decode(text: str, start: int) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, character {error.colno}"
        raise DreamlabelError(f"not valid JSON ({error.msg.removesuffix(' at')} at {where}).") from None
    except RecursionError:
        raise DreamlabelError(TOO_DEEP) from None
    except DreamlabelError:
        raise
    except ValueError:
        raise DreamlabelError("a number has too many digits. Put it in quotes.") from None


def _rows_of(document: Fields) -> list[Any] | None:
    """The rows of a table that is one object, as APIs and pandas write it. None if the object is an item."""
    if not document or document.keys() & _ITEM_KEYS or tool_of(document):
        return None
    parts = list(document.values())
    names, data = document.get("columns"), document.get("data")
    if _all(names, str) and _all(data, list):
        if any(len(row) != len(document["columns"]) for row in document["data"]):
            raise DreamlabelError('a row of "data" does not have a value for each of the "columns".')
        return [dict(zip(document["columns"], row, strict=True)) for row in document["data"]]
    if _all(parts, dict):
        if any(map(is_text_name, document)) and all(part.keys() == parts[0].keys() for part in parts):
            return [{name: column[key] for name, column in document.items()} for key in parts[0]]
        if all(any(map(is_text_name, part)) for part in parts):
            return [{"id": key} | part for key, part in document.items()]
    are_columns = (
        _all(parts, list) and len(set(map(len, parts))) == 1 and not any(_all(part, dict) for part in parts)
    )
    if are_columns and (len(parts) == 1 or any(map(_names_texts, document))):
        return [dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True)]
    if any(isinstance(document.get(key), str) for key in ("text", "id")):
        return None  # an item, which may have a list among its columns
    return _wrapped_rows(document)


def _wrapped_rows(document: Fields) -> list[Any] | None:
    """The one list of texts in an object. Where several may hold texts, none is picked."""
    found: dict[str, list[Any]] = {}
    has_own_text = any(is_text_name(key) and isinstance(part, str) for key, part in document.items())
    for key, part in document.items():
        if isinstance(part, dict):
            if key in _ROWS and (rows := _wrapped_rows(part)):
                found[key] = rows
        elif _all(part, dict) or _all(part, str):
            holds_texts = _all(part, dict) and any(map(is_text_name, part[0])) and not has_own_text
            if key in _ROWS or holds_texts or (_all(part, str) and _names_texts(key)):
                found[key] = part
    if not found and not has_own_text:
        found = {key: part for key, part in document.items() if _all(part, dict) or _all(part, str)}
    if len(found) > 1:
        raise DreamlabelError(
            f"the object holds several lists, {shorten(list(found))}. Save each as its own file."
        )
    return next(iter(found.values()), None)


def _names_texts(key: str) -> bool:
    return is_text_name(key) or is_text_name(key.removesuffix("s"))


def _all(value: Any, kind: type) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(inner, kind) for inner in value)
