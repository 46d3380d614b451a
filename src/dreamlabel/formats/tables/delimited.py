"""CSV and TSV."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, dropwhile, islice
from typing import Any, TextIO

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.read_options import ReadOptions
from dreamlabel.formats import base
from dreamlabel.formats.base import DEFAULT_OPTIONS, HEAD_ROWS, Found, Output, Request, Row
from dreamlabel.formats.streams.source import Excerpt, Source
from dreamlabel.formats.tables.columns import is_categorical
from dreamlabel.formats.tables.header import MOST_TITLE_ROWS, named_header, usual_width
from dreamlabel.formats.tables.names import ANSWER_KEY, is_own
from dreamlabel.formats.tables.recall import hints
from dreamlabel.formats.tables.table import read_table, table_of

_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|"}
_ONE_COLUMN = "\ud800"  # a separator that no decoded text holds
_SEP_LINE = re.compile(r'"?sep=([^\r\n])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
# Apostrophes before the sign count too, so that taking one off always gives the cell back.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[-=+@])")
_NUMBER = re.compile(r"[-+][0-9]+(\.[0-9]+)?")


def recognises_tabs(head: Excerpt, task: str | None) -> bool:
    """Whether every line has the same number of tabs between its words, or a header has some."""
    rows = _head_rows(head, "\t")
    widths = {len(row) for row in rows}
    is_even = len(rows) > 1 and len(widths) == 1 and all(row[0].strip() for row in rows)
    index = named_header(rows, DEFAULT_OPTIONS) if rows else None
    if index is not None:
        return len(rows[index]) > 1
    return is_even and any(cell.strip() for row in rows for cell in row[1:])


def recognises_commas(head: Excerpt, task: str | None) -> bool:
    """Whether the first line is a header, with commas or semicolons, that the other lines fit."""
    for separator in ",;":
        rows = _head_rows(head, separator)
        is_even = len(rows) > 1 and len(rows[0]) == usual_width(rows[1:]) > 1
        if is_even and named_header(rows, DEFAULT_OPTIONS) == 0 and not rows[0][1].startswith(" "):
            return True
    return False


def read(source: Source, request: Request, *, usual: str) -> Found:
    # The limit is the whole process's, and by default too low for a long text.
    csv.field_size_limit(base.LONGEST_ROW)
    separator = None
    if declared := _SEP_LINE.match(source.head().text):
        separator, source = declared[1], source.without(0, declared.end())
    head, options = source.head(), hints(request)
    if options.separator is not None:
        separator = _given_separator(options.separator)
    elif separator is None:
        earlier = request.earlier_option("separator")
        separator = _find_separator(head, usual, options, *map(_given_separator, filter(None, [earlier])))
        if separator not in (usual, _ONE_COLUMN):
            request.notes.add(f"Separator: {separator!r} (--separator sets another).")
        elif separator == _ONE_COLUMN and any(mark in head.text for mark in _SEPARATORS.values()):
            request.notes.add("Separator: none, so each row is one text (--separator sets one).")
    dialect: dict[str, Any] = {"delimiter": separator}
    if "\t" in (separator, usual) and separator in ("\t", _ONE_COLUMN) and _is_unquoted(source, separator):
        dialect["quoting"] = csv.QUOTE_NONE
        request.notes.add("Quotation marks are part of the texts, since the cells are not quoted.")
    elif _is_padded(head, separator, options):
        dialect["skipinitialspace"] = True
    rows = islice(_parse(source, **dialect), bool(declared), None)
    return read_table(source.name, ((source.place(line), cells) for line, cells in rows), request, _unescaper)


def write(stream: TextIO, rows: Iterable[Row], output: Output, *, separator: str) -> int:
    lightly = csv.writer(stream, delimiter=separator)
    fully = csv.writer(stream, delimiter=separator, quoting=csv.QUOTE_ALL)
    with table_of(rows, output) as (header, count, body):
        for cells in chain([list(header)], body):
            if output.escape_formulas:
                for index, cell in enumerate(cells):
                    if _is_formula(cell):
                        cells[index] = "'" + cell
                        output.notes.count(
                            "Cells given a leading ' so that no spreadsheet runs them as formulas"
                        )
            if not all(map(str.isascii, cells)):
                output.notes.add(
                    "The file is UTF-8. For Excel, write .xlsx or open it with Data > From Text/CSV."
                )
            # Lightly quoted, a cell with tabs and line breaks could pass for several unquoted rows.
            (fully if separator == "\t" and any("\t" in cell for cell in cells) else lightly).writerow(cells)
    return count


def _is_formula(cell: str) -> bool:
    return bool(_FORMULA.match(cell)) and not _NUMBER.fullmatch(cell)


def _unescaper(header: Sequence[str]) -> Callable[[str], str]:
    """Only a table with the columns of an export can have been escaped."""
    if not ({"id", "text"} <= set(header) and (is_own(header) or set(ANSWER_KEY.values()) & set(header))):
        return str
    return lambda cell: cell[1:] if cell.startswith("'") and _is_formula(cell[1:]) else cell


def _parse(source: Source, **dialect: Any) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the line that it begins on."""
    reader, line = csv.reader(source.lines(), strict=True, **dialect), 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise source.too_long(line, "quoted cell, which may never be closed,") from None
        cause = "is never closed" if "end of data" in str(error) else "does not end where its cell ends"
        raise DreamlabelError(
            f"{source.place(line)}: a quote that opens in this row {cause}. "
            'Inside a quoted cell, write " as "". For one text a line, use --format text.'
        ) from None


