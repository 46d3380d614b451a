"""The mark on each row that a project writes: which state it is from, and what it then said."""

import re
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, Self

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Answer, Item
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.tasks import Task
from dreamlabel.formats import Record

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

    def is_untouched(self, record: Record, item: Item, task: Task) -> bool:
        """Whether the row says what it did when it was written, whatever its labels have since become."""
        value = record.guess if record.is_predicted else record.value
        if value is None or self.kind == QUESTION or (self.kind == PREDICTION and not record.is_predicted):
            return value is None  # a prediction that is no longer flagged as one was accepted
        try:
            answer = task.check(value, record.ranges, item, LabelSet(is_open=True))
        except DreamlabelError:
            return False
        return self.content == fingerprint(record.item, answer, task)


def given_value(record: Record, item: Item, task: Task) -> Any:
    """What a person says in a row. That includes a prediction which they have corrected."""
    mark = Mark.of(record)
    is_corrected = mark and record.is_predicted and not mark.is_untouched(record, item, task)
    return record.guess if is_corrected else record.value


def fingerprint(item: Item, answer: Answer | None, task: Task) -> str:
    """The id counts, so that a mark which was sorted or copied onto another row vouches for nothing."""
    facts = task.facts(answer.value) if answer else ()
    said = sorted((where if task.by_word else 0, label.casefold()) for where, label in facts)
    return short_hash(item.id, said, answer.ranges if answer else ())


def short_hash(*parts: object) -> str:
    return blake2b(ascii(parts).encode(), digest_size=4).hexdigest()
