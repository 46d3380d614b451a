"""Checks what was read, in any format. A likely misreading is refused, and a possible one is told."""

from collections.abc import Iterator, Sequence
from itertools import chain

from dreamlabel.core.errors import shorten
from dreamlabel.formats.base import Record, Request, head_of, is_mark
from dreamlabel.formats.span_offsets import (
    with_spans_placed,
)
from dreamlabel.formats.tables.columns import tags_in
from dreamlabel.formats.tables.names import is_text_name, simplified
from dreamlabel.formats.tables.values import to_cell
from dreamlabel.formats.tags import note_other_tags


def checked(records: Iterator[Record], task: str, request: Request) -> Iterator[Record]:
    head = head_of(records, lambda record: [record.item.text])
    # What dreamlabel wrote is what a person meant.
    foreign = [record for record in head if not any(map(is_mark, record.item.columns))]
    _note_headers(foreign, request)
    if task == "multilabel":
        _note_flags(foreign, request)
    if task != "spans" or not foreign:
        yield from chain(head, records)
        return
    _note_tag_columns(foreign, request)
    yield from with_spans_placed(chain(head, records), foreign, request)


def _note_headers(head: Sequence[Record], request: Request) -> None:
    names = {simplified(name) for name in request.notes.layout.text}
    for number, record in enumerate(head):
        text = record.item.text
        is_name = len(text) < 40 and (simplified(text) in names or (not number and is_text_name(text)))
        if (is_name and request.options.header is None and not record.value) or text.startswith(
            '{"ImportId"'
        ):
            request.notes.add(
                f"The text {shorten(text)} at {record.place} looks like a header, but was taken as an item. "
                "--header passes over a first row; delete any other."
            )
            return


def _note_flags(head: Sequence[Record], request: Request) -> None:
    labels = {to_cell(label) for record in head if isinstance(record.value, list) for label in record.value}
    is_named = request.notes.layout.given.get("label_names") or labels <= set(request.known_labels)
    if labels <= {"0", "1"} and not is_named:
        request.notes.add(
            "The only labels are 0 and 1, and they were read as names. If they say whether a label applies, "
            "give each label a column of its name, with --label for each."
        )


def _note_tag_columns(head: Sequence[Record], request: Request) -> None:
    columns: dict[str, list[str]] = {}
    for record in head:
        for name, cell in (
            record.item.columns.items() if record.item.tokens and record.value is not None else ()
        ):
            if len(tags := tags_in(cell)) == len(record.item.tokens or ()):
                columns.setdefault(name, []).extend(tags)
    note_other_tags(columns, request.notes)
