"""Rows of cells to records, and back, whatever file they are in."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.formats.base import Found, Notes, Output, Request, Row, head_of
from dreamlabel.formats.tables import values
from dreamlabel.formats.tables.columns import ANSWER_KEY, MOST_COLUMNS, check_width, is_known_name
from dreamlabel.formats.tables.fields import Fields, PlacedFields, read_entries
from dreamlabel.formats.tables.header import find_start
from dreamlabel.formats.tables.native import own_fields, spooled

Cells = tuple[str, list[str]]  # a place, and the cells there
Restore = Callable[[Sequence[str]], Callable[[str], str]]  # given the header, how to undo a cell's escaping


def read_table(name: str, rows: Iterator[Cells], request: Request, restore: Restore) -> Found:
    notes = request.notes
    rows = _filled_rows(rows, notes)
    head = head_of(rows, lambda row: row[1])
    if not head:
        return read_entries(name, iter(()), request)
    start, has_header = find_start([cells for _, cells in head], request.options)
    for place, _ in head[:start]:
        notes.count("Title rows above the table, passed over", place)
    place, first = head[start]
    if request.options.header is None and not has_header:
        notes.add(f"Header: none, so {place} is data (--header if it names the columns).")
    elif request.options.header is None and not any(map(is_known_name, first)):
        notes.add(f"Header: {place} (--no-header if it is data).")
    unescape = restore(first) if has_header else str
    header = [unescape(cell) if has_header else "" for cell in first]
    used = {index for _, cells in head[start:] for index, cell in enumerate(cells) if cell.strip()}
    body = ((place, list(map(unescape, cells))) for place, cells in chain(head[start + has_header :], rows))
    entries = _entries(header, body, set(range(len(header))) - used, notes)
    return read_entries(name, entries, request, has_header=has_header)


def distinct_names(header: Sequence[str], notes: Notes) -> list[str]:
    """A name for every column, no two alike."""
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = cell.strip() or f"column {number}"
        while name in names:
            name = f"{name} ({number})"
            notes.add(f"Two columns have the same name; the later one is called {shorten(name)}.")
        names[name] = None
    return list(names)


@contextmanager
def table_of(rows: Iterable[Row], output: Output) -> Iterator[tuple[list[str], int, Iterator[list[str]]]]:
    """The header, the number of rows, and each row's cells."""

    def shape(row: Row) -> Fields:
        return {
            name: _cell(name, value, row, output.task) for name, value in own_fields(row, output.task).items()
        }

    with spooled(rows, output, shape, ANSWER_KEY[output.task]) as spool:
        header = spool.names
        yield header, spool.count, ([values.to_cell(fields.get(name)) for name in header] for fields in spool)


def _cell(name: str, value: Any, row: Row, task: str) -> str:
    if isinstance(value, list):
        if name == "tokens" or task == "tags":
            return values.write_words(value)
        if task == "multilabel":
            return values.write_labels(value)
        if name == "suggestion":
            return values.write_typed_spans(value, row.item.text, row.asked or ())
    return values.to_cell(value)


def _filled_rows(rows: Iterator[Cells], notes: Notes) -> Iterator[Cells]:
    for place, cells in rows:
        if len(cells) > MOST_COLUMNS:
            with located(place):
                check_width(len(cells))
        if any(map(str.strip, cells)):
            yield place, cells
        else:
            notes.count("Empty rows, passed over", place)


def _entries(
    header: list[str], rows: Iterable[Cells], unused: set[int], notes: Notes
) -> Iterator[PlacedFields]:
    """`unused` are the columns with no name and, in the first rows, no cells."""
    names = distinct_names(header, notes)
    needed = max(set(range(len(names))) - unused) + 1
    for place, cells in rows:
        if len(cells) < needed or any(map(str.strip, cells[len(names) :])):
            raise DreamlabelError(
                f"{place}: the table has {needed} columns, but this row has {len(cells)}. Put quotes "
                "around a text that holds the separator or a line break, or set --separator."
            )
        if cells == header and needed > 1:
            notes.count("Repeats of the header, passed over", place)
        else:
            yield (
                place,
                {
                    names[at]: cell
                    for at, cell in enumerate(cells[: len(names)])
                    if cell.strip() or at not in unused
                },
            )
