"""What the page shows. Offsets are code points into the whole item."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from dreamlabel.core.items import Passage, Range
from dreamlabel.core.ranges import touched
from dreamlabel.project.items import Stored
from dreamlabel.project.kept_policy import PolicyStatus

CONTEXT = 160  # characters shown on each side of a passage


class Candidate(NamedTuple):
    """A question that the learner has picked."""

    original: int  # its text's first row
    start: int  # of its passage
    ranges: list[Range]
    why: str
    suggestion: Any = None
    confidence: float | None = None


@dataclass(frozen=True)
class Card:
    id: str
    text: str  # the asked passage with some context, or the whole text
    offset: int  # where `text` begins
    length: int  # of the item's whole text
    ranges: list[Range]
    words: list[Range]  # those inside `ranges`; none for a task that reads whole documents
    suggestion: Any
    confidence: float | None
    chosen_by: str
    why: str


@dataclass(frozen=True)
class Screen:
    project: str
    task: str
    labels: list[str]
    descriptions: dict[str, str]  # of the labels that have one
    question: Card | None  # None when nothing is left
    items: int  # repeats of a text count as one
    answered: int  # items, whole or in part
    answers: int  # questions
    skipped: int
    finished: int  # items with nothing left to ask and nothing skipped
    label_counts: dict[str, int]
    can_undo: bool
    no_model: str | None
    policy: PolicyStatus | None  # None for a fixed rule
    trainer: str  # starting, encoding, training, dreaming, idle or failed
    trainer_error: str | None
    notice: str | None


def make_card(stored: Stored, passage: Passage, candidate: Candidate, chosen_by: str) -> Card:
    text = stored.item.text
    start, end = max(0, passage.start - CONTEXT), min(len(text), passage.end + CONTEXT)
    # Where the context is cut, cut it at a space.
    if start > 0:
        start = text.find(" ", start, passage.start) + 1 or start
    if end < len(text) and (space := text.rfind(" ", passage.end, end)) >= 0:
        end = space
    ranges = [(left, right) for left, right in candidate.ranges]
    placed = ((passage.start + left, passage.start + right) for left, right in passage.words)
    words = [word for word in placed if touched(ranges, *word)]
    guess = candidate.suggestion, candidate.confidence
    return Card(stored.id, text[start:end], start, len(text), ranges, words, *guess, chosen_by, candidate.why)
