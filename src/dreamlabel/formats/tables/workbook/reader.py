"""Reading a workbook: which sheet, and its rows as cells of text."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from dreamlabel.core.errors import DreamlabelError, located, shorten, unknown
from dreamlabel.formats.base import HEAD_ROWS, Found, Notes, Request
from dreamlabel.formats.streams import archive, source
from dreamlabel.formats.tables.columns import wordiness
from dreamlabel.formats.tables.header import named_header
from dreamlabel.formats.tables.names import is_text_name, simplified
from dreamlabel.formats.tables.recall import hints
from dreamlabel.formats.tables.table import Cells, read_table
from dreamlabel.formats.tables.values import plain
from dreamlabel.formats.tables.workbook.cells import shown
from dreamlabel.formats.tables.workbook.survey import Survey, Xlsx, check_ods

OLD_MAGIC = b"\xd0\xcf\x11\xe0"  # xls, and any workbook with a password


@dataclass(frozen=True)
class _Sheet:
    name: str
    data: Any
    survey: Survey

    def rows(self, place: str, notes: Notes) -> Iterator[Cells]:
        if self.data.start is None:
            return
        # A label that is merged over several rows is seen beside each of them.
        merged = {
            top: bottom for top, (bottom, right) in self.data.merged_cell_ranges or () if top[1] == right
        }
        carried: dict[int, tuple[int, str]] = {}
        formats, size = self.survey.formats, 0
        for row, values in enumerate(self.data.iter_rows()):
            cells = []
            for column, value in enumerate(values, self.data.end[1] + 1 - len(values)):
                cell = value if isinstance(value, str) else shown(value, formats.get((row, column)))
                if (row, column) in merged:
                    carried[column] = merged[row, column], cell
                elif not cell and column in carried and row <= carried[column][0]:
                    cell = carried[column][1]
                cells.append(cell)
            with located(here := f"{place}, row {row + 1}"):
                source.check_size(size := size + len(plain("".join(cells))))
            if row >= self.data.start[0]:
                yield here, cells
        for row in self.survey.broken:
            what = "Cells with an error such as #N/A, or a formula with no saved result, read as empty"
            notes.count(what, f"{place}, row {row}")


def read(path: Path, request: Request) -> Found:
    from python_calamine import CalamineWorkbook

    with located(path.name), ExitStack() as stack:
        data, xlsx = source.read_bytes(path), None
        if data.startswith(archive.MAGIC):
            zipped = stack.enter_context(archive.opened(io.BytesIO(data)))
            if "content.xml" in zipped.namelist():
                check_ods(zipped)
            elif "xl/workbook.xml" in zipped.namelist():
                xlsx = Xlsx(zipped)
            else:
                raise DreamlabelError("this is not an xlsx, xls or ods workbook. Save it as xlsx or CSV.")
        with _explained():
            sheet, others = _choose(CalamineWorkbook.from_filelike(io.BytesIO(data)), xlsx, request)
    place = path.name
    if others:
        place = f"{path.name}, sheet {shorten(sheet.name)}"
        request.notes.add(
            f"Sheet: {shorten(sheet.name)} (--sheet picks another: {shorten(others, 200)[1:-1]})."
        )
    return read_table(place, sheet.rows(place, request.notes), request, lambda header: str)


@contextmanager
def _explained() -> Iterator[None]:
    from python_calamine import CalamineError, PasswordError

    try:
        yield
    except PasswordError:
        raise DreamlabelError("the workbook has a password. Save a copy without it.") from None
    except BaseException as error:
        # Rust's panics are not Exceptions, and their class cannot be imported.
        if not isinstance(error, CalamineError | OSError) and type(error).__name__ != "PanicException":
            raise
        raise DreamlabelError(
            f"not a whole xlsx, xls or ods workbook, or one with a password ({shorten(str(error))})."
        ) from None


def _choose(book: Any, xlsx: Xlsx | None, request: Request) -> tuple[_Sheet, list[str]]:
    """The given sheet; else the first visible one with a column of texts by name; else the wordiest."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    def load(name: str) -> _Sheet:
        with located(f"sheet {shorten(name)}"):
            survey = Survey() if xlsx is None else xlsx.survey(name)
        return _Sheet(name, book.get_sheet_by_name(name), survey)

    grids = [about for about in book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
    names = request.notes.layout.sheets = [about.name for about in grids]
    if (given := request.options.sheet or _earlier_sheet(names, request)) is not None:
        spellings = {str(number): name for number, name in enumerate(names, 1)}
        spellings |= {name.casefold().strip(): name for name in names}
        if (name := spellings.get(str(given).casefold().strip())) is None:
            raise unknown("--sheet", given, names)
        return load(name), []
    best, most = None, -1.0
    for name in [about.name for about in grids if about.visible == SheetVisibleEnum.Visible] or names:
        sheet = load(name)
        filled = (
            cells for _, cells in sheet.rows(f"sheet {shorten(name)}", Notes()) if any(map(str.strip, cells))
        )
        head = list(islice(filled, HEAD_ROWS))
        if head and _has_texts_by_name(head, request):
            best = sheet
            break
        if head and (words := wordiness(cell for cells in head for cell in cells)) > most:
            best, most = sheet, words
    if best is None:
        raise DreamlabelError("the workbook is empty.")
    return best, [name for name in names if name != best.name]


def _earlier_sheet(names: list[str], request: Request) -> str | None:
    for layout in reversed(request.earlier):
        if (sheet := layout.given.get("sheet")) in names or (sheet and layout.sheets == names):
            return str(sheet)
    return None


def _has_texts_by_name(head: list[list[str]], request: Request) -> bool:
    if (index := named_header(head, hints(request))) is None or index == len(head) - 1:
        return False
    names = {simplified(cell) for cell in head[index]}
    if request.options.text:
        return names.issuperset(map(simplified, request.options.text))
    if any(layout.text and names.issuperset(map(simplified, layout.text)) for layout in request.earlier):
        return True
    # A cover sheet or a list of the labels may have a "description" too.
    return any(map(is_text_name, names - {"description"})) or ("id" in names and not request.needs_text)
