"""The formats."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TextIO

from dreamlabel.core.errors import unknown
from dreamlabel.core.tasks import TASKS
from dreamlabel.formats import citations, conll, folder, jsonl, prefixed, text
from dreamlabel.formats.base import Found, Output, Request, Row
from dreamlabel.formats.conll import universal
from dreamlabel.formats.exchange import brat, docbin, doccano, hugging_face, prodigy
from dreamlabel.formats.exchange.label_studio import tasks as label_studio
from dreamlabel.formats.streams import json_text
from dreamlabel.formats.streams.source import Excerpt, Source
from dreamlabel.formats.tables import delimited, parquet, workbook

_WORD_TASKS = ("spans", "tags")


@dataclass(frozen=True, kw_only=True)
class _Traits:
    tasks: tuple[str, ...] = tuple(TASKS)  # those that it can write
    has_ids: bool = True  # and the user's columns
    asks: bool = True  # whether a person can answer questions in it
    ending: str = ""  # of a file that we name, where no extension tells the format
    mark: str = "have predicted set to true"  # how the model's rows differ from a person's


@dataclass(frozen=True)
class TextFormat(_Traits):
    """It may be gzipped, and can go to standard output."""

    extensions: tuple[str, ...]
    read: Callable[[Source, Request], Found]
    write: Callable[[TextIO, Iterable[Row], Output], int] | None
    recognises: Callable[[Excerpt, str | None], bool] | None = None  # by a file's head, given the task


@dataclass(frozen=True)
class PathFormat(_Traits):
    """A binary file, or a folder."""

    extensions: tuple[str, ...]
    read: Callable[[Path, Request], Found] | None  # None: the file is read as what its contents are
    write: Callable[[Path, Iterable[Row], Output], int] | None
    is_folder: bool = False


def _delimited(mark: str, *extensions: str, recognises: Callable[[Excerpt, str | None], bool]) -> TextFormat:
    reader, writer = partial(delimited.read, usual=mark), partial(delimited.write, separator=mark)
    return TextFormat(extensions, reader, writer, recognises)


# A file whose name does not tell goes to the first format that recognises it.
FORMATS: dict[str, TextFormat | PathFormat] = {
    "jsonl": TextFormat(
        (".jsonl", ".ndjson"),
        jsonl.read,
        partial(jsonl.write, lay_out=json_text.write_lines),
        jsonl.recognises,
    ),
    "json": TextFormat((".json",), jsonl.read, partial(jsonl.write, lay_out=json_text.write_array)),
    "prefixed": TextFormat((), prefixed.read, None, prefixed.recognises, has_ids=False),
    "ris": TextFormat((".ris",), citations.read_ris, None, citations.recognises_ris),
    "pubmed": TextFormat((".nbib", ".medline"), citations.read_pubmed, None, citations.recognises_pubmed),
    "conllu": TextFormat(
        (".conllu",),
        universal.read,
        universal.write,
        universal.recognises,
        tasks=_WORD_TASKS,
        asks=False,
        mark="have a '# predicted' comment, which other programs pass over",
    ),
    "conll": TextFormat(
        (".conll", ".iob", ".iob2", ".bio"),
        conll.read,
        conll.write,
        conll.recognises,
        tasks=_WORD_TASKS,
        has_ids=False,
        asks=False,
        mark="have a '# predicted' line above them, which other programs do not understand",
    ),
    "csv": _delimited(",", ".csv", recognises=delimited.recognises_commas),
    "tsv": _delimited("\t", ".tsv", ".tab", recognises=delimited.recognises_tabs),
    "text": TextFormat((".txt", ".text"), text.read, text.write, has_ids=False, asks=False, mark=""),
    "xlsx": PathFormat((".xlsx",), workbook.read, workbook.write),
    "parquet": PathFormat((".parquet", ".pq"), parquet.read, parquet.write),
    "folder": PathFormat((), folder.read, None, is_folder=True),
    "label-studio": TextFormat(
        (), label_studio.read, label_studio.write, ending=".json", mark="are predictions, not annotations"
    ),
    "doccano": TextFormat(
        (),
        doccano.read,
        doccano.write,
        ending=".jsonl",
        mark="have predicted in their metadata, but doccano shows both alike",
    ),
    "prodigy": TextFormat((), prodigy.read, prodigy.write, ending=".jsonl", mark="have no answer"),
    "spacy": PathFormat(
        (".spacy",),
        docbin.read,
        docbin.write,
        asks=False,
        mark="have predicted in their user_data, but spaCy trains on both alike",
    ),
    "brat": PathFormat(
        (), brat.read, brat.write, is_folder=True, tasks=_WORD_TASKS, mark="are in the subfolder predicted"
    ),
    "huggingface": PathFormat((), None, hugging_face.write, ending=".parquet", asks=False),
}
_OTHER_NAMES = {"hf": "huggingface", "docbin": "spacy", "fasttext": "prefixed", "excel": "xlsx"}


def output_formats(task: str) -> list[str]:
    """Those that can hold the task's labels."""
    return [name for name, entry in FORMATS.items() if entry.write and task in entry.tasks and name != "text"]


def by_extension(ending: str) -> str | None:
    return next((name for name, entry in FORMATS.items() if ending in entry.extensions), None)


def by_name(given: str) -> str:
    """Letter case and punctuation do not count, and an extension will do."""
    letters = "".join(filter(str.isalnum, given.lower()))
    names = {name.replace("-", ""): name for name in FORMATS} | _OTHER_NAMES
    if (found := names.get(letters) or by_extension(f".{letters}")) is None:
        raise unknown("format", given, FORMATS)
    return found


def extensions() -> str:
    """For a message."""
    return ", ".join(entry.extensions[0] for entry in FORMATS.values() if entry.extensions)
