"""Writing xlsx. Every cell is a string, so none runs as a formula and 007 keeps its zeros."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.formats.base import MARK, Output, Row
from dreamlabel.formats.tables.names import ANSWER_KEY
from dreamlabel.formats.tables.table import table_of

# Excel's own limits.
LONGEST_CELL = 32_767  # UTF-16 units
MOST_ROWS = 1_048_576
MOST_COLUMNS = 16_384

_WIDTHS = {"id": 12, "text": 70, "asked": 45, "tokens": 45, "why": 40, "confidence": 12, "predicted": 12}
_HINTS = {
    "classify": "Pick a label from the list. An empty cell stays unanswered.",
    "multilabel": "Pick a label, or type several: a; b\nType [] for none.",
    "spans": "Type the words and their label: Ana Ruiz = PER; Oslo = LOC\nType [] for none.",
    "tags": "Type a tag for each of the tokens, with spaces between.",
}


def write(path: Path, rows: Iterable[Row], output: Output) -> int:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with table_of(rows, output) as (header, count, body):
        if count >= MOST_ROWS or len(header) > MOST_COLUMNS:
            raise DreamlabelError(
                f"{count:,} rows of {len(header):,} columns do not fit a sheet, which holds "
                f"{MOST_ROWS - 1:,} rows of {MOST_COLUMNS:,}. Write .csv, .jsonl or .parquet."
            )
        try:
            with Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True}) as book:
                _fill(book, header, count, body, output)
        except FileCreateError as error:  # such as a full disk
            raise OSError(str(error)) from None
    return count


def _fill(book: Any, header: list[str], count: int, body: Iterable[list[str]], output: Output) -> None:
    # In a cell formatted as text, what a person types stays as typed too.
    plain = {"num_format": "@", "valign": "top", "text_wrap": True}
    bold = book.add_format(plain | {"bold": True, "bottom": 1, "bg_color": "#E8EAED"})
    styles = [book.add_format(plain)] * len(header)
    key = ANSWER_KEY[output.task]
    is_asking = key in header and "suggestion" in header[: header.index(key)]
    sheet = book.add_worksheet("Questions" if is_asking else "Items")
    answers = header.index(key) if is_asking else 0
    if is_asking:
        styles[answers] = book.add_format(
            plain | {"bg_color": "#FFF8DC", "border": 1, "border_color": "#D0D0D0"}
        )
    wide = 45 if output.task in ("spans", "tags") else min(45, max([16, *map(len, output.labels)]) + 4)
    widths = [(_WIDTHS | {key: wide, "suggestion": wide}).get(name, 20) for name in header]
    for column, name in enumerate(header):
        # The offsets are for reading the answer back. The person has their words, under "asked".
        is_hidden = name == MARK or (is_asking and name == "ranges")
        sheet.set_column(column, column, widths[column], None, {"hidden": is_hidden})
        _put(sheet, 0, column, name, bold)
    for row, cells in enumerate(body, 1):
        for column, cell in enumerate(cells):
            if (
                len(cell) > LONGEST_CELL // 2
                and (length := len(cell.encode("utf-16-le")) // 2) > LONGEST_CELL
            ):
                raise DreamlabelError(
                    f"{shorten(header[column])} of {shorten(cells[0])} has {length:,} characters, and a cell "
                    f"holds {LONGEST_CELL:,}. Write .csv, .jsonl or .parquet, which keep it whole."
                )
            _put(sheet, row, column, cell, styles[column])
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, count, len(header) - 1)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    if is_asking:
        sheet.set_selection(1, answers, 1, answers)
        sheet.data_validation(1, answers, count, answers, _validation(output))
    if is_asking and output.labels:
        _list_labels(book.add_worksheet("Labels"), output.labels, bold, styles[0])


def _validation(output: Output) -> dict[str, Any]:
    rule: dict[str, Any] = {"validate": "any", "input_message": _HINTS[output.task]}
    if output.labels and output.task in ("classify", "multilabel"):
        # A list in the rule itself holds 255 characters, and no label with a comma.
        rule |= {"validate": "list", "source": f"=Labels!$A$2:$A${len(output.labels) + 1}"}
        rule |= {"show_error": output.task == "classify", "error_type": "warning"}
        rule["error_message"] = "That is not one of the project's labels."
    return rule


def _list_labels(sheet: Any, labels: Sequence[str], bold: Any, plain: Any) -> None:
    sheet.set_column(0, 0, 50)
    for row, label in enumerate(["label", *labels]):
        _put(sheet, row, 0, label, plain if row else bold)


def _put(sheet: Any, row: int, column: int, cell: str, style: Any) -> None:
    if not cell:
        sheet.write_blank(row, column, None, style)
    else:
        sheet.write_string(row, column, cell, style)
