"""A value as the `result` of an annotation or a prediction, and back."""

from collections.abc import Sequence
from typing import Any

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Span
from dreamlabel.core.tasks import get_task
from dreamlabel.formats.exchange.offsets import Utf16, placed, span_of
from dreamlabel.formats.exchange.records import chosen
from dreamlabel.formats.tables.values import as_text


def to_result(
    value: Any, task: str, text: str, from_name: str, to_name: str, scores: Sequence[float] = ()
) -> list[dict[str, Any]]:
    """`value` is canonical, so tags are spans. `scores` are the spans' confidences."""
    bodies: list[dict[str, Any]]
    if get_task(task).by_word:
        bodies = [
            {"start": start, "end": end, "text": text[start:end], "labels": [label]}
            for start, end, label in value
        ]
    else:
        bodies = [{"choices": [value] if task == "classify" else list(value)}] if value else []
    names = {"from_name": from_name, "to_name": to_name, "type": result_type(task)}
    return [
        {"id": f"r{at + 1}", **names, "value": body} | ({"score": scores[at]} if scores else {})
        for at, body in enumerate(bodies)
    ]


def from_result(result: Any, task: str, text: str, from_name: str) -> Any:
    """What one control says, for `Task.check`. None if that is no answer, as when no class is chosen."""
    kind = result_type(task)
    parts = [
        part for part in parts_of(result) if (part.get("from_name"), part.get("type")) == (from_name, kind)
    ]
    if kind == "labels":
        spans = spans_of([part["value"] for part in parts], text)
        return spans if spans or task == "spans" else None
    return chosen(list(dict.fromkeys(label for part in parts for label in _names(part["value"], kind))), task)


def spans_of(regions: Sequence[dict[str, Any]], text: str) -> list[Span]:
    units = Utf16(text)
    return sorted({span for region in regions for span in _spans(region, text, units)})


def result_type(task: str) -> str:
    return "labels" if get_task(task).by_word else "choices"


def parts_of(result: Any) -> list[dict[str, Any]]:
    """The parts that have a value. A relation has none, and a choice about one region is left out."""
    if not isinstance(result, list) or not all(isinstance(part, dict) for part in result):
        raise DreamlabelError(f"a result must be a list of objects, not {shorten(result)}.")
    valued = (part for part in result if isinstance(part.get("value"), dict))
    # A script may spell a type as the config does, "Choices".
    parts = (part | {"type": str(part.get("type")).lower()} for part in valued)
    return [part for part in parts if not (part["type"] == "choices" and "start" in part["value"])]


def _names(body: dict[str, Any], key: str) -> list[str]:
    if not isinstance(names := body.get(key, []), list):
        raise DreamlabelError(f"{key} must be a list, not {shorten(names)}.")
    return [as_text(name, "a label") for name in names]


def _spans(body: dict[str, Any], text: str, units: Utf16) -> list[Span]:
    start, end, _ = span_of(body.get("start"), body.get("end"), "")
    start, end = placed(start, end, body.get("text"), text, units)
    return [Span(start, end, label) for label in _names(body, "labels")]
