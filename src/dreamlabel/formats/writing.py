"""Rows to a file, a folder or standard output."""

import gzip
import io
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.files import staged
from dreamlabel.core.tasks import get_task
from dreamlabel.formats.base import MARK, Output, Row, Written
from dreamlabel.formats.registry import FORMATS, PathFormat, TextFormat, by_extension, by_name, extensions
from dreamlabel.formats.streams.source import extension, is_gzipped

_NATIVE = ("jsonl", "json", "csv", "tsv", "xlsx", "parquet")


def write(
    path: Path | None,
    rows: Iterable[Row],
    task: str,
    format: str | None = None,
    *,
    labels: Sequence[str] = (),
    escape_formulas: bool = True,
    label_columns: bool = False,
) -> Written:
    """Write all the rows or, on failure, nothing. With no path they go to standard output."""
    output = Output(get_task(task).name, escape_formulas, tuple(labels), label_columns)
    name = (
        by_name(format) if format is not None else "jsonl" if path is None else by_extension(extension(path))
    )
    if name is None:
        raise DreamlabelError(
            f"{path}: the name does not end in one of {extensions()}. Use one, or --format."
        )
    _check_target(path, name, task)
    if label_columns and (name not in _NATIVE or get_task(task).by_word):
        raise DreamlabelError(f"--label-columns is for classify and multilabel, in {', '.join(_NATIVE)}.")
    entry, kinds = FORMATS[name], Counter[str]()
    rows = _tallied(rows, name, kinds, output)
    if path is None:
        assert isinstance(entry, TextFormat) and entry.write
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        count = entry.write(sys.stdout, rows, output)
        sys.stdout.flush()
        if output.beside:
            output.notes.add("The labelling config is written only beside a file. Name one with -o.")
    else:
        with staged(path) as draft:
            count = _write_file(draft, entry, rows, output, is_gzipped(path))
            for ending, content in output.beside.items():
                beside = (path.with_suffix("") if is_gzipped(path) else path).with_suffix(ending)
                with staged(beside) as other:
                    other.write_bytes(content.encode())
                output.notes.add(f"The labelling config is in {beside}.")
    if kinds["answered"] and kinds["predicted"] and entry.mark:
        output.notes.add(
            f"Labelled by a person: {kinds['answered']:,}. "
            f"By the model: {kinds['predicted']:,}; these {entry.mark}."
        )
    return Written(kinds["asked"] or count, output.notes.close())


def _check_target(path: Path | None, name: str, task: str) -> None:
    entry = FORMATS[name]
    if entry.write is None or task not in entry.tasks:
        able = [
            other for other, kind in FORMATS.items() if kind.write and task in kind.tasks and kind.has_ids
        ]
        cause = "is only read" if entry.write is None else f"cannot hold {task} labels"
        raise DreamlabelError(f"{name} {cause}. Use one of: {', '.join(able)}.")
    is_folder = isinstance(entry, PathFormat) and entry.is_folder
    if isinstance(entry, PathFormat) and (path is None or is_gzipped(path)):
        place = "folder" if is_folder else "file"
        raise DreamlabelError(f"{name} cannot be gzipped, or go to standard output. Name a {place} with -o.")
    if path is None or not path.exists():
        return
    if is_folder and (not path.is_dir() or any(path.iterdir())):
        raise DreamlabelError(f"{path} is there already. {name} is written to a new or empty folder.")
    if not is_folder and not path.is_file():
        raise DreamlabelError(f"{path}: this is a folder or a device. Name a file to write.")


def _write_file(
    draft: Path, entry: TextFormat | PathFormat, rows: Iterable[Row], output: Output, packs: bool
) -> int:
    if isinstance(entry, PathFormat):
        assert entry.write
        return entry.write(draft, rows, output)
    assert entry.write
    with (
        gzip.GzipFile(draft, "wb", mtime=0) if packs else draft.open("wb") as raw,
        io.TextIOWrapper(raw, encoding="utf-8", newline="") as stream,
    ):
        return entry.write(stream, rows, output)


def _tallied(rows: Iterable[Row], name: str, kinds: Counter[str], output: Output) -> Iterator[Row]:
    entry = FORMATS[name]
    for row in rows:
        if row.asked is not None and not entry.asks:
            cause = "cannot hold questions" if entry.has_ids else "has no ids to match answers by"
            raise DreamlabelError(f"{name} {cause}. Write them as .xlsx, .csv or .jsonl.")
        if row.item.columns and not entry.has_ids:
            output.notes.add(f"{name} has no place for ids or your other columns. JSONL keeps them.")
        if row.guess and row.guess.spans_sure and name not in _NATIVE:
            output.notes.add(f"{name} marks whole texts as sure, not each entity. JSONL and tables do both.")
        kinds["asked"] += row.asked is not None
        kinds["answered"] += row.answer is not None
        kinds["predicted"] += row.guess is not None
        if row.item.fields and row.asked is None and entry.has_ids:
            apart = {column: row.item.text[start:end] for start, end, column in row.item.fields}
            row = replace(row, item=replace(row.item, columns={**apart, **row.item.columns}))
        if row.mark and entry.has_ids:
            row = replace(row, item=replace(row.item, columns={**row.item.columns, MARK: str(row.mark)}))
        yield row
