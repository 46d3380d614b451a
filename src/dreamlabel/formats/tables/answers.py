"""The spans or tags of a text, as files give them."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

from dreamlabel.core.bio import OUTSIDE, spans_from_tags
from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Item, Range, Span
from dreamlabel.core.ranges import union
from dreamlabel.core.words import words_of
from dreamlabel.formats.tables import values
from dreamlabel.formats.tables.values import as_text, is_empty


def tags_value(answer: Any) -> Any:
    """In the form that `Task.check` takes; None if it says nothing."""
    if not is_tag_list(answer):
        return answer or None
    tags = [None if is_empty(tag) else as_text(tag, "a tag") for tag in answer]
    return tags if any(tags) else None


def spans_value(answer: Any, ranges: Any, item: Item, respelt: Callable[[str], str]) -> tuple[Any, Any]:
    """The value and its ranges. A word whose tag is null was not judged."""
    if isinstance(answer, str):
        return _whole_numbers(values.read_spans(answer, item.text, _asked(ranges, item))), ranges
    if not is_tag_list(answer) or (item.tokens is None and not isinstance(answer[0], str)):
        return _whole_numbers(answer), ranges
    if any(isinstance(tag, int) for tag in answer):
        raise DreamlabelError(
            "the tags are numbers, whose names the file lacks. Write them as O, B-PER, I-PER."
        )
    words = words_of(item)
    spans = entities([OUTSIDE if tag is None else respelt(str(tag).strip()) for tag in answer], words)
    if None in answer and ranges is None:
        runs = groupby(zip(answer, words, strict=True), lambda pair: pair[0] is not None)
        judged = ([word for _, word in run] for is_judged, run in runs if is_judged)
        ranges = [(run[0][0], run[-1][1]) for run in judged]
    return None if ranges == [] else spans, ranges


def entities(tags: Sequence[str], words: Sequence[Range]) -> list[Span]:
    """The spans of characters that entity tags mark."""
    if len(tags) != len(words):
        raise DreamlabelError(f"{len(tags)} tags for {len(words)} words.")
    return [Span(words[first][0], words[stop - 1][1], label) for first, stop, label in spans_from_tags(tags)]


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