def _head_rows(head: Excerpt, separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        reader = csv.reader(head.lines(), delimiter=separator)
        rows.extend(islice((row for row in reader if any(map(str.strip, row))), HEAD_ROWS))
    return rows


def _given_separator(given: str) -> str:
    separator = {**_SEPARATORS, "\\t": "\t", "none": _ONE_COLUMN}.get(given.lower(), given)
    if len(separator) != 1 or separator in '"\r\n':
        raise DreamlabelError(f"--separator must be one character, tab or none, not {shorten(given)}.")
    return separator


def _find_separator(head: Excerpt, usual: str, options: ReadOptions, *others: str) -> str:
    """The one that makes a header of known names; failing that, the one that makes an even table."""
    tables = {mark: _head_rows(head, mark) for mark in (usual, *others, *_SEPARATORS.values(), _ONE_COLUMN)}
    if only_separators := [mark for mark, rows in tables.items() if not rows]:
        return only_separators[0]
    if options.header is not False:
        merits = {}
        for mark, rows in tables.items():
            index = named_header(rows, options)
            if index is not None and (len(rows[index]) > 1 or mark == _ONE_COLUMN):
                width = len(rows[index])
                merits[mark] = (width > 1 and usual_width(rows[index:]) == width, -index, width)
        if merits:
            return max(merits, key=merits.__getitem__)
    evenness = {mark: _evenness(rows, mark) for mark, rows in tables.items()}
    best = max(evenness, key=evenness.__getitem__)
    if usual == "\t" and evenness[usual][0] >= 0.5:
        return usual
    return best if evenness[best][0] >= 0.75 else _ONE_COLUMN


def _evenness(rows: list[list[str]], separator: str) -> tuple[float, bool]:
    """The share of rows that have the usual number of cells, and whether a column repeats its values."""
    titles = len(rows) - len(list(dropwhile(lambda row: len(row) == 1, rows)))
    body = rows[titles:] if titles <= min(MOST_TITLE_ROWS, len(rows) / 3) else rows
    if (width := usual_width(body)) == 1:
        return 0, False
    even = [row for row in body if len(row) == width]
    repeats = any(is_categorical([row[index] for row in even]) for index in range(min(width, 50)))
    # In running text a space follows a comma or a semicolon.
    spaced = sum(all(cell.startswith(" ") for cell in row[1:]) for row in even)
    if separator != "\t" and spaced > len(even) / 2 and not (repeats and len(even) == len(body)):
        return 0, False
    return len(even) / len(body), repeats


def _is_padded(head: Excerpt, separator: str, options: ReadOptions) -> bool:
    """Whether the header shows that a space was typed after each separator."""
    rows = _head_rows(head, separator)
    index = named_header(rows, options) if rows else None
    names = [] if index is None else rows[index][1:]
    return bool(names) and all(name.startswith(" ") for name in names)


def _is_unquoted(source: Source, separator: str) -> bool:
    """Much TSV has no quoting. There a text's opening quote must not swallow the rows below it."""
    if not any('"' in piece for piece in source.pieces()):
        return False
    lines = (line.rstrip("\r\n").split("\t") for line in source.lines() if line.strip())
    widths, has_bare_quote = set(), False
    for cells in dropwhile(lambda cells: len(cells) == 1 and separator == "\t", lines):
        widths.add(len(cells))
        has_bare_quote |= any('"' in cell and not cell.startswith('"') for cell in cells)
    if len(widths) > 1:
        return False
    try:
        for _ in _parse(source, delimiter=separator):
            pass
    except DreamlabelError:
        return True
    # A quote that closes on a later line is bare too.
    return has_bare_quote and separator == "\t" and not any('"\t"' in line for line in source.lines())
