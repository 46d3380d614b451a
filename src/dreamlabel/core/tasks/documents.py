"""Tasks that label a text as a whole."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Answer, Item, Passage, Range
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.tasks.base import Fact, Task


class DocumentTask(Task):
    by_word = False

    def passages(self, item: Item) -> list[Passage]:
        return [Passage(item.text)]

    def _refuse_parts(self, ranges: Iterable[Range] | None, item: Item) -> None:
        whole = (0, len(item.text))
        if ranges is not None and not np.array_equal(np.array(ranges, object), [whole]):
            raise DreamlabelError(f"a {self.name} answer is about the whole text, so it takes no ranges.")


class Classify(DocumentTask):
    """One label a text."""

    name = "classify"
    default_student = "softmax"
    metrics = ("accuracy", "macro_f1")

    def check(self, value: Any, ranges: Iterable[Range] | None, item: Item, labels: LabelSet) -> Answer:
        self._refuse_parts(ranges, item)
        return Answer(labels.resolve(value))

    def relabel(self, answer: Answer, old: str, new: str | None) -> Answer | None:
        return answer if answer.value != old else None if new is None else Answer(new)

    def target(self, answer: Answer, passage: Passage, labels: Sequence[str]) -> np.ndarray:
        return (np.arange(len(labels)) == labels.index(answer.value))[None]

    def value(self, states: np.ndarray, passage: Passage, labels: Sequence[str]) -> str:
        return labels[states[0]]

    def facts(self, value: Any) -> set[Fact]:
        return {(None, value)}

    def lacking(self, seen: set[str]) -> str | None:
        if len(seen) > 1:
            return None
        so_far = f"every answer so far is {next(iter(seen))!r}" if seen else "there are no answers yet"
        return f"{so_far}, and a model needs examples of two labels"


class Multilabel(DocumentTask):
    """Any number of labels a text. Each label is a row with two states, absent and present."""

    name = "multilabel"
    has_background = True
    default_student = "sigmoid"
    metrics = ("f1", "macro_f1", "accuracy")

    def check(self, value: Any, ranges: Iterable[Range] | None, item: Item, labels: LabelSet) -> Answer:
        self._refuse_parts(ranges, item)
        if not isinstance(value, list | tuple | set | frozenset | np.ndarray):
            raise DreamlabelError(f"a multilabel answer is a list of labels, not {shorten(value)}.")
        given = sorted(value, key=str) if isinstance(value, set | frozenset) else value
        return Answer(sorted({labels.resolve(label) for label in given}, key=labels.names.index))

    def relabel(self, answer: Answer, old: str, new: str | None) -> Answer:
        renamed = dict.fromkeys(new if label == old else label for label in answer.value)
        return Answer([label for label in renamed if label is not None])

    def states(self, labels: Sequence[str]) -> list[str]:
        return ["absent", "present"]

    def target(self, answer: Answer, passage: Passage, labels: Sequence[str]) -> np.ndarray:
        present = np.array([label in answer.value for label in labels], bool)
        return np.stack([~present, present | np.isin(labels, answer.unknown_labels)], axis=1)

    def value(self, states: np.ndarray, passage: Passage, labels: Sequence[str]) -> list[str]:
        return [labels[index] for index in np.flatnonzero(states).tolist()]

    def by_label(self, marginals: np.ndarray) -> np.ndarray:
        return marginals[None, :, 1]

    def facts(self, value: Any) -> set[Fact]:
        return {(label, label) for label in value}

    def lacking(self, seen: set[str]) -> str | None:
        return None if seen else "no answer has a label yet, and a model needs at least one"
