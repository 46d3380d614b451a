"""The many ways in which a file gives an answer."""

from collections.abc import Sequence
from typing import Any

from dreamlabel.core.bio import spans_from_tags
from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Item, Range, Span
from dreamlabel.core.ranges import union
from dreamlabel.core.words import words_of
from dreamlabel.formats.tables import values
from dreamlabel.formats.tables.values import as_text, is_empty


def raw_value(answer: Any, ranges: Any, item: Item, task: str, separators: str, known: Sequence[str]) -> Any:
    """A filled answer in the form that `Task.check` takes; None if it says nothing."""
    # Label Studio's CSV and JSON-MIN wrap several labels in an object.
    if isinstance(answer, str) and answer.startswith('{"choices":'):
        answer = values.read_list(f"[{answer}]")[0]
    if isinstance(answer, dict) and answer.keys() == {"choices"}:
        answer = answer["choices"]
    if task == "classify":
        if isinstance(answer, list) and len(answer) > 1:
            raise DreamlabelError(f"{shorten(answer)} is several labels, which needs the task multilabel.")
        if isinstance(answer, list):
            return as_text(answer[0], "a label") if answer else None
        return as_text(answer, "a label")
    if task == "multilabel":
        if not isinstance(answer, list):
            cell = as_text(answer, "labels")
            answer = values.read_labels(cell, separators, known)
        return [as_text(label, "a label") for label in answer]
    if task == "tags":
        if not is_tag_list(answer):
            return answer or None
        tags = [None if is_empty(tag) else as_text(tag, "a tag") for tag in answer]
        return tags if any(tags) else None
    if isinstance(answer, str):
        return values.read_spans(answer, item.text, _asked(ranges, item))
    if is_tag_list(answer) and (item.tokens is not None or isinstance(answer[0], str)):
        return entities(answer, words_of(item))
    return _whole_numbers(answer)


def entities(tags: Sequence[Any], words: Sequence[Range]) -> list[Span]:
    """The spans of characters that entity tags mark."""
    if any(isinstance(tag, int) for tag in tags):
        raise DreamlabelError(
            "the tags are numbers, whose names the file lacks. Write them as O, B-PER, I-PER."
        )
    if len(tags) != len(words):
        raise DreamlabelError(f"{len(tags)} tags for {len(words)} words.")
    spans = spans_from_tags(str(tag).strip() for tag in tags)
    return [Span(words[first][0], words[stop - 1][1], label) for first, stop, label in spans]


def is_tag_list(answer: Any) -> bool:
    return (
        isinstance(answer, list) and bool(answer) and not any(isinstance(tag, list | dict) for tag in answer)
    )


def _whole_numbers(value: Any) -> Any:
    """Offsets that have been through a DataFrame come back as 3.0."""
    if isinstance(value, list):
        return [_whole_numbers(inner) for inner in value]
    if isinstance(value, dict):
        if "label" not in value and isinstance(labels := value.get("labels"), list) and len(labels) == 1:
            value = value | {"label": labels[0]}  # Label Studio's JSON-MIN
        return {key: _whole_numbers(inner) for key, inner in value.items()}
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _asked(ranges: Any, item: Item) -> tuple[Range, ...]:
    try:
        return union((int(start), int(end)) for start, end in ranges or [(0, len(item.text))])
    except (TypeError, ValueError):
        raise DreamlabelError(f"ranges must be a list of [start, end], not {shorten(ranges)}.") from None
