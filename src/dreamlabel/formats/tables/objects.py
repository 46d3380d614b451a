"""Items from Python: strings, dicts as in the JSONL, or a DataFrame."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.formats.base import Found, Request
from dreamlabel.formats.tables.fields import Fields, PlacedFields, read_entries
from dreamlabel.formats.tables.table import distinct_names
from dreamlabel.formats.tables.values import plain


def read(objects: Any, request: Request) -> Found:
    if hasattr(objects, "itertuples"):
        names = distinct_names([str(name) for name in objects.columns], request.notes)
        objects = (dict(zip(names, row, strict=True)) for row in objects.itertuples(index=False, name=None))
    elif isinstance(objects, str | bytes | Mapping) or not isinstance(objects, Iterable):
        raise DreamlabelError(
            f"items must be a list of texts or of dicts, a DataFrame or a Path, not {shorten(objects)}."
        )
    head = list(islice(objects := iter(objects), 1))
    if head and isinstance(head[0], str):  # bare texts have no columns to lack
        request = replace(request, earlier=())
    return read_entries("the items", _entries(chain(head, objects)), request)


def as_fields(value: Any) -> Fields:
    """A text or a mapping as named, plain values."""
    fields = plain(value)
    if (
        isinstance(fields, list)
        and list(map(type, fields)) == [str, dict]
        and fields[1].keys() & {"entities", "cats"}
    ):
        return {"text": fields[0]} | fields[1]  # as spaCy's examples are written
    if isinstance(fields, dict):
        return fields
    if fields is not None and not isinstance(value, str):
        raise DreamlabelError(f'an item must be a text or like {{"text": …}}, not {shorten(value)}.')
    return {"text": fields}


def _entries(objects: Iterable[Any]) -> Iterator[PlacedFields]:
    for number, value in enumerate(objects, 1):
        with located(place := f"item {number}"):
            fields = as_fields(value)
        yield place, fields
