"""What other annotators than people say of a pool's items. They are never taken for answers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from dreamlabel.core.items import Answer, Passage
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.tasks import Task
from dreamlabel.guessing.patterns import Patterns
from dreamlabel.students.advice import extra_of, guess_extras, symbols_of


class Guesses:
    def __init__(self, task: Task, labels: LabelSet) -> None:
        self._task, self._labels = task, labels
        self.by_source: dict[str, dict[int, Answer]] = {}
        self.patterns: dict[str, Patterns] = {}  # they can be run on any text, so they travel with a model
        self._symbols: dict[str, list[np.ndarray]] = {}  # for each of the first items
        self._unknown_to_patterns: dict[str, tuple[str, ...]] = {}
        self._label_count = len(labels.names)

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(
            sorted(source for source, own in self.by_source.items() if own or source in self.patterns)
        )

    @property
    def travelling(self) -> tuple[str, ...]:
        return tuple(sorted(self.patterns))

    def tell(self, source: str, guesses: Mapping[int, Answer]) -> None:
        self._note_new_labels()
        self.by_source.setdefault(source, {}).update(guesses)
        del self._symbols.get(source, [])[min(guesses, default=np.iinfo(int).max) :]

    def use(self, source: str, patterns: Patterns) -> None:
        self._note_new_labels()
        self.drop(source)
        self._unknown_to_patterns[source] = patterns.unknown_labels
        self.by_source[source], self.patterns[source] = {}, patterns

    def drop(self, source: str) -> None:
        for each in self.by_source, self.patterns, self._symbols, self._unknown_to_patterns:
            each.pop(source, None)

    def follow_labels(self) -> None:
        self._note_new_labels()
        self._symbols.clear()

    def unknown_labels(self, source: str) -> dict[int, tuple[str, ...]]:
        """For each guess that was made before some labels were added, those labels."""
        if unknown := self._unknown_to_patterns.get(source):
            return dict.fromkeys(self.by_source[source], unknown)
        return {at: own.unknown_labels for at, own in self.by_source[source].items() if own.unknown_labels}

    def about(self, index: int) -> dict[str, Answer]:
        return {source: own[index] for source in self.sources if index in (own := self.by_source[source])}

    def of_pool(self, passages: Sequence[Passage]) -> dict[str, np.ndarray]:
        """The extras for the pool's vectors."""
        for source in self.sources:
            known, own = self._symbols.setdefault(source, []), self.by_source[source]
            for index in range(len(known), len(passages)):
                if source in self.patterns and (guess := self.patterns[source](passages[index])):
                    own[index] = guess
                known.append(symbols_of(self._task, self._labels.names, own.get(index), passages[index]))
        return {extra_of(source): np.concatenate(self._symbols[source]) for source in self.sources}

    def of_others(self, passages: Sequence[Passage]) -> dict[str, np.ndarray]:
        """The extras for texts from outside the pool."""
        return guess_extras(self._task, self._labels.names, self.patterns, passages)

    def _note_new_labels(self) -> None:
        new, self._label_count = tuple(self._labels.names[self._label_count :]), len(self._labels.names)
        for source, own in self.by_source.items() if new else ():
            if source in self.patterns:  # they must say the same here as in a saved model
                self._unknown_to_patterns[source] += new
            else:
                own.update(
                    {at: replace(each, unknown_labels=each.unknown_labels + new) for at, each in own.items()}
                )
                self._symbols.pop(source, None)
