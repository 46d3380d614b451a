"""The records that pass between layers. Every offset is a half-open range of code points."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Range = tuple[int, int]


class Span(NamedTuple):
    """`text[start:end]` has this label."""

    start: int
    end: int
    label: str


# One label (classify), several (multilabel), or spans (spans; for tags, one span a word).
Value = str | list[str] | list[Span]


@dataclass(frozen=True)
class Item:
    """One text, exactly as it came."""

    text: str
    id: str | None = None  # a project numbers the items that have none
    tokens: tuple[Range, ...] | None = None  # the file's own words, if it had any
    columns: Mapping[str, Any] = field(default_factory=dict)
    fields: tuple[Span, ...] = ()  # where each column lies, under its name, in a text that joins several


@dataclass(frozen=True)
class Answer:
    """What an annotator said. Text outside `ranges` is unknown; None means all was judged."""

    value: Any  # a Value, of the kind that the task checks for
    ranges: tuple[Range, ...] | None = None
    # These were added later, so their absence says nothing. What was said is the same without them.
    unknown_labels: tuple[str, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Passage:
    """The part of an item that is encoded and asked at one time. Most items are one passage."""

    text: str
    words: tuple[Range, ...] = ()  # offsets into `text`; empty for a task that reads whole documents
    start: int = 0  # where `text` begins in the item

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass(frozen=True)
class Prediction:
    """What a model says. It is never an answer."""

    value: Any  # a Value
    confidence: float  # the chance that all of it is right
    span_confidences: tuple[float, ...] = ()  # for spans, each one's own
    sure: bool | None = None  # whether it is among those that have the precision asked for, if one was
    spans_sure: tuple[bool, ...] = ()


@dataclass(frozen=True)
class Question:
    """An item put to an annotator."""

    id: str
    text: str
    suggestion: Any  # in the form that `answer` takes, or None while there is no model
    ranges: list[Range]  # the parts of the text that are asked
    chosen_by: str  # a strategy's name, or "audit" for a question drawn at random
    confidence: float | None = None
    why: str = ""  # a sentence on why it is asked
    guesses: Mapping[str, Any] = field(default_factory=dict)  # by source; none on a random question
    shown: Mapping[str, str] = field(default_factory=dict)  # the columns that were chosen for the card
