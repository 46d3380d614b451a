"""What a task decides."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from dreamlabel.core.edges import Edges
from dreamlabel.core.items import Answer, Item, Passage, Range, Value
from dreamlabel.core.labels import LabelSet

Fact = tuple[Hashable, str]  # where, and which label


class Task(ABC):
    """Everything that differs between tasks: legal answers, what a student sees of them, and the metric.

    A student knows no labels, only numbered states. It gives each row of a passage (the document, or a
    word) a state, and learns from targets: for each row, the states that the answer allows.
    """

    name: str
    by_word: bool  # whether a passage has a row for each word, or one for the whole document
    has_background = False  # whether state 0 stands for no label
    default_student: str
    metrics: tuple[str, ...]  # the default comes first

    @property
    def full_name(self) -> str:
        """With its tag scheme, if that is not the usual one."""
        return self.name

    @abstractmethod
    def check(self, value: Any, ranges: Iterable[Range] | None, item: Item, labels: LabelSet) -> Answer:
        """A user's answer in its one canonical form, or an error that says what is wrong with it."""

    def public(self, value: Value, item: Item) -> Any:
        """A canonical value in the form that users give and get."""
        return value

    def merge(self, earlier: Answer, later: Answer, item: Item) -> Answer:
        """What is known of an item after both answers."""
        return later

    def includes(self, known: Answer, answer: Answer, item: Item) -> bool:
        """Whether `answer` adds nothing to what is known."""
        merged = self.merge(known, answer, item)
        return merged.ranges == known.ranges and self.facts(merged.value) == self.facts(known.value)

    @abstractmethod
    def relabel(self, answer: Answer, old: str, new: str | None) -> Answer | None:
        """The answer with `new` for `old`, or without `old`. None if it then says nothing."""

    @abstractmethod
    def passages(self, item: Item) -> list[Passage]:
        """The parts in which the item is encoded and asked."""

    def within(self, answer: Answer, passage: Passage) -> Answer | None:
        """What an answer about an item says of one passage, in that passage's offsets."""
        return answer

    def clip(self, value: Value, ranges: Sequence[Range]) -> Value:
        """What a value says inside sorted, disjoint ranges."""
        return value

    def gather(self, values: Sequence[Value], passages: Sequence[Passage]) -> Value:
        """The values of an item's passages as one value, in the item's offsets."""
        return values[0]

    def states(self, labels: Sequence[str]) -> list[str]:
        """Names of the states."""
        return list(labels)

    def legal_steps(self, labels: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Which states may come first, (states,), and which may follow which, (states, states)."""
        count = len(self.states(labels))
        return np.ones(count, bool), np.ones((count, count), bool)

    @abstractmethod
    def target(self, answer: Answer, passage: Passage, labels: Sequence[str]) -> np.ndarray:
        """(rows, states) of bool: the states that an answer about this passage allows."""

    @abstractmethod
    def value(self, states: np.ndarray, passage: Passage, labels: Sequence[str]) -> Value:
        """What a student's choice of states means."""

    def refined(self, states: np.ndarray, passage: Passage, labels: Sequence[str], edges: Edges) -> Value:
        """Their `value`, with any entity's edges moved inside its words."""
        return self.value(states, passage, labels)

    def by_label(self, marginals: np.ndarray) -> np.ndarray:
        """One passage's state probabilities as (rows, labels)."""
        return marginals

    @abstractmethod
    def facts(self, value: Value) -> set[Fact]:
        """The separate claims in a value. Metrics count those that a prediction shares with the truth."""

    @abstractmethod
    def lacking(self, seen: set[str]) -> str | None:
        """Why answers that use only the `seen` labels make no model; None if they make one."""

    def labels_in(self, value: Value) -> set[str]:
        return {label for _, label in self.facts(value)}
