"""Items from Python: strings, dicts as in the JSONL, or a DataFrame."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.core.layout import Layout
from dreamlabel.core.read_options import ReadOptions
from dreamlabel.core.tasks import get_task
from dreamlabel.formats.base import DEFAULT_OPTIONS, Reading, Request
from dreamlabel.formats.tables.fields import Fields, PlacedFields, read_entries
from dreamlabel.formats.tables.table import distinct_names
from dreamlabel.formats.tables.values import plain


def read_objects(
    objects: Any,
    task: str,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    known_labels: Sequence[str] = (),
    needs_text: bool = True,
    earlier: Sequence[Layout] = (),
) -> Reading:
    """Records from an iterable of strings or dicts, or from a pandas DataFrame."""
    request = Request(get_task(task).name, options, known_labels, needs_text, earlier=earlier)
    if hasattr(objects, "itertuples"):
        names = distinct_names([str(name) for name in objects.columns], request.notes)
        objects = (dict(zip(names, row, strict=True)) for row in objects.itertuples(index=False, name=None))
    elif isinstance(objects, str | bytes | Mapping) or not isinstance(objects, Iterable):
        raise DreamlabelError(
            f"items must be a list of texts or of dicts, a DataFrame or a Path, not {shorten(objects)}."
        )
    return Reading(*read_entries("the items", _entries(objects), request), request.notes)


def as_fields(value: Any) -> Fields:
    """A text or a mapping as named, plain values."""
    fields = plain(value)
    if isinstance(fields, list) and list(map(type, fields)) == [str, dict] and "entities" in fields[1]:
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
