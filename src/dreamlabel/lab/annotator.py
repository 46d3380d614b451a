"""The simulated person, who alone knows the pool's true answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dreamlabel.core.items import Answer, Passage, Range, Value
from dreamlabel.core.ranges import touched
from dreamlabel.core.tasks import Task
from dreamlabel.loop.costs import Work, count_words


class Reply(NamedTuple):
    value: Value
    ranges: list[Range]
    work: Work


@dataclass(frozen=True)
class Annotator:
    task: Task
    passages: list[Passage]
    answers: list[Answer]

    def reply(self, work: Work, ranges: Sequence[Range]) -> Reply | None:
        """The truth inside `ranges`, and no more. None if a partly judged row knows nothing there."""
        answer, ranges = self.answers[work.index], list(ranges)
        if (judged := answer.ranges) is not None:
            ranges = [
                (max(start, judged[part][0]), min(end, judged[part][1]))
                for start, end in ranges
                for part in touched(judged, start, end)
            ]
            words = self.passages[work.index].words
            work = work._replace(asked=len({word for part in ranges for word in touched(words, *part)}))
            if not work.asked:
                return None
        return Reply(self.task.clip(answer.value, ranges), ranges, work)

    def reply_in_full(self, index: int) -> Reply | None:
        passage = self.passages[index]
        words = count_words(passage)
        return self.reply(Work(index, passage.text, words, words), [(0, len(passage.text))])
