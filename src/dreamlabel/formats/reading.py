"""How a file's name and contents pick its reader."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.core.layout import Layout
from dreamlabel.core.read_options import ReadOptions
from dreamlabel.core.tasks import get_task
from dreamlabel.formats import conll, folder, jsonl, prefixed
from dreamlabel.formats.base import DEFAULT_OPTIONS, HEAD_ROWS, Found, Notes, Reading, Record, Request
from dreamlabel.formats.checks import checked
from dreamlabel.formats.conll import universal
from dreamlabel.formats.exchange.label_studio import flat
from dreamlabel.formats.registry import FORMATS, PathFormat, TextFormat, by_extension, by_name, extensions
from dreamlabel.formats.streams import archive, source
from dreamlabel.formats.streams.source import Source, extension
from dreamlabel.formats.tables import json_rows, parquet
from dreamlabel.formats.tables import objects as python_objects
from dreamlabel.formats.tables.recognition import tool_of
from dreamlabel.formats.tables.workbook.reader import OLD_MAGIC

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_UNSUPPORTED = {
    **dict.fromkeys([".numbers", ".xlsb"], "such spreadsheets"),
    **dict.fromkeys([".tar", ".tgz", ".bz2", ".xz", ".7z", ".zst"], "such archives"),
    **dict.fromkeys([".pdf", ".doc", ".docx", ".odt", ".rtf", ".html", ".htm", ".xml"], "documents"),
    **dict.fromkeys([".arrow", ".feather"], "Arrow files"),
}


def read(
    path: Path,
    task: str | None,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    known_labels: Sequence[str] = (),
    needs_text: bool = True,
    notes: Notes | None = None,
    earlier: Sequence[Layout] = (),
    lines_up: bool = False,
) -> Reading:
    """A file's or folder's records. With no task, the file tells which. Answers need ids but no text."""
    task = None if task is None else get_task(task).name
    request = Request(task, options, known_labels, needs_text, notes or Notes(), earlier, lines_up)
    request.notes.layout.given = options.given()
    name = None if options.format is None else by_name(options.format)
    if name is not None and FORMATS[name].read is None:
        name = None
    if (name := name or _by_path(path)) != "xlsx" and options.sheet is not None:
        request.notes.add(f"--sheet does not apply to {path.name}, which is not a workbook.")
    if isinstance(entry := FORMATS.get(name or ""), PathFormat) and entry.read is not None:
        if not path.exists():
            raise DreamlabelError(f"{path}: no such file.")
        found_task, records = entry.read(path, request)
    else:
        found_task, records = _read_text(path, name, request)
    return _reading(found_task, _at_least_one(records, path.name or str(path), request), request)


def read_objects(
    objects: Any,
    task: str,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    known_labels: Sequence[str] = (),
    needs_text: bool = True,
    earlier: Sequence[Layout] = (),
) -> Reading:
    """Records from an iterable of strings or dicts, or from a pandas DataFrame."""
    request = Request(get_task(task).name, options, known_labels, needs_text, Notes(), earlier, is_file=False)
    request.notes.layout.given = options.given()
    return _reading(*python_objects.read(objects, request), request)


def _reading(task: str, records: Iterator[Record], request: Request) -> Reading:
    """The steps that follow every reader."""
    return Reading(
        task, checked(flat.one_for_each_task(records, task, request), task, request), request.notes
    )


def _by_path(path: Path) -> str | None:
    """The format, if it is not one of text."""
    if path.is_dir():
        return "brat" if folder.holds(path, ".ann") else "folder"
    if not path.is_file():
        return None
    if kind := _UNSUPPORTED.get(ending := extension(path)):
        raise DreamlabelError(f"{path.name}: {kind} cannot be read. Give it as one of: {extensions()}.")
    with located(str(path)):
        opening = source.first_bytes(path)
    if opening.startswith((archive.MAGIC, OLD_MAGIC)) and ending != ".zip":
        return "xlsx"
    if opening.startswith(parquet.MAGIC + b"\x15") or by_extension(ending) == "parquet":
        return "parquet"
    return {".spacy": "spacy", ".ann": "brat"}.get(ending)


def _read_text(path: Path, name: str | None, request: Request) -> Found:
    if extension(path) == ".zip":
        path, text = _only_member(path, request)
    else:
        text = source.load(path, request.options.encoding, request.notes, request.earlier_option("encoding"))
    if (name or by_extension(extension(path))) in ("csv", "tsv", "jsonl", "json"):
        text = text.unfenced()
    if name is None:
        name = _by_contents(text, extension(path), request)
        if name in ("jsonl", "json"):
            name = _tool(text, request) or name
    entry = FORMATS[name]
    assert isinstance(entry, TextFormat)
    if not request.needs_text and not entry.has_ids:
        raise DreamlabelError(f"{text.name}: a {name} file has no ids, by which answers are matched.")
    return entry.read(text, request)


def _only_member(path: Path, request: Request) -> tuple[Path, Source]:
    """doccano exports a zip."""
    with located(str(path)), source.opened(path) as file, archive.opened(file) as zipped:
        names = [name for name in zipped.namelist() if not re.search(r"(^|/)(\.|__MACOSX/|$)", name)]
        if len(names) != 1:
            raise DreamlabelError(
                f"a zip is read if it holds one file, but this has {shorten(names)}. Unpack it, and name "
                "the files or the folder."
            )
        with zipped.open(names[0]) as member:
            chunks = source.Spooled(source.chunks_of(member))
    name = f"{path.name}, {shorten(names[0])[1:-1]}"
    return Path(names[0]), source.checked(chunks, name, request.options.encoding, request.notes)


def _tool(text: Source, request: Request) -> str | None:
    head = islice(json_rows.entries(text), HEAD_ROWS)
    if tool := next(filter(None, (tool_of(fields) for _, fields in head)), None):
        request.notes.add(f"Format: {tool}, by the contents (--format sets another).")
    return tool


def _by_contents(text: Source, ending: str, request: Request) -> str:
    # Many systems export a table of text, or a web page, under a spreadsheet's name.
    named = "csv" if ending in _WORKBOOKS else by_extension(ending)
    head, task = text.head(), request.task
    if ending in _WORKBOOKS and head.text.lstrip().startswith("<"):
        raise DreamlabelError(
            f"{text.name}: this is HTML or XML, not a workbook. Open it and save it as xlsx."
        )
    if named in ("csv", "tsv") and jsonl.recognises(head, task):
        return "jsonl"
    if named in ("csv", "tsv") and prefixed.recognises(head, task) and not re.search('[,;\t]"', head.text):
        return "prefixed"
    if named == "conll" and conll.is_table(head):
        return "tsv"
    if named in ("conll", "tsv") and universal.recognises(head, task):
        return "conllu"
    if named == "tsv" and (task is None or get_task(task).by_word) and conll.recognises(head, task):
        return "conll"
    if named not in (None, "text") and isinstance(FORMATS[named], TextFormat):
        return named
    if request.options.separator is not None:
        return "csv"
    for name, entry in FORMATS.items():
        if isinstance(entry, TextFormat) and entry.recognises and entry.recognises(head, task):
            request.notes.add(f"Format: {name}, by the contents (--format sets another).")
            return name
    if named != "text" and ending:
        raise DreamlabelError(f"{text.name}: the format is not known. Set --format to {', '.join(FORMATS)}.")
    return "text"


def _at_least_one(records: Iterator[Record], name: str, request: Request) -> Iterator[Record]:
    if (first := next(records, None)) is None:
        raise DreamlabelError(f"{name}: no row holds a text. Check --text, or --no-header for a single row.")
    if (
        request.options.label_columns
        and not request.options.skips_labels
        and len(request.notes.layout.columns) < 2
    ):
        raise DreamlabelError(f"{name}: this format takes one --label. Several are a table's columns.")
    yield first
    yield from records
