"""The formats, and how a file's name and contents pick one."""

import gzip
import io
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TextIO

from dreamlabel.core.errors import DreamlabelError, unknown
from dreamlabel.core.files import staged
from dreamlabel.core.tasks import TASKS, get_task
from dreamlabel.formats import conll, delimited, jsonl, text
from dreamlabel.formats.base import (
    DEFAULT_OPTIONS,
    Found,
    Output,
    Reading,
    ReadOptions,
    Record,
    Request,
    Row,
    Written,
)
from dreamlabel.formats.source import Source, extension, is_gzipped, load


@dataclass(frozen=True)
class Format:
    extensions: tuple[str, ...]
    read: Callable[[Source, Request], Found]
    write: Callable[[TextIO, Iterable[Row], Output], int]
    recognises: Callable[[Source, str | None], bool] | None = None  # by a file's head, given the task
    tasks: tuple[str, ...] = tuple(TASKS)  # those that it can write
    has_ids: bool = True


def _delimited(mark: str, *extensions: str, recognises: Callable[[Source, str | None], bool]) -> Format:
    reader, writer = partial(delimited.read, usual=mark), partial(delimited.write, separator=mark)
    return Format(extensions, reader, writer, recognises)


# A file whose name does not tell goes to the first format that recognises it.
FORMATS = {
    "jsonl": Format((".jsonl", ".ndjson"), jsonl.read, jsonl.write, jsonl.recognises),
    "conll": Format(
        (".conll", ".iob", ".iob2", ".bio"),
        conll.read,
        conll.write,
        conll.recognises,
        ("spans", "tags"),
        False,
    ),
    "csv": _delimited(",", ".csv", recognises=delimited.recognises_commas),
    "tsv": _delimited("\t", ".tsv", ".tab", recognises=delimited.recognises_tabs),
    "text": Format((".txt", ".text"), text.read, text.write, has_ids=False),
}

_UNSUPPORTED = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods", ".numbers"], "spreadsheet"),
    **dict.fromkeys([".zip", ".tar", ".tgz", ".bz2", ".xz", ".7z", ".zst"], "archive"),
    **dict.fromkeys([".pdf", ".doc", ".docx", ".rtf", ".html", ".htm", ".xml"], "document"),
    **{".parquet": "Parquet", ".conllu": "CoNLL-U", ".spacy": "spaCy", ".ann": "brat"},
}


def read(
    path: Path,
    task: str | None,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    known_labels: Sequence[str] = (),
    needs_text: bool = True,
) -> Reading:
    """A file's records. With no task, the file tells which. Answers matched by id do not need their text."""
    request = Request(None if task is None else get_task(task).name, options, known_labels, needs_text)
    name = None if options.format is None else _known(options.format)
    if name is None and path.is_file() and (kind := _UNSUPPORTED.get(extension(path))):
        raise DreamlabelError(f"{path.name}: {kind} files cannot be read. Give it as one of: {_listed()}.")
    source = load(path, options.encoding, request.notes)
    name = name or _format_of(source, extension(path), request)
    if not needs_text and not FORMATS[name].has_ids:
        raise DreamlabelError(f"{source.name}: a {name} file has no ids, by which answers are matched.")
    found_task, records = FORMATS[name].read(source, request)
    return Reading(found_task, _at_least_one(records, source.name), request.notes)


def write(
    path: Path | None,
    rows: Iterable[Row],
    task: str,
    format: str | None = None,
    *,
    labels: Sequence[str] = (),
    escape_formulas: bool = True,
) -> Written:
    """Write all the rows or, on failure, nothing. With no path they go to standard output."""
    output = Output(get_task(task).name, escape_formulas, tuple(labels))
    name = (
        _known(format) if format is not None else "jsonl" if path is None else _by_extension(extension(path))
    )
    if name is None:
        raise DreamlabelError(f"{path}: the name does not end in one of {_listed()}. Use one, or --format.")
    if task not in FORMATS[name].tasks:
        able = ", ".join(other for other, entry in FORMATS.items() if task in entry.tasks and entry.has_ids)
        raise DreamlabelError(f"{name} cannot hold {task} labels. Use one of: {able}.")
    if path is not None and path.exists() and not path.is_file():
        raise DreamlabelError(f"{path}: this is a folder or a device. Name a file to write.")
    with _opened(path) as stream:
        count = FORMATS[name].write(
            stream, rows if FORMATS[name].has_ids else _no_questions(rows, name), output
        )
    return Written(count, output.notes.close())


def _known(name: str) -> str:
    found = name.lower() if name.lower() in FORMATS else _by_extension(f".{name.lower()}")
    if found is None:
        raise unknown("format", name, FORMATS)
    return found


def _listed() -> str:
    return ", ".join(entry.extensions[0] for entry in FORMATS.values())


def _by_extension(ending: str) -> str | None:
    return next((name for name, entry in FORMATS.items() if ending in entry.extensions), None)


def _format_of(source: Source, ending: str, request: Request) -> str:
    named = "jsonl" if ending == ".json" else _by_extension(ending)
    head, task = source.head(), request.task
    if named in ("csv", "tsv") and jsonl.recognises(head, task):
        return "jsonl"
    if named == "tsv" and (task is None or get_task(task).by_word) and conll.recognises(head, task):
        return "conll"
    if named not in (None, "text"):
        return named
    if request.options.separator is not None:
        return "csv"
    for name, entry in FORMATS.items():
        if entry.recognises and entry.recognises(head, task):
            request.notes.add(f"Format: {name}, by the contents (--format sets another).")
            return name
    if named is None and ending:
        raise DreamlabelError(
            f"{source.name}: the format is not known. Set --format to {', '.join(FORMATS)}."
        )
    return "text"


def _at_least_one(records: Iterator[Record], name: str) -> Iterator[Record]:
    if (first := next(records, None)) is None:
        raise DreamlabelError(f"{name}: no row holds a text. Check --text, or --no-header for a single row.")
    yield first
    yield from records


def _no_questions(rows: Iterable[Row], name: str) -> Iterator[Row]:
    for row in rows:
        if row.asked is not None:
            raise DreamlabelError(
                f"{name} has no ids to match answers by. Write questions as .csv or .jsonl."
            )
        yield row


@contextmanager
def _opened(path: Path | None) -> Iterator[TextIO]:
    if path is not None:
        with (
            staged(path) as draft,
            gzip.GzipFile(draft, "wb", mtime=0) if is_gzipped(path) else draft.open("wb") as raw,
            io.TextIOWrapper(raw, encoding="utf-8", newline="") as stream,
        ):
            yield stream
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    yield sys.stdout
    sys.stdout.flush()
