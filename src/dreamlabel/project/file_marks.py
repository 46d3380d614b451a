"""The mark on each row that a project writes: which state it is from, and what it then said."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, Self

from dreamlabel.core.items import Answer, Item
from dreamlabel.core.tasks import Task
from dreamlabel.formats import Record
from dreamlabel.project.label_names import as_written, spelling

ANSWER, PREDICTION, QUESTION = "a", "p", "q"
_FORM = re.compile(r"([apq])([0-9]{1,15})-([0-9a-f]{8})-([0-9a-f]{8})")


@dataclass(frozen=True)
class Mark:
    kind: str
    seq: int  # the last in the history when the row was written
    digest: str  # tells that history from another project's, and from one that a restored backup began
    content: str  # a hash of the row's id and labels; for a question, of whose it is

    def __str__(self) -> str:
        return f"{self.kind}{self.seq}-{self.digest}-{self.content}"

    @classmethod
    def of(cls, record: Record) -> Self | None:
        found = _FORM.fullmatch((record.mark or "").lower())
        return None if found is None else cls(found[1], int(found[2]), found[3], found[4])

    @classmethod
    def own(cls, record: Record, digest_at: Callable[[int], str]) -> Self | None:
        """A row's mark, if it is from the history that has these digests."""
        mark = cls.of(record)
        return mark if mark and mark.digest == digest_at(mark.seq) else None

    def is_untouched(self, record: Record, item: Item, task: Task) -> bool:
        """Whether the row says what it did when it was written, whatever its labels have since become."""
        value = record.guess if record.is_predicted else record.value
        if value is None or self.kind == QUESTION or (self.kind == PREDICTION and not record.is_predicted):
            return value is None  # a prediction that is no longer flagged as one was accepted
        answer = as_written(value, record.ranges, item, task)
        return answer is not None and self.content == fingerprint(record.item, answer, task)


def given_value(record: Record, item: Item, task: Task) -> Any:
    """What a person says in a row. That includes a prediction which they have corrected."""
    mark = Mark.of(record)
    is_corrected = mark and record.is_predicted and not mark.is_untouched(record, item, task)
    return record.guess if is_corrected else record.value


def fingerprint(item: Item, answer: Answer | None, task: Task) -> str:
    """The id counts, so that a mark which was sorted or copied onto another row vouches for nothing."""
    return short_hash(item.id, *((spelling(answer, task), answer.ranges) if answer else ([], ())))


def short_hash(*parts: object) -> str:
    return blake2b(ascii(parts).encode(), digest_size=4).hexdigest()
