"""Answers dealt into folds, each judged by a student that started untrained and learnt only the others.

A student that starts from guesses knows the pool's texts better than it will know new ones. To tell how it
does on those, the texts are dealt `afresh`: each fold's student has learnt no guess about its texts either.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from zlib import crc32

import numpy as np

from dreamlabel.core.items import Passage
from dreamlabel.core.ragged import Ragged
from dreamlabel.core.tasks import Task
from dreamlabel.loop.inputs import NO_WORD
from dreamlabel.students.advice import Advice, Advised
from dreamlabel.students.base import Student, taken_for
from dreamlabel.students.claims import Labellings
from dreamlabel.students.presuming import presumed

FOLDS, FOLDS_OF_MANY, MANY = 5, 3, 2000  # among many answers a third is hardly missed, and fits are slow

Choosing = Callable[[np.ndarray], np.ndarray]  # for each of these items, whether it is chosen
Unheard = Callable[[Choosing], Student]  # an untrained student that knows no guess about the chosen items


@dataclass(frozen=True, eq=False)
class CrossFit:
    """A fold is fitted when it is first wanted."""

    task: Task
    untrained: Student
    passages: Sequence[Passage]  # of the whole pool, as are the vectors
    vectors: Ragged
    targets_of: Callable[[np.ndarray], Ragged]
    items: np.ndarray  # shuffled
    unheard: Unheard | None = None  # None unless `untrained` starts from guesses
    is_afresh: bool = False
    plain: "CrossFit | None" = None  # the same without advice, whose students are used
    _students: dict[int, Student] = field(default_factory=dict, init=False)
    _said: dict[int, Labellings] = field(default_factory=dict, init=False)

    def advised(self, advice: Advice) -> "CrossFit":
        return replace(self, untrained=Advised(self.untrained, advice), plain=self)

    def afresh(self) -> "CrossFit":
        return replace(self, is_afresh=True, plain=self.plain and self.plain.afresh())

    @cached_property
    def folds(self) -> list[np.ndarray]:
        if self.is_afresh:
            dealt = _dealt(self.passages, self.vectors, self.items)
            return [self.items[dealt == fold] for fold in range(FOLDS)]
        count = FOLDS if len(self.items) <= MANY else FOLDS_OF_MANY
        return [self.items[first::count] for first in range(count)]

    def students(self) -> Iterator[Student]:
        """For each fold."""
        return map(self._student, range(len(self.folds)))

    def held_out(self, folds: int | None = None) -> tuple[np.ndarray, Labellings]:
        """The items of the first few folds, or of all, and what their students say of them."""
        chosen = [fold for fold, items in enumerate(self.folds) if len(items)][:folds]
        for fold in set(chosen) - self._said.keys():
            self._said[fold] = self.labellings(self._student(fold), self.folds[fold])
        items = np.concatenate([self.folds[fold] for fold in chosen])
        return items, Labellings.joined([self._said[fold] for fold in chosen])

    def as_if_new(self, passages: Sequence[Passage], vectors: Ragged) -> Labellings:
        """What is said of open texts by the students that know no guess about them."""
        assert self.is_afresh
        dealt = _dealt(passages, vectors, np.arange(len(vectors)))
        places = {fold: np.flatnonzero(dealt == fold) for fold in np.unique(dealt).tolist()}
        said = [Labellings.of(self._student(fold).believe(vectors.take(own))) for fold, own in places.items()]
        return Labellings.joined(said).take(np.argsort(np.concatenate([*places.values()])))

    def student_of(self, items: np.ndarray, is_unheard: Choosing | None = None) -> Student:
        """One that has learnt these answers alone, and no guess about the items that are unheard."""
        start = self.unheard(is_unheard) if self.unheard and is_unheard else self.untrained
        return start.fit(taken_for(start, self.vectors, items), self.lessons(items)) if len(items) else start

    def lessons(self, items: np.ndarray) -> Ragged:
        return presumed(self.task, self.vectors, items, self.targets_of(items))

    def labellings(self, student: Student, items: np.ndarray) -> Labellings:
        return Labellings.of(student.believe(taken_for(student, self.vectors, items)))

    def _student(self, fold: int) -> Student:
        def is_in_fold(items: np.ndarray) -> np.ndarray:
            return np.asarray(_dealt(self.passages, self.vectors, items) == fold)

        if self.plain and isinstance(self.untrained, Advised):
            return replace(self.untrained, student=self.plain._student(fold))
        if fold not in self._students:
            others = np.setdiff1d(self.items, self.folds[fold])
            self._students[fold] = self.student_of(others, is_in_fold if self.is_afresh else None)
        return self._students[fold]


def _dealt(passages: Sequence[Passage], vectors: Ragged, items: np.ndarray) -> np.ndarray:
    """A fold for each, by its text or else its vectors. So what learnt the guesses outlasts new answers."""
    texts = ((at, passages[at].text.strip(NO_WORD).encode(errors="replace")) for at in items.tolist())
    return np.array([crc32(text or vectors[at].tobytes()) % FOLDS for at, text in texts], int)
