"""Another model's row, as a guess about an item whose text may be spaced otherwise."""

from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Answer, Item
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.tasks import Task
from dreamlabel.formats import Record


def source_of(file: Path | None) -> str:
    """The name that its guesses go by."""
    return Path(file.name.removesuffix(".gz")).stem.strip() if file and file.name else "guesses"


def letters(text: str) -> str:
    """White space does not count, since a file of tokens cannot keep it."""
    return "".join(text.split())


def differ(row: Item, item: Item) -> bool:
    return bool(row.text) and letters(row.text) != letters(item.text)


def as_guess(record: Record, item: Item, task: Task, labels: LabelSet) -> Answer:
    """Its prediction or, if it has none, its label."""
    value, ranges = (record.value, record.ranges) if record.guess is None else (record.guess, None)
    own = record.item
    if not (task.by_word and own.text) or (own.text, own.tokens) == (item.text, item.tokens):
        return task.check(value, ranges, item, labels)
    if differ(own, item):
        raise DreamlabelError("its text is not that of the row with its id.")
    guess = task.check(value, ranges, own, labels)
    spans, judged = (_moved(parts or (), own.text, item.text) for parts in (guess.value, guess.ranges))
    return task.check(spans, judged or None, item, labels)


def _moved(parts: Sequence[Any], old: str, new: str) -> list[Any]:
    """Spans or ranges of a text, in one that has the same letters."""
    before, after = ([at for at, letter in enumerate(text) if not letter.isspace()] for text in (old, new))
    counted = ((bisect_left(before, start), bisect_left(before, end), rest) for start, end, *rest in parts)
    return [(after[start], after[end - 1] + 1, *rest) for start, end, rest in counted if start < end]
