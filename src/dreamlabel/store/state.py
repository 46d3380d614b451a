"""Where a text stands after some answers and skips."""

from dataclasses import dataclass, replace
from typing import Any, Self

from dreamlabel.core.items import Answer, Item, Passage, Range
from dreamlabel.core.ranges import outside, touched, union
from dreamlabel.core.tasks import Task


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
        """One judged word closes it, since a question about words never asks for the rest."""
        return not self.has_skipped(passage) and (
            not self.has_answered(passage) or bool(self.rest_of(passage))
        )

    def rest_of(self, passage: Passage) -> Range | None:
        """What is yet to be asked of a passage into which answers only reach from its sides.

        A mark may cross the edge of its own passage, and passages fell otherwise in format 1.
        """
        ranges, (first, last) = (self.answer and self.answer.ranges) or (), (passage.start, passage.end)
        near = [(ranges[at][0] - first, ranges[at][1] - first) for at in touched(ranges, first, last)]
        if not near or len(unknown := outside(near, 0, last - first, passage.text)) != 1:
            return None
        [(start, end)] = unknown
        if (near[0][0] < start and ranges[0][0] >= first) or (not first and ranges[-1][1] <= last):
            return None
        return first + start, first + end


REMOVED = TextState(skipped=((0, 2**62),))  # of a text whose items have all been dropped
