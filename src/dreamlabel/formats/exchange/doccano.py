"""doccano's JSONL. Its offsets count UTF-16 units."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap
from tempfile import TemporaryFile
from typing import Any, TextIO

from dreamlabel.core.errors import DreamlabelError, located, shorten, unknown
from dreamlabel.core.items import Span
from dreamlabel.core.tasks import get_task
from dreamlabel.formats.base import Found, Output, Record, Request, Row
from dreamlabel.formats.exchange import records
from dreamlabel.formats.exchange.offsets import Utf16, span_of
from dreamlabel.formats.streams import json_text
from dreamlabel.formats.streams.source import Source
from dreamlabel.formats.tables import json_rows
from dreamlabel.formats.tables.fields import Fields, PlacedFields
from dreamlabel.formats.tables.names import OF_PREDICTION
from dreamlabel.formats.tables.native import MARKS, free_names, marks
from dreamlabel.formats.whole_rows import whole_rows

_LABEL_KEYS = ("label", "labels", "entities", "cats", "annotations")
_ANSWERED = "answered"  # tells "nothing applies" from "not seen yet", which doccano writes alike
_OWN_KEYS = ("Comments", "relations", "annotation_approver", _ANSWERED)


def read(source: Source, request: Request) -> Found:
    entries = list(json_rows.entries(source))
    if not entries:
        return request.task or "classify", iter(())
    options = request.options
    given = None if options.skips_labels else options.label
    if given is not None and not any(given in fields for _, fields in entries):
        raise unknown("--label key", given, entries[0][1])
    keys = _LABEL_KEYS if given is None else (given,)
    filled = [
        (key, _listed(fields[key])) for _, fields in entries for key in keys if _listed(fields.get(key))
    ]
    holds_spans = {key: isinstance(labels[0], list | dict) for key, labels in filled}
    task = records.task_for(
        request, has_spans=any(holds_spans.values()), has_several=any(len(labels) > 1 for _, labels in filled)
    )
    key = next((key for key in keys if holds_spans.get(key) == get_task(task).by_word), None)
    if key is None and holds_spans:
        records.note_unsuited(task, request)
    elif key is None:
        key = next((key for key in keys if key in entries[0][1]), "label")
    items = records.Items(source.name, [_rest(fields, key) for _, fields in entries], request, "text", "data")
    return task, _records(entries, items, task, key, request)


def write(stream: TextIO, rows: Iterable[Row], output: Output) -> int:
    """Its import makes a table, and fails at the NaN of a missing key or a null. So every row has it all."""
    own_names: dict[str, None] = {}
    other_names: dict[str, None] = {}
    with TemporaryFile("w+", encoding="ascii") as waiting:
        for row in whole_rows(rows, output, has_gaps_in_tags=True):
            own_names |= dict.fromkeys(own := _example(row, output.task))
            other_names |= dict.fromkeys(row.item.columns)
            waiting.write(json.dumps([own, dict(row.item.columns)]) + "\n")
        names = free_names(other_names, (*own_names, *_LABEL_KEYS, *_OWN_KEYS, "id", "predicted"), output)
        blank = {
            name: False if name in (_ANSWERED, "predicted") else "" for name in (*own_names, *names.values())
        }

        def filled(own: Fields, columns: Fields) -> Fields:
            fields = own | {names[name]: value for name, value in columns.items()}
            return blank | {name: value for name, value in fields.items() if value is not None}

        waiting.seek(0)
        return json_text.write_lines(stream, starmap(filled, map(json.loads, waiting)))


def _example(row: Row, task: str) -> Fields:
    labels: list[Any] = [row.value] if isinstance(row.value, str) else row.value or []
    if by_word := get_task(task).by_word:
        units = Utf16(row.item.text)
        labels = [[units.to_unit(start), units.to_unit(end), label] for start, end, label in labels]
    own = {"text": row.item.text, "label": labels, records.OUR_ID: row.item.id, "Comments": []} | marks(row)
    if row.answer is not None and not labels:
        own[_ANSWERED] = True
    if row.asked is not None and row.prediction is not None and not by_word:
        own["suggestion"] = row.prediction.value
    return own


def _listed(labels: Any) -> list[Any]:
    return labels if isinstance(labels, list) else [] if labels in (None, "") else [labels]


def _rest(fields: Fields, key: str | None) -> Fields:
    """Comments and relations are kept as columns, if there are any."""
    own = {key, _ANSWERED, *(OF_PREDICTION if fields.get("predicted") is True else ())}
    own |= {name for name in MARKS if fields.get(name) == ""}  # these only fill the table
    own |= {"predicted"} if fields.get("predicted") is False and fields.get("confidence") == "" else set()
    return {
        name: value
        for name, value in fields.items()
        if name not in own and (value or name not in (*_OWN_KEYS, *_LABEL_KEYS))
    }


def _records(
    entries: Sequence[PlacedFields], items: records.Items, task: str, key: str | None, request: Request
) -> Iterator[Record]:
    for place, fields in entries:
        with located(place):
            item, labels = items.item(_rest(fields, key)), _listed(fields.get(key or ""))
            value, is_predicted = None, fields.get("predicted") is True
            is_judged = is_predicted or fields.get(_ANSWERED) is True
            if key is None or request.options.skips_labels:
                pass
            elif labels or is_judged or (request.options.label and key in fields):
                value = _spans(labels, item.text) if get_task(task).by_word else records.chosen(labels, task)
            elif get_task(task).has_background:
                request.notes.count(
                    f"Rows with no label, left unlabelled (--label {key} takes them as 'none applies')",
                    place,
                )
        yield from records.records(item, value, place, task, request, is_predicted=is_predicted)


def _spans(labels: Sequence[Any], text: str) -> list[Span]:
    units, spans = Utf16(text), []
    for raw in labels:
        parts = (
            [raw.get(key) for key in ("start_offset", "end_offset", "label")]
            if isinstance(raw, dict)
            else raw
        )
        if not isinstance(parts, list) or len(parts) != 3:
            raise DreamlabelError(f"a span needs a start, an end and a label, but this is {shorten(raw)}.")
        start, end, label = span_of(*parts)
        if not units.is_edge(start) or not units.is_edge(end):
            raise DreamlabelError(
                f"the span {shorten(raw)} cuts an emoji in half, so its offsets are not UTF-16 units. "
                "If they count characters, use --format jsonl --label label."
            )
        spans.append(Span(units.to_point(start), units.to_point(end), label))
    return spans
