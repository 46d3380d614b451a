"""The rows of a JSON text: its values, or those of the table that its one object holds."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.formats.streams import json_text
from dreamlabel.formats.streams.source import Source
from dreamlabel.formats.tables.fields import Fields, PlacedFields
from dreamlabel.formats.tables.names import is_text_name
from dreamlabel.formats.tables.objects import as_fields
from dreamlabel.formats.tables.recognition import tool_of
from dreamlabel.formats.tables.values import turns_of

_ROWS = {"data", "rows", "items", "records", "results", "examples", "documents"}
_DIALOGUES = {"dialogue", "dialog", "conversation", "conversations", "messages", "turns", "chat"}
_ITEM_KEYS = {"tokens", "spans", "entities"}


def entries(source: Source) -> Iterator[PlacedFields]:
    """Each object or text, with its place."""
    found = json_text.values(source)
    head = list(islice(found, 2))
    is_document = len(head) == 1 and next(filter(None, map(str.lstrip, source.pieces()))).startswith("{")
    with located(source.name):
        rows = _rows_of(head[0][1]) if is_document else None
    if rows is not None:
        head = [(f"{source.name}, item {number}", row) for number, row in enumerate(rows, 1)]
    for place, value in chain(head, found):
        with located(place):
            fields = as_fields(value)
        yield place, fields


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
    if any(any(author for author, _ in turns_of(document[key])) for key in _DIALOGUES & document.keys()):
        return None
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
