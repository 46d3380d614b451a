"""A pass over a workbook's XML for what calamine does not give: number formats, and the size before loading.

calamine lays a sheet out in full, so one cell in a far corner could take all the memory there is.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from posixpath import normpath
from xml.parsers import expat
from zipfile import ZipFile

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.formats.streams import source
from dreamlabel.formats.tables.columns import check_width
from dreamlabel.formats.tables.workbook.cells import BUILT_IN

MOST_CELLS = 50_000_000  # in a sheet, from A1 to the last row and column in use
_ADDRESS = re.compile(r"([A-Za-z]{1,7})([0-9]{1,10})")

Attributes = dict[str, str]


@dataclass
class Survey:
    formats: dict[tuple[int, int], str] = field(default_factory=dict)  # by row and column, from 0
    broken: list[int] = field(default_factory=list)  # the row of each error, or formula with no result


class Xlsx:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._members = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
        targets = {
            link.get("Id"): link.get("Target", "")
            for link in self._all("xl/_rels/workbook.xml.rels", "Relationship")
        }
        self._paths = {
            sheet.get("name"): targets.get(next((sheet[key] for key in sheet if key.endswith(":id")), ""), "")
            for sheet in self._all("xl/workbook.xml", "sheet")
        }
        self._formats, self._lengths = self._number_formats(), self._string_lengths()

    def survey(self, name: str) -> Survey:
        target = self._paths.get(name, "")
        path = normpath(target if target.startswith(("/", "xl/")) else f"xl/{target}").lstrip("/")
        if path.lower() not in self._members:
            raise DreamlabelError("the sheet is missing from the file, which is damaged.")
        sheet = _XlsxSheet(self._formats, self._lengths)
        self._scan(path, sheet.start, sheet.end, sheet.text)
        return sheet.survey

    def _scan(self, path: str, *handlers: Callable[..., object]) -> None:
        if member := self._members.get(path.lower()):
            _scan(self._archive, member, *handlers)

    def _all(self, path: str, wanted: str) -> list[Attributes]:
        found: list[Attributes] = []

        def start(tag: str, attributes: Attributes) -> None:
            if _local(tag) == wanted:
                found.append(attributes)

        self._scan(path, start)
        return found

    def _number_formats(self) -> dict[int, str]:
        """By the number of a cell's style."""
        codes = {str(number): code for number, code in BUILT_IN.items()}
        styles: list[str] = []
        inside: set[str] = set()

        def start(tag: str, attributes: Attributes) -> None:
            inside.add(tag := _local(tag))
            if tag == "numFmt" and "numFmts" in inside:
                codes[attributes.get("numFmtId", "")] = attributes.get("formatCode", "")
            elif tag == "xf" and "cellXfs" in inside:
                styles.append(attributes.get("numFmtId", ""))

        self._scan("xl/styles.xml", start, lambda tag: inside.discard(_local(tag)))
        return {number: codes[style] for number, style in enumerate(styles) if style in codes}

    def _string_lengths(self) -> list[int]:
        lengths = [0]

        def start(tag: str, attributes: Attributes) -> None:
            if _local(tag) == "si":
                lengths.append(0)

        def text(piece: str) -> None:
            lengths[-1] += len(piece)

        self._scan("xl/sharedStrings.xml", start, _ignore, text)
        return lengths[1:]


class _Extent:
    def __init__(self) -> None:
        self.rows = self.columns = self.characters = 0

    def reach(self, rows: int, columns: int) -> None:
        if rows > self.rows or columns > self.columns:
            self.rows, self.columns = max(rows, self.rows), max(columns, self.columns)
            check_width(self.columns)
            if self.rows * self.columns > MOST_CELLS:
                raise DreamlabelError(
                    f"its cells reach row {self.rows:,} and column {self.columns:,}, and the limit is "
                    f"{MOST_CELLS:,} cells. Clear any stray cell far from the table."
                )

    def add(self, characters: int) -> None:
        self.characters += characters
        source.check_size(self.characters)


class _XlsxSheet:
    def __init__(self, formats: dict[int, str], lengths: list[int]) -> None:
        self.survey, self._extent = Survey(), _Extent()
        self._formats, self._lengths = formats, lengths
        self._row = self._column = 0
        self._cell: Attributes = {}
        self._parts: set[str] = set()
        self._value: list[str] = []
        self._in_value = False

    def start(self, tag: str, attributes: Attributes) -> None:
        if (tag := _local(tag)) == "c":
            self._cell, self._parts, self._value = attributes, set(), []
            self._column += 1
            if address := _ADDRESS.fullmatch(attributes.get("r", "")):
                self._row, self._column = int(address[2]), 0
                for letter in address[1].upper():
                    self._column = 26 * self._column + ord(letter) - 64
            elif "r" in attributes:
                raise ValueError("a cell has no valid address")
        elif tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 1)), 0
        else:
            self._parts.add(tag)
        self._in_value = tag == "v"

    def text(self, piece: str) -> None:
        if self._in_value:
            self._value.append(piece)

    def end(self, tag: str) -> None:
        self._in_value = False
        if _local(tag) != "c" or not self._parts:
            return
        self._extent.reach(self._row, self._column)
        kind, value = self._cell.get("t", "n"), "".join(self._value)
        if kind == "s" and value:
            self._extent.add(self._lengths[int(value)])
        elif kind == "e" or ("f" in self._parts and not value and kind != "str"):
            self.survey.broken.append(self._row)
        elif kind == "n" and (code := self._formats.get(int(self._cell.get("s", 0)))):
            self.survey.formats[self._row - 1, self._column - 1] = code


def check_ods(archive: ZipFile) -> None:
    """There, one element can stand for any number of rows, cells or spaces. All sheets are loaded at once."""
    extent, cells = _Extent(), 0
    row = column = rows = columns = 0

    def start(tag: str, attributes: Attributes) -> None:
        nonlocal row, column, rows, columns, cells
        if tag == "table:table":
            cells += extent.rows * extent.columns
            row = extent.rows = extent.columns = 0
        elif tag == "table:table-row":
            rows = abs(int(attributes.get("table:number-rows-repeated", 1)))
            row, column = row + rows, 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            columns = abs(int(attributes.get("table:number-columns-repeated", 1)))
            column += columns
            if any(name.startswith("office:") or name == "table:formula" for name in attributes):
                extent.reach(row, column)
                text(attributes.get("office:string-value", "") + attributes.get("table:formula", ""))
        elif tag == "text:s":
            extent.add(abs(int(attributes.get("text:c", 1))) * rows * columns)
        if cells + extent.rows * extent.columns > MOST_CELLS:
            raise DreamlabelError(f"its sheets have more than {MOST_CELLS:,} cells, which is the limit.")

    def text(piece: str) -> None:
        extent.add(len(piece) * rows * columns)

    _scan(archive, "content.xml", start, _ignore, text)


def _ignore(piece: str) -> None:
    pass


def _local(tag: str) -> str:
    return tag.rpartition(":")[2]


def _scan(
    archive: ZipFile,
    member: str,
    start: Callable[..., object],
    end: Callable[..., object] = _ignore,
    text: Callable[..., object] = _ignore,
) -> None:
    def refuse(*declaration: object) -> None:
        raise ValueError("it declares a document type")

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, text
    parser.StartDoctypeDeclHandler = refuse
    try:
        with archive.open(member) as stream:
            while chunk := stream.read(source.CHUNK):
                parser.Parse(chunk)
    except DreamlabelError:
        raise
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise DreamlabelError(f"the workbook is damaged in {member} ({error}).") from None
