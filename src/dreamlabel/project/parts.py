"""A part of a long text as a row of its own, with an id like `report:1200-1540`."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Answer, Item, Span
from dreamlabel.core.labels import LabelSet
from dreamlabel.store.items import Stored
from dreamlabel.store.store import Store

_PART = re.compile(r"(.*):([0-9]{1,9})-([0-9]{1,9})", re.DOTALL)


def whole_id(store: Store, row_id: str) -> str:
    """The id of the item that a row is about, which may have been removed."""
    found = _PART.fullmatch(row_id) if store.task.by_word else None
    is_part = found and not store.items.find(row_id) and not store.items.was_removed(row_id)
    return found[1] if found and is_part else row_id


@dataclass(frozen=True)
class Part:
    """What a row is about. Mostly that is a whole item."""

    stored: Stored
    item: Item  # as the row has it
    start: int = 0

    @classmethod
    def cut(cls, store: Store, stored: Stored, start: int, end: int) -> Self:
        words = tuple(
            (left + passage.start - start, right + passage.start - start)
            for passage in store.history.passages(stored.item)
            if passage.start < end and start < passage.end
            for left, right in passage.words
        )
        tokens = words if stored.item.tokens is not None or store.task.name == "tags" else None
        item = replace(
            stored.item,
            text=stored.item.text[start:end],
            id=f"{stored.id}:{start}-{end}",
            tokens=tokens,
            fields=(),
        )
        return cls(stored, item, start)

    @classmethod
    def named(cls, store: Store, row_id: str) -> Self:
        if store.task.by_word and not store.items.find(row_id) and (found := _PART.fullmatch(row_id)):
            stored, start, end = store.items.named(found[1]), int(found[2]), int(found[3])
            if not start < end <= len(stored.item.text):
                raise DreamlabelError(f"the part {shorten(row_id)} does not fit its text.")
            return cls.cut(store, stored, start, end)
        return cls(stored := store.items.named(row_id), stored.item)

    def check(self, store: Store, value: Any, ranges: Any, labels: LabelSet) -> Answer:
        """The row's answer, in the offsets of the whole text."""
        answer = store.task.check(value, ranges, self.item, labels)
        if self.item is self.stored.item:
            return answer
        judged = [
            (left + self.start, right + self.start)
            for left, right in answer.ranges or [(0, len(self.item.text))]
        ]
        spans = [Span(left + self.start, right + self.start, label) for left, right, label in answer.value]
        return store.task.check(spans, judged, self.stored.item, labels)
