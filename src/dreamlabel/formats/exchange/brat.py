"""brat's standoff format: a folder with `a.txt` and `a.ann` for each text.

brat has no place for an id, a column or a model's mark, so those go in a list beside the files.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TextIO

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.core.items import Item, Span
from dreamlabel.core.tasks import get_task
from dreamlabel.formats.base import Found, Output, Record, Request, Row
from dreamlabel.formats.exchange import records
from dreamlabel.formats.folder import files_in
from dreamlabel.formats.streams import json_text
from dreamlabel.formats.streams.source import Excerpt, Source, load_text
from dreamlabel.formats.tables import json_rows
from dreamlabel.formats.tables.fields import Fields
from dreamlabel.formats.tables.native import marks
from dreamlabel.formats.tables.values import as_text, plain
from dreamlabel.formats.tokens import Spelling
from dreamlabel.formats.whole_rows import whole_rows

LIST_NAME = "items.jsonl"
_PIECE = re.compile(r"\S(?:[^\t\n-\r\x1c-\x1e\x85\u2028\u2029]*\S)?")  # a span is written line by line
_SPAN = re.compile(r"T\S*\t(\S+) ((?:[0-9]{1,12} [0-9]{1,12};)*[0-9]{1,12} [0-9]{1,12})(?:\t(.*))?")
_PREDICTED = re.compile(r"^A\S*\tPredicted ", re.MULTILINE)
_TRIGGER = re.compile(r"^E\S*\t\S+:(T\S*)", re.MULTILINE)


class _Spelling(Spelling):
    """brat would turn any other character than these into "_", so such a one is written as its code."""

    _OTHER = re.compile(r"[^a-zA-Z0-9_-]|^-(?=-*$)")  # in a config, a line of hyphens is a rule
    _CODE = re.compile(r"_u((?:10|[1-9A-F])[0-9A-F]{4}|(?!0000|D[89A-F])[0-9A-F]{4})_")

    def of(self, label: str) -> str:
        return self._OTHER.sub(lambda found: f"_u{ord(found[0]):04X}_", super().of(label))

    def decoded(self, spelling: str) -> str:
        return self._CODE.sub(lambda found: chr(int(found[1], 16)), spelling)


_SPELLING = _Spelling("brat")


def read(path: Path, request: Request) -> Found:
    """`path` is a folder, or one of a pair of files."""
    options = request.options
    if options.text or (options.id and not options.skips_ids) or (options.label and not options.skips_labels):
        raise DreamlabelError(f"{path}: brat has no columns, so --text, --id and --label do not apply.")
    task = request.task or "spans"
    if not get_task(task).by_word:
        records.note_unsuited(task, request)
    files = files_in(path, request.notes) if path.is_dir() else [path]
    stems = dict.fromkeys(file.with_suffix(".txt") for file in files if file.suffix in (".txt", ".ann"))
    return task, _records(path if path.is_dir() else path.parent, list(stems), task, request)


def write(folder: Path, rows: Iterable[Row], output: Output) -> int:
    folder.mkdir()
    count = 0
    spellings: dict[str, str] = {}
    _SPELLING.respell([Span(0, 0, label) for label in output.labels], spellings, output)
    lists: dict[Path, TextIO] = {}
    with ExitStack() as stack:
        for count, row in enumerate(whole_rows(rows, output, has_gaps_in_tags=True), 1):
            # Apart, so that a script which reads the folder learns only from people.
            here = folder / (
                "" if row.answer is not None else "unlabelled" if row.guess is None else "predicted"
            )
            if here not in lists:
                here.mkdir(exist_ok=True)
                lists[here] = stack.enter_context((here / LIST_NAME).open("w", encoding="utf-8", newline=""))
            name = "-".join([f"{count:06}", *re.findall("[A-Za-z0-9]+", (row.item.id or "")[:40])])
            spans = _SPELLING.respell(row.value or [], spellings, output)
            (here / f"{name}.txt").write_bytes(row.item.text.encode())
            (here / f"{name}.ann").write_bytes("".join(_lines(row, spans, output)).encode())
            about = {"file": f"{name}.txt", "id": row.item.id, "answered": row.answer is not None} | marks(
                row
            )
            lists[here].write(json_text.one_line(about | {"columns": dict(row.item.columns)}) + "\n")
    sections = [
        "[entities]",
        *spellings,
        "[relations]",
        "[events]",
        "[attributes]",
        "Predicted Arg:<ENTITY>\n",
    ]
    (folder / "annotation.conf").write_bytes("\n".join(sections).encode())
    # The names that its page shows. There "|" parts names, and "!" switches a label off.
    shown = [f"{ours} | {label}" for ours, label in spellings.items() if not re.search(r"^!|\|", label)]
    (folder / "visual.conf").write_bytes("\n".join(["[labels]", *shown, "[drawing]\n"]).encode())
    return count


def _lines(row: Row, spans: Sequence[Span], output: Output) -> Iterator[str]:
    for number, (start, end, label) in enumerate(spans, 1):
        pieces = list(_PIECE.finditer(row.item.text, start, end))
        if (pieces[0].start(), pieces[-1].end()) != (start, end):
            output.notes.count("Spans that lost the white space at their edge")
        offsets = ";".join(f"{piece.start()} {piece.end()}" for piece in pieces)
        yield f"T{number}\t{label} {offsets}\t{' '.join(piece[0] for piece in pieces)}\n"
        if row.guess is not None:
            yield f"A{number}\tPredicted T{number}\n"


def _records(folder: Path, texts: Sequence[Path], task: str, request: Request) -> Iterator[Record]:
    notes, options = request.notes, request.options
    labels = _SPELLING.reader(request.known_labels)
    lists = {parent: _listed(parent / LIST_NAME, request) for parent in {path.parent for path in texts}}
    for path in texts:
        place, standoff = str(path), path.with_suffix(".ann")
        about = lists[path.parent].get(path.name, {})
        # brat counts a byte order mark as a character.
        text = load_text(path, options.encoding or "utf-8", notes, keeps_mark=True)
        lines = load_text(standoff, options.encoding or "utf-8", notes) if standoff.exists() else ""
        value, is_predicted = None, about.get("predicted") is True or bool(_PREDICTED.search(lines))
        if get_task(task).by_word and not options.skips_labels:
            triggers = set(_TRIGGER.findall(lines))
            spans = _spans(Excerpt.of(str(standoff), lines), text, triggers, request)
            value = [
                span._replace(label=labels.get(span.label) or _SPELLING.decoded(span.label)) for span in spans
            ]
            if not (value or triggers or is_predicted or about.get("answered") is True):
                value = None
                notes.count("Texts with no span, left unlabelled, since they may not have been seen", place)
        with located(place):
            item_id = as_text(about.get("id"), "an id") or plain(
                path.relative_to(folder).with_suffix("").as_posix()
            )
        columns = about["columns"] if isinstance(about.get("columns"), dict) else {}
        columns |= (
            {"annotator": about["annotator"]} if "annotator" in about and "annotator" not in columns else {}
        )
        item = Item(text, None if options.skips_ids else item_id, None, columns)
        yield from records.records(item, value, place, task, request, is_predicted=is_predicted)


def _listed(path: Path, request: Request) -> dict[str, Fields]:
    if not path.is_file():
        return {}
    source = Excerpt.of(str(path), load_text(path, "utf-8", request.notes))
    return {str(fields.get("file")): fields for _, fields in json_rows.entries(source)}


def _spans(standoff: Source, text: str, triggers: set[str], request: Request) -> Iterator[Span]:
    """The entities. The words that state an event, its trigger, have a line of the same form."""
    for number, line in enumerate(standoff.lines(), 1):
        place, line = standoff.place(number), line.rstrip("\r\n")
        if not line.startswith("T"):
            if line.strip():
                request.notes.count("Relations, events, attributes and notes, passed over", place)
            continue
        if line.partition("\t")[0] in triggers:
            request.notes.count("Triggers of events, which are no entities, passed over", place)
            continue
        if not (found := _SPAN.fullmatch(line)):
            raise DreamlabelError(f"{place}: {shorten(line)} is not like T1, a tab, LOC 0 4, a tab, Oslo.")
        pieces = [(int(start), int(end)) for start, end in map(str.split, found[2].split(";"))]
        there = " ".join(text[start:end] for start, end in pieces)
        if found[3] is not None and there.split() != found[3].split():
            raise DreamlabelError(
                f"{place}: the span quotes {shorten(found[3])}, but its offsets hold {shorten(there)}. "
                "Was the text edited, or were its line ends changed?"
            )
        start, end = min(pieces)[0], max(end for _, end in pieces)
        if "".join(text[start:end].split()) != "".join(there.split()):
            request.notes.count("Spans in pieces, widened to cover the words between", place)
        yield Span(start, end, found[1])
