"""Label Studio's JSON file of tasks. Annotations are a person's, and predictions a model's."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TextIO

from dreamlabel.core.errors import DreamlabelError, located, shorten, unknown
from dreamlabel.core.tasks import get_task
from dreamlabel.formats.base import PREDICTED, Found, Output, Record, Request, Row
from dreamlabel.formats.exchange import records
from dreamlabel.formats.exchange.label_studio.config import CONTROL, TEXT, write_config
from dreamlabel.formats.exchange.label_studio.flat import is_flat
from dreamlabel.formats.exchange.label_studio.origins import (
    UPLOADED,
    is_converted,
    is_uploaded,
    refuse_addresses,
)
from dreamlabel.formats.exchange.label_studio.results import from_result, parts_of, result_type, to_result
from dreamlabel.formats.exchange.offsets import MisplacedSpan
from dreamlabel.formats.streams import json_text
from dreamlabel.formats.streams.source import Source
from dreamlabel.formats.tables import json_rows
from dreamlabel.formats.tables.fields import Fields, PlacedFields, read_entries
from dreamlabel.formats.tables.names import SURE
from dreamlabel.formats.tables.native import other_fields
from dreamlabel.formats.tables.values import as_text
from dreamlabel.formats.whole_rows import whole_rows

CONFIG_ENDING = ".config.xml"


def read(source: Source, request: Request) -> Found:
    entries = list(json_rows.entries(source))
    if not entries:
        return request.task or "classify", iter(())
    if is_flat(entries[0][1]):
        return read_entries(source.name, iter(entries), request)
    parts: list[Fields] = []
    for place, fields in entries:
        with located(place):
            parts += [part for made in _standing(fields) for part in parts_of(made.get("result") or [])]
    given = None if request.options.skips_labels else request.options.label
    among = [part for part in parts if given in (None, part.get("from_name"))]
    task = records.task_for(
        request,
        has_spans=any(part.get("type") == "labels" for part in among),
        has_several=any(
            isinstance(names := part["value"].get("choices"), list) and len(names) > 1 for part in among
        ),
    )
    with located(source.name):
        control, to_name = _control(parts, task, request)
    objects = [_data(fields) for _, fields in entries]
    items = records.Items(source.name, objects, request, to_name)
    with located(source.name):
        refuse_addresses([fields.get(items.text_key) for fields in objects], request)
    return task, _records(entries, items, task, control, request)


def write(stream: TextIO, rows: Iterable[Row], output: Output) -> int:
    labels = dict.fromkeys(output.labels)

    def result(row: Row, value: Any, scores: tuple[float, ...] = ()) -> list[Fields]:
        labels.update(dict.fromkeys(sorted(get_task(output.task).labels_in(value))))
        return to_result(value, output.task, row.item.text, CONTROL, TEXT, scores)

    def task(row: Row) -> Fields:
        own: Fields = {
            TEXT: row.item.text,
            records.OUR_ID: row.item.id,
            "annotator": row.annotator,
            "why": row.why,
        }
        own |= {SURE: row.guess.sure} if row.guess else {}
        data = {key: value for key, value in own.items() if value is not None}
        fields: Fields = {"data": data | other_fields(row, (*data, "id", records.OUR_ID), output)}
        if row.answer is not None:
            fields["annotations"] = [{"result": result(row, row.answer.value), **UPLOADED}]
        elif (guess := row.prediction) is not None:
            score = {"score": float(guess.confidence)} if 0 <= guess.confidence <= 1 else {}
            fields["predictions"] = [
                {
                    "model_version": "dreamlabel",
                    **score,
                    "result": result(row, guess.value, guess.span_confidences),
                }
            ]
        return fields

    count = json_text.write_array(stream, map(task, whole_rows(rows, output, has_gaps_in_tags=True)))
    output.beside[CONFIG_ENDING] = write_config(output.task, list(labels))
    return count


def _data(fields: Fields) -> Fields:
    """A task to be uploaded may be its data alone."""
    if not isinstance(data := fields.get("data"), dict):
        return fields
    if fields.get("predictions") and isinstance(data.get(SURE), bool):  # our own mark on a prediction
        data = {key: value for key, value in data.items() if key != SURE}
    own = {"id": fields["id"]} if "id" in fields else {}
    return own | (data if isinstance(data.get(TEXT), str) else dict(_by_path(data)))


def _by_path(data: Fields, path: str = "") -> Iterator[tuple[str, Any]]:
    """The text may lie in an inner object, which a config names as $doc.body."""
    for key, value in data.items():
        if isinstance(value, dict) and value:
            yield from _by_path(value, f"{path}{key}.")
        else:
            yield path + key, value


def _standing(fields: Fields) -> list[Fields]:
    made = records.objects_in(fields.get("annotations", fields.get("completions")), "annotations")
    return [one for one in made if not one.get("was_cancelled") and not one.get("skipped")]


def _annotations(fields: Fields) -> list[Fields]:
    """Those that count: the ground truth; or else people's there; or else the answer that we sent."""
    made = _standing(fields)
    truths = [one for one in made if one.get("ground_truth")]
    made = [one for one in made if not is_converted(one)]
    return truths or [one for one in made if not is_uploaded(one)] or made


