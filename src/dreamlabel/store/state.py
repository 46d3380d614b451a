"""Where a text stands after some answers and skips."""

from dataclasses import dataclass, replace
from typing import Any, Self

from dreamlabel.core.items import Answer, Item, Passage, Range
from dreamlabel.core.ranges import outside, touched, union
from dreamlabel.core.tasks import Task
from dreamlabel.core.words import SHORTEST_PASSAGE


@dataclass(frozen=True)
class TextState:
    """What has been said of a text, by any of its repeats."""

    answer: Answer | None = None
    skipped: tuple[Range, ...] = ()

    @property
    def is_whole(self) -> bool:
        return self.answer is not None and self.answer.ranges is None

    def after(
        self, value: Any, ranges: tuple[Range, ...] | None, item: Item, task: Task, *, is_late: bool = False
    ) -> Self:
        """With one more answer, or a skip if there is no value. A late answer fills only what is unknown."""
        parts = ranges or ((0, len(item.text)),)
        if value is None:
            return self if self.is_whole else replace(self, skipped=union(self.skipped + parts))
        answer = Answer(value, ranges)
        if self.answer:
            answer = (
                task.merge(answer, self.answer, item) if is_late else task.merge(self.answer, answer, item)
            )
        skipped = tuple(rest for start, end in self.skipped for rest in outside(parts, start, end, item.text))
        return type(self)(answer, skipped)

    def relabelled(self, old: str, new: str | None, task: Task) -> Self:
        return replace(self, answer=self.answer and task.relabel(self.answer, old, new))

    def has_skipped(self, passage: Passage) -> bool:
        return bool(touched(self.skipped, passage.start, passage.end))

    def has_answered(self, passage: Passage) -> bool:
        """Whether any of it is judged."""
        if self.answer is None or self.answer.ranges is None:
            return self.answer is not None
        return bool(touched(self.answer.ranges, passage.start, passage.end))

    def leaves_open(self, passage: Passage) -> bool:
        return not (self.has_answered(passage) or self.has_skipped(passage)) or bool(self.rest_of(passage))

    def rest_of(self, passage: Passage) -> list[Range]:
        """What is yet to be asked of a passage that questions about other stretches of a long text have cut.

        A mark may cross the edge of its own passage, and passages fell otherwise in format 1. But a question
        about a few of its words never asks for the rest.
        """
        known = (
            []
            if self.is_whole
            else [own for own in (self.answer and self.answer.ranges, self.skipped) if own]
        )
        first, size = passage.start, len(passage.text)
        reach = max((own[-1][1] for own in known), default=0) - first
        if not first and reach <= size:  # as in any short text
            return []
        near = union(
            (own[at][0] - first, own[at][1] - first)
            for own in known
            for at in touched(own, first, passage.end)
        )
        for start, end in near:
            is_inside = start >= 0 and end <= size and not end == size == reach  # a text's last may be short
            if is_inside and len(touched(passage.words, start, end)) < SHORTEST_PASSAGE:
                return []
        return [(first + start, first + end) for start, end in outside(near, 0, size, passage.text) if near]


REMOVED = TextState(skipped=((0, 2**62),))  # of a text whose items have all been dropped
