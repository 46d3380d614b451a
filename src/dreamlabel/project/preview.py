"""A file's first rows as they will be read, and the ways to read it otherwise. It changes nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from itertools import islice
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

from dreamlabel.core.errors import DreamlabelError, located
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.layout import Layout
from dreamlabel.core.tasks import get_task
from dreamlabel.formats import FORMATS, Reading, ReadOptions, read
from dreamlabel.formats.base import HEAD_ROWS, Notes
from dreamlabel.formats.tables.values import to_cell
from dreamlabel.project.file_marks import given_value
from dreamlabel.project.sources import read_source
from dreamlabel.store.store import Store

SHOWN_ROWS = 8
LONGEST_SHOWN = 1000  # characters of a text or a cell


@dataclass(frozen=True)
class Option:
    """A field of ReadOptions, described so that a form can offer it."""

    name: str
    kind: str  # "flag", "number", "text" or "list"
    help: str
    examples: Sequence[str]


@dataclass(frozen=True)
class ShownRow:
    id: str | None
    text: str
    value: Any
    columns: dict[str, str]


@dataclass
class Preview:
    layout: Layout
    options: list[Option]
    task: str | None = None
    labels: list[str] = field(default_factory=list)  # as far as the first rows tell
    rows: list[ShownRow] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    error: str | None = None  # what an import would say, if the fault is in the first rows


def preview_new(file: Path, task: str | None, labels: Sequence[str], options: dict[str, Any]) -> Preview:
    """For a new project. With no task, the file tells which."""
    return _preview(
        lambda notes: read(file, task, ReadOptions(**options), known_labels=labels, notes=notes),
        LabelSet(labels, is_open=not labels),
    )


def preview_addition(store: Store, file: Path, options: dict[str, Any]) -> Preview:
    return _preview(lambda notes: read_source(store, file, options, notes=notes)[1], store.label_set())


def _preview(begin: Callable[[Notes], Reading], labels: LabelSet) -> Preview:
    notes = Notes()
    found = Preview(notes.layout, reading_options())
    try:
        reading = begin(notes)
        found.task, task = reading.task, get_task(reading.task)
        for record in islice(reading, HEAD_ROWS):
            item = record.item
            with located(record.place):
                if (value := given_value(record, item, task)) is not None:
                    value = task.check(value, record.ranges, item, labels).value
            if len(found.rows) < SHOWN_ROWS:
                cells = {name: to_cell(cell)[:LONGEST_SHOWN] for name, cell in item.columns.items()}
                found.rows.append(ShownRow(item.id, item.text[:LONGEST_SHOWN], value, cells))
    except DreamlabelError as error:
        found.error = str(error)
    found.labels, found.notes = labels.names, notes.close()
    return found


def reading_options() -> list[Option]:
    hints = get_type_hints(ReadOptions) | {"label": tuple}  # it takes several columns too
    formats = [name for name, entry in FORMATS.items() if entry.read]
    return [
        Option(name, _kind(hints[name]), about["help"], formats if name == "format" else about["examples"])
        for name, about in ((each.name, each.metadata) for each in fields(ReadOptions))
        if about
    ]


def _kind(hint: Any) -> str:
    types = {get_origin(part) or part for part in (hint, *get_args(hint))}
    kinds = {tuple: "list", bool: "flag", int: "number"}
    return next((kind for type, kind in kinds.items() if type in types), "text")
