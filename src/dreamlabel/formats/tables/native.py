"""Rows under the native names, with the user's columns beside them."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Span
from dreamlabel.core.ranges import covers_text
from dreamlabel.core.tasks import get_task
from dreamlabel.core.words import words_of
from dreamlabel.formats.base import MARK, Output, Row
from dreamlabel.formats.tables import values
from dreamlabel.formats.tables.fields import Fields
from dreamlabel.formats.tables.names import (
    ANSWER_KEY,
    OF_PREDICTION,
    SPAN_CONFIDENCES,
    SPANS_SURE,
    SURE,
    simplified,
)

MARKS = ("annotator", *OF_PREDICTION)


def marks(row: Row) -> Fields:
    """Whose label the row holds."""
    if row.guess is not None:
        sure = {} if row.guess.sure is None else {SURE: row.guess.sure}
        return {"confidence": values.plain(float(row.guess.confidence)), **sure, "predicted": True}
    return {} if row.annotator is None or row.answer is None else {"annotator": row.annotator}


def own_fields(row: Row, task: str) -> Fields:
    """A row under the native names, in their order. Spans are still tuples."""
    item, key, kind = row.item, ANSWER_KEY[task], get_task(task)
    fields: Fields = {"id": item.id, "text": item.text}
    if item.tokens is not None or task == "tags":
        fields["tokens"] = [item.text[start:end] for start, end in words_of(item)]
    guess = None if row.prediction is None else kind.public(row.prediction.value, item)
    if row.asked is not None:
        fields["suggestion"] = guess
        if kind.by_word and not covers_text(row.asked, item.text):
            fields["ranges"] = row.asked
            fields["asked"] = " … ".join(item.text[start:end] for start, end in row.asked)
        fields[key] = None
        if row.why:
            fields["why"] = row.why
    elif row.answer is not None:
        fields[key] = kind.public(row.answer.value, item)
        # Tags say by themselves, with null, which words were not judged.
        if row.answer.ranges is not None and task == "spans":
            fields["ranges"] = row.answer.ranges
    else:
        fields[key] = guess
    if row.guess is not None and row.guess.span_confidences:
        fields[SPAN_CONFIDENCES] = list(row.guess.span_confidences)
    if row.guess is not None and row.guess.spans_sure:
        fields[SPANS_SURE] = list(row.guess.spans_sure)
    return fields | marks(row)


def own_objects(row: Row, task: str) -> Fields:
    """As `own_fields`, with each span an object."""
    own = own_fields(row, task)
    if task == "spans":
        for key in own.keys() & {"spans", "suggestion"}:
            own[key] = own[key] and [Span(*span)._asdict() for span in own[key]]
        for column, key in (SPAN_CONFIDENCES, "confidence"), (SPANS_SURE, SURE):
            for span, value in zip(own["spans"] or (), own.pop(column, ()), strict=False):
                span[key] = value
    return own


def free_names(names: Collection[str], taken: Iterable[str], output: Output) -> dict[str, str]:
    """A name for each of the user's columns. One that would be taken for ours gets "original_" before it."""
    reserved, found = set(map(simplified, taken)), {}
    for name in names:
        new_name = name
        while simplified(new_name) in reserved or (new_name != name and new_name in names):
            new_name = f"original_{new_name}"
        if new_name != name:
            reserved.add(simplified(new_name))
            output.notes.add(f"The column {shorten(name)} is written as {shorten(new_name)}.")
        found[name] = new_name
    return found


def other_fields(row: Row, taken: Iterable[str], output: Output) -> Fields:
    """The user's columns, for a format whose own names are fixed."""
    columns = row.item.columns
    return {new: columns[name] for name, new in free_names(columns, taken, output).items()}


@dataclass(frozen=True)
class Spool:
    """Rows that wait on disk, since the last may bring a new column. They can be gone through again."""

    own: list[str]
    others: dict[str, str]  # the user's columns, and the names that they are written under
    count: int
    _file: IO[str]
    flags: list[str]  # those of `own` that each hold a label, as 0 and 1

    @property
    def names(self) -> list[str]:
        return [*self.own, *self.others.values()]

    def __iter__(self) -> Iterator[Fields]:
        self._file.seek(0)
        for own, is_answered, columns in map(json.loads, self._file):
            if is_answered and "predicted" in self.own:
                own["predicted"] = False
            yield own | {self.others[name]: value for name, value in columns.items()}


@contextmanager
def spooled(rows: Iterable[Row], output: Output, shape: Callable[[Row], Fields], key: str) -> Iterator[Spool]:
    """`shape` gives a row's own fields, of which `key` is the answer."""
    own_names, count = {"id", "text", key}, 0
    flags = list(output.labels) if output.label_columns else []
    other_names: dict[str, None] = {}
    with TemporaryFile("w+", encoding="ascii") as waiting:
        for row in rows:
            own = shape(row)
            own_names.update(own)
            if flags:
                del own[key]
                held = None if row.value is None else get_task(output.task).labels_in(row.value)
                own |= {label: None if held is None else int(label in held) for label in flags}
            other_names |= dict.fromkeys(row.item.columns)
            waiting.write(json.dumps([own, row.answer is not None, dict(row.item.columns)]) + "\n")
            count += 1
        asking = ["ranges", "asked", key] if "suggestion" in own_names else [key, "ranges"]
        order = ["id", "text", "tokens", "suggestion", *asking, "why", SPAN_CONFIDENCES, SPANS_SURE, *MARKS]
        taken = {*own_names, "predicted", *(["ranges"] if get_task(output.task).by_word else [])}
        names = sorted(own_names, key=order.index)
        if flags:
            reserved = {*map(simplified, taken), "label", MARK}
            if clash := next((label for label in flags if simplified(label) in reserved), None):
                raise DreamlabelError(
                    f"the label {shorten(clash)} cannot be a column, since that name has a meaning. Rename "
                    "it, or leave out --label-columns."
                )
            names[names.index(key) : names.index(key) + 1] = flags
        yield Spool(names, free_names(other_names, [*taken, *flags], output), count, waiting, flags)
