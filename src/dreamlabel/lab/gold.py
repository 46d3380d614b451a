"""Labelled data, from files or from Python, as the passages of a pool and of a test."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.core.items import Answer, Item, Passage
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.tasks import Task, get_task, get_task_with_scheme
from dreamlabel.formats import ReadOptions, Record, read, read_objects
from dreamlabel.loop.inputs import Encoded, encode, recognise
from dreamlabel.models.model import as_items
from dreamlabel.students.catalogue import Form


@dataclass(frozen=True)
class Gold:
    """Items with their true answers."""

    task: Task
    items: list[Item]
    answers: list[Answer]
    given: Encoded | None  # the user's own vectors: one passage for each item
    rows: Sequence[Item | None] = ()  # as loaded: for each row of the data its item, or None if unlabelled

    @property
    def form(self) -> Form:
        return Form.TEXTS if self.given is None else self.given.form

    def take(self, indices: np.ndarray) -> "Gold":
        given = None if self.given is None else self.given.take(indices)
        return Gold(
            self.task, [self.items[at] for at in indices], [self.answers[at] for at in indices], given
        )

    def judged_passages(self) -> list[list[tuple[Passage, Answer]]]:
        """For each item, the passages of which its answer says something, and what it says."""
        if self.given is not None:
            return [[pair] for pair in zip(self.given.passages, self.answers, strict=True)]
        return [
            [(part, said) for part in self.task.passages(item) if (said := self.task.within(answer, part))]
            for item, answer in zip(self.items, self.answers, strict=True)
        ]


def load_gold(
    data: Any, role: str, task: str | None, options: ReadOptions, labels: LabelSet, notes: list[str]
) -> Gold:
    """`data` is a path, a pair of texts or vectors and their answers, a list of dicts, or a DataFrame."""
    name, given, file_notes = f"the {role} data", None, []
    records: Iterable[Record]
    named = None if task is None else get_task_with_scheme(task)
    task = None if named is None else named.name
    if isinstance(data, str | PathLike):
        name = Path(data).name
        records = reading = read(Path(data), task, options, known_labels=tuple(labels.names))
        found, file_notes = get_task(reading.task), reading.notes
    elif isinstance(data, tuple) and len(data) == 2:
        found = get_task(task or "classify")
        with located(name):
            records, given = _paired(data[0], data[1], found, name)
    else:
        with located(name):
            reading = read_objects(data, task or "classify", options)
            records = [replace(record, place=f"{name}, {record.place}") for record in reading]
        found, file_notes = get_task(reading.task), reading.notes

    found = named or found
    rows, items, answers, count = [], [], [], 0
    for count, record in enumerate(records, 1):
        if record.value is not None:
            with located(record.place):
                answers.append(found.check(record.value, record.ranges, record.item, labels))
            rows.append(count - 1)
            items.append(record.item)
    if not rows:
        raise DreamlabelError(
            f"{name}: no row has a {found.name} answer, and a simulation needs the true ones. "
            "Check --task, and name the column with --label."
        )
    notes += [f"{name}: {note}" for note in file_notes]
    if len(rows) < count:
        notes.append(f"{name}: Unlabelled rows, left out: {count - len(rows):,}.")
        given = None if given is None else given.take(np.array(rows))
    by_row = dict(zip(rows, items, strict=True))
    return Gold(found, items, answers, given, [by_row.get(row) for row in range(count)])


def draw_pool(train: Gold, size: int, rng: np.random.Generator, notes: list[str]) -> Gold:
    """At most `size` distinct items, whatever their answers."""
    train = train if train.given is not None else _without_repeats(train, notes)
    if len(train.items) <= size:
        return train
    notes.append(f"The pool is {size:,} of {len(train.items):,} items, at random (--pool sets the size).")
    return train.take(np.sort(rng.permutation(len(train.items))[:size]))


def _without_repeats(train: Gold, notes: list[str]) -> Gold:
    """As in a project, a text is there once, and its later answer replaces its earlier one."""
    known: dict[tuple[Any, ...], Answer] = {}
    first: dict[tuple[Any, ...], Item] = {}
    for item, answer in zip(train.items, train.answers, strict=True):
        first.setdefault(key := (item.text, item.tokens), item)
        known[key] = train.task.merge(known[key], answer, item) if key in known else answer
    if repeats := len(train.items) - len(first):
        notes.append(f"Repeated training texts, which are in the pool once: {repeats:,}.")
    return Gold(train.task, list(first.values()), list(known.values()), None)


def _paired(inputs: Any, answers: Any, task: Task, name: str) -> tuple[list[Record], Encoded | None]:
    if isinstance(answers, str | dict) or not isinstance(answers, Iterable):
        raise DreamlabelError(f"expected a list with an answer for each item, not {shorten(answers)}.")
    (inputs, form), given = recognise(inputs, task), None
    if form is Form.TEXTS and not isinstance(inputs, Encoded):
        items = list(as_items(inputs))
    else:
        given = encode(inputs, task, None)
        items = [Item(passage.text, tokens=passage.words) for passage in given.passages]
    if len(values := list(answers)) != len(items):
        raise DreamlabelError(f"there are {len(items):,} items, but {len(values):,} answers.")
    pairs = enumerate(zip(items, values, strict=True))
    return [Record(item, value, None, f"{name}, index {at}") for at, (item, value) in pairs], given