def _control(parts: Sequence[Fields], task: str, request: Request) -> tuple[str | None, str]:
    """The name of the control that holds the answers, or None if none does; and the name of its text."""
    options = request.options
    controls = {
        as_text(part.get("from_name"), "from_name"): as_text(part.get("to_name"), "to_name")
        for part in parts
        if part.get("type") == result_type(task)
    }
    if options.skips_labels:
        return None, next(iter(controls.values()), TEXT)
    if options.label is not None and options.label not in controls:
        raise unknown(f"--label control for {task}", options.label, controls)
    if options.label is None and len(controls) > 1:
        raise DreamlabelError(
            f"several controls hold labels: {shorten(list(controls))}. Name one with --label."
        )
    if not controls and parts:
        kinds = sorted({str(part.get("type")) for part in parts})
        request.notes.add(
            f"Labels: none imported, since the results are {shorten(kinds)} and the task is {task}."
        )
        return None, TEXT
    name = options.label or next(iter(controls), CONTROL)
    if controls:
        request.notes.add(f"Labels: the annotations' {shorten(name)}.")
    return name, controls.get(name, TEXT)


def _records(
    entries: Sequence[PlacedFields], items: records.Items, task: str, control: str | None, request: Request
) -> Iterator[Record]:
    versions = Counter(str(one.get("model_version")) for _, fields in entries for one in _predictions(fields))
    version = max(versions, key=versions.__getitem__, default="")
    if len(versions) > 1:
        request.notes.add(f"Guesses: those of {shorten(version)}, the model with most predictions.")
    for place, fields in entries:
        with located(place):
            item, made, values = items.item(_data(fields)), _annotations(fields), []
            try:
                if control is not None:
                    values = [from_result(one.get("result") or [], task, item.text, control) for one in made]
            except MisplacedSpan:
                request.notes.count(records.MISPLACED, place)
        if not made and _standing(fields):
            request.notes.count("Predictions that were made annotations in bulk, taken as guesses", place)
        elif not made and (fields.get("annotations") or fields.get("completions")):
            request.notes.count("Skipped tasks, whose annotations are cancelled, left unlabelled", place)
        elif not made and fields.get("predictions"):
            request.notes.count(PREDICTED, place)
        found = records.records(item, records.agreed(values, place, request), place, task, request)
        yield from records.with_guess(
            found, _predicted(fields, version, task, item.text, control), task, request
        )


def _predictions(fields: Fields) -> list[Fields]:
    """An export may hold only their numbers, beside the annotations that were made of them."""
    made = fields.get("predictions")
    whole = [one for one in made if isinstance(one, dict)] if isinstance(made, list) else []
    return whole or [one for one in _standing(fields) if is_converted(one)]


def _predicted(fields: Fields, version: str, task: str, text: str, control: str | None) -> Any:
    """That model's last prediction that can be read."""
    for one in (each for each in _predictions(fields)[::-1] if str(each.get("model_version")) == version):
        with suppress(DreamlabelError, MisplacedSpan):
            parts = parts_of(result := one.get("result") or [])
            names = {str(part.get("from_name")) for part in parts if part.get("type") == result_type(task)}
            if parts == [] or control in names or len(names) == 1:
                return from_result(
                    result, task, text, control if control in names else min(names, default="")
                )
    return None
