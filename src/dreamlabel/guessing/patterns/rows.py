"""Which cells of a file are phrases, and which are their labels."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.tasks import Task
from dreamlabel.formats import ReadOptions, Record, jsonl, read
from dreamlabel.formats.base import Notes
from dreamlabel.formats.registry import by_extension
from dreamlabel.formats.streams import json_text, source
from dreamlabel.formats.tables import json_rows
from dreamlabel.formats.tables.columns import is_categorical
from dreamlabel.formats.tables.header import MOST_TITLE_ROWS
from dreamlabel.formats.tables.names import simplified

_PHRASE = re.compile(r"pattern|(?:[a-z]+_)?(?:phrase|key_?word|term|name)s?|patterns|words?|text|entity")
_LABEL = re.compile(r"(?:entity_)?(?:labels?|category|class|type|tag|intent|topic|sentiment)(?:_name)?")
_KIND = re.compile(
    r"(?:compan|cit|countr)(?:y|ies)|(?:person|organi[sz]ation|place|location|product)s?|people"
)
# "Towns:", "[towns]", "## Towns", "== Towns ==", or the line under one.
_HEADING = re.compile(r".*[:：]|\[[^{]*\]|#{2,} .*|[-=*_~]{3,}.*|={2}.*={2}|(?i:list of) .*")
_ADVICE = (
    "Put the header `phrase,label` above phrases and their labels, or `phrase` above a list of one label."
)


class Row(NamedTuple):
    place: str
    phrase: Any
    label: Any
    is_spacy: bool = False


def read_rows(file: Path, task: Task, labels: LabelSet, notes: Notes) -> Iterable[Row]:
    kind = by_extension(source.extension(file))
    if kind in ("json", "jsonl") or (kind == "text" and _holds_json(file)):
        return _objects(file, labels)
    records = iter(read(file, "classify", ReadOptions(label="none", id="none", header=False)))
    head = list(islice(records, MOST_TITLE_ROWS))
    if kind == "parquet":
        from pyarrow.parquet import read_schema

        return _under_header(file, read_schema(file).names, labels)
    is_table = any(record.item.columns for record in head)
    for record in head if is_table else head[:1]:
        cells = _cells(record) if is_table else re.split(r"[,;\t|]", record.item.text)
        if len(cells) > 1 and _is_header(cells, labels):
            return _under_header(file, cells, labels)
    if is_table:
        return _pairs(file, [*head, *records], labels)
    return _list(file, [*head, *records], task, labels, notes, is_plain=kind == "text" or not file.suffix)


def _holds_json(file: Path) -> bool:
    return jsonl.recognises(source.load(file, None, Notes()).head(), None)


def _objects(file: Path, labels: LabelSet) -> Iterator[Row]:
    columns: dict[tuple[str, ...], tuple[str, str | None]] = {}
    for place, fields in _entries(source.load(file, None, Notes()).unfenced()):
        if (keys := tuple(fields)) not in columns:
            with located(place):
                columns[keys] = _columns(keys)
        phrase, label = columns[keys]
        if len({own is None for _, own in columns.values()}) > 1:
            raise DreamlabelError(f"{place}: some rows have a label and others have none. Give each one.")
        own = _file_label(file, labels, is_list=len(keys) == 1) if label is None else fields[label]
        yield Row(place, fields[phrase], own, is_spacy=phrase == "pattern")


def _entries(text: source.Source) -> Iterable[tuple[str, dict[str, Any]]]:
    """A lone token pattern would pass for an object that wraps a table."""
    head = list(islice(json_text.values(text), 2))
    is_lone = len(head) == 1 and isinstance(head[0][1], dict) and isinstance(head[0][1].get("label"), str)
    return head if is_lone and "pattern" in head[0][1] else json_rows.entries(text)


def _under_header(file: Path, header: list[str], labels: LabelSet) -> Iterator[Row]:
    with located(file.name):
        phrase, label = _columns([cell.strip(' "') for cell in header])
    own = _file_label(file, labels, is_list=len(header) == 1) if label is None else None
    table = "csv" if by_extension(source.extension(file)) == "text" else None
    options = ReadOptions((phrase,), "none", "none", table, header=True)
    for record in read(file, "classify", options):
        yield Row(record.place, record.item.text, own if label is None else record.item.columns.get(label))


def _pairs(file: Path, records: list[Record], labels: LabelSet) -> list[Row]:
    """With no header, one of two columns must plainly hold labels, from its first row on."""
    rows = [_cells(record) for record in records]
    if all(len(row) == 2 for row in rows):
        columns = list(zip(*rows, strict=True))
        sides = [side for side, cells in enumerate(columns) if all(map(labels.find, set(cells)))] or [
            side for side, cells in enumerate(columns) if is_categorical(cells) and cells[0] in cells[1:]
        ]
        if len(sides) == 1:
            (side,) = sides
            return [
                Row(each.place, row[1 - side], row[side]) for each, row in zip(records, rows, strict=True)
            ]
    raise DreamlabelError(
        f"{records[0].place}: it is not clear whether {shorten(rows[0])} is a header, "
        f"or which column holds the labels. {_ADVICE}"
    )


def _list(
    file: Path, records: list[Record], task: Task, labels: LabelSet, notes: Notes, *, is_plain: bool
) -> list[Row]:
    records = [record for record in records if not record.item.text.startswith("# ")] or records
    first, name = records[0], simplified(records[0].item.text)
    is_header = _is_phrase_column(name)
    if task.by_word:
        is_header |= bool(_KIND.fullmatch(name)) or name == simplified(_stem(file))
    elif is_plain:  # "refund" and "payment terms" are likely keywords in refund.txt
        is_header &= "_" not in name or name.startswith("key_")
    if not is_header and not is_plain:
        raise DreamlabelError(
            f"{first.place}: it is not clear whether {shorten(first.item.text)} is a header. {_ADVICE}"
        )
    if len(records) > 1 and all(re.search(r"[,;\t|]", record.item.text) for record in records):
        ends = [re.split(r"[,;\t|]", record.item.text)[-1].strip() for record in records]
        if not is_header and (all(map(labels.find, ends)) or not labels.find(_stem(file))):
            raise DreamlabelError(f"{first.place}: this looks like a table with no header. {_ADVICE}")
    for record in records[bool(is_header) :] if is_plain else ():
        if _HEADING.fullmatch(text := record.item.text.strip()):
            raise DreamlabelError(
                f"{record.place}: {shorten(text)} looks like a heading or its underline. Begin those with "
                "`# `. If it is a phrase, give the list as a .csv with the header `phrase`."
            )
    label = _file_label(file, labels, is_list=True)
    # A heading in another language looks like any name.
    notes.add(
        f"{first.place}: {shorten(first.item.text)} is taken for "
        + ("a heading." if is_header else "a phrase. If it is a heading, begin it with `# `.")
    )
    return [Row(record.place, record.item.text, label) for record in records[bool(is_header) :]]


def _cells(record: Record) -> list[str]:
    return [str(cell).strip() for cell in (record.item.text, *record.item.columns.values())]


def _is_header(cells: list[str], labels: LabelSet) -> bool:
    """Not a keyword such as "my name" beside its label."""
    names = [simplified(cell) for cell in cells]
    has_label_column = any(map(_LABEL.fullmatch, names))
    return any(map(_is_phrase_column, names)) and (has_label_column or not any(map(labels.find, cells)))


def _is_phrase_column(name: str) -> bool:
    return bool(_PHRASE.fullmatch(name)) and not _LABEL.fullmatch(name)


def _columns(names: Collection[str]) -> tuple[str, str | None]:
    """Those of the phrases and of the labels."""
    phrases = _only([name for name in names if _is_phrase_column(simplified(name))], "pattern", "phrase")
    if phrases is None:
        raise DreamlabelError(f"none of {shorten(list(names))} is called phrase, pattern, keyword or name.")
    return phrases, _only([name for name in names if _LABEL.fullmatch(simplified(name))], "label")


def _only(names: list[str], *plainest: str) -> str | None:
    names = [name for name in names if simplified(name) in plainest] or names
    if len(names) > 1:
        raise DreamlabelError(f"any of {shorten(names)} may be meant. Call just one of them {plainest[-1]}.")
    return next(iter(names), None)


def _stem(file: Path) -> str:
    return (file.with_suffix("") if source.is_gzipped(file) else file).stem


def _file_label(file: Path, labels: LabelSet, *, is_list: bool) -> str:
    """Beside other columns, which may hold the labels, the file's name must be a known label."""
    if not is_list and labels.find(_stem(file)) is None:
        raise DreamlabelError(f"{file.name}: no column is called label, and the file is not named after one.")
    with located(f"{file.name}: a list takes its label from the file's name"):
        return labels.resolve(_stem(file))
