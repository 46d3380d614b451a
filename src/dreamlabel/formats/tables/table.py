"""Rows of cells to records, and back, whatever file they are in."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import Any

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.formats.base import Found, Notes, Output, Request, Row, head_of
from dreamlabel.formats.tables import values
from dreamlabel.formats.tables.columns import MOST_COLUMNS, check_width
from dreamlabel.formats.tables.fields import Fields, PlacedFields, read_entries
from dreamlabel.formats.tables.header import find_start, named_header, survey_header
from dreamlabel.formats.tables.names import ANSWER_KEY, is_known_name
from dreamlabel.formats.tables.native import own_fields, spooled
from dreamlabel.formats.tables.recall import hints

Cells = tuple[str, list[str]]  # a place, and the cells there
Restore = Callable[[Sequence[str]], Callable[[str], str]]  # given the header, how to undo a cell's escaping


def read_table(name: str, rows: Iterator[Cells], request: Request, restore: Restore) -> Found:
    rows = _with_gaps(rows, request)
    head = head_of(rows, lambda row: row[1])
    if not (filled := [at for at, (_, cells) in enumerate(head) if _is_filled(cells)]):
        return read_entries(name, iter(()), request)
    names = _header_rows([head[at] for at in filled], request)
    first = head[filled[names.start]][1]
    start = filled[names[-1]] + 1 if names else filled[names.start] if names.start else 0
    unescape = restore(first) if names else str
    header = [unescape(cell) if names else "" for cell in first]
    used = {at for _, cells in head[filled[names.start] :] for at, cell in enumerate(cells) if cell.strip()}
    body = ((place, list(map(unescape, cells))) for place, cells in chain(head[start:], rows))
    entries = _entries(header, body, set(range(len(header))) - used, request)
    return read_entries(name, entries, request, has_header=bool(names))


def _header_rows(head: Sequence[Cells], request: Request) -> range:
    """The titles end at its start, even if it is empty."""
    notes, options, rows = request.notes, hints(request), [cells for _, cells in head]
    was_bare = any(
        layout.given.get("header") is False and len(layout.columns) == len(rows[0])
        for layout in request.earlier
    )
    if options.header is None and was_bare and named_header(rows, options) is None:
        options = replace(options, header=False)
    if options.header is False or (found := survey_header(rows)) is None:
        start, has_header = find_start(rows, options)
        found = range(start, start + has_header)
    for place, _ in head[: found.start]:
        notes.count("Title rows above the table, passed over", place)
    for place, _ in head[found.start + 1 : found.stop]:
        notes.count("A survey's further header rows, passed over", place)
    place, first = head[found.start]
    if request.options.header is None and not found:
        notes.add(f"Header: none, so {place} is data (--header if it names the columns).")
    elif request.options.header is None and not any(map(is_known_name, first)):
        notes.add(f"Header: {place} (--no-header if it is data).")
    return found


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


def _is_filled(cells: list[str]) -> bool:
    return any(map(str.strip, cells))


def _with_gaps(rows: Iterator[Cells], request: Request) -> Iterator[Cells]:
    """Unless each row counts, one empty row stands for a run of them."""
    is_in_gap = True
    for place, cells in rows:
        if len(cells) > MOST_COLUMNS:
            with located(place):
                check_width(len(cells))
        was_in_gap, is_in_gap = is_in_gap, not _is_filled(cells)
        if is_in_gap and not request.lines_up:
            request.notes.count("Empty rows, passed over", place)
        if request.lines_up or not (is_in_gap and was_in_gap):
            yield place, cells


def _entries(
    header: list[str], rows: Iterable[Cells], unused: set[int], request: Request
) -> Iterator[PlacedFields]:
    """`unused` are the columns with no name and, in the first rows, no cells."""
    names = distinct_names(header, request.notes)
    needed = max(set(range(len(names))) - unused) + 1
    blank = {name: "" for at, name in enumerate(names) if at not in unused} if request.lines_up else {}
    waiting: list[str] = []  # empty lines at the end of a wider table are no rows
    for place, cells in rows:
        if not cells and needed > 1:
            waiting.append(place)
            continue
        yield from ((earlier, blank) for earlier in waiting)
        waiting.clear()
        if not _is_filled(cells):
            yield place, blank
        elif len(cells) < needed or _is_filled(cells[len(names) :]):
            raise DreamlabelError(
                f"{place}: the table has {needed} columns, but this row has {len(cells)}. Put quotes "
                "around a text that holds the separator or a line break, or set --separator."
            )
        elif cells == header and needed > 1:
            request.notes.count("Repeats of the header, passed over", place)
            yield place, blank
        else:
            kept = enumerate(cells[: len(names)])
            yield place, {names[at]: cell for at, cell in kept if cell.strip() or at not in unused}
