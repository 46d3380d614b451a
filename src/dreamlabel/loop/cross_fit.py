"""Answers dealt into folds, each judged by a student that started untrained and learnt only the others."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from dreamlabel.core.ragged import Ragged
from dreamlabel.core.tasks import Task
from dreamlabel.students.advice import Advice, Advised
from dreamlabel.students.base import Student, taken_for
from dreamlabel.students.claims import Labellings
from dreamlabel.students.presuming import presumed

FOLDS, FOLDS_OF_MANY, MANY = 5, 3, 2000  # among many answers a third is hardly missed, and fits are slow


@dataclass(frozen=True, eq=False)
class CrossFit:
    """A fold is fitted when it is first wanted."""

    task: Task
    untrained: Student
    vectors: Ragged  # of the whole pool
    targets_of: Callable[[np.ndarray], Ragged]
    items: np.ndarray  # shuffled
    plain: "CrossFit | None" = None  # the same without advice, whose students are used
    _fitted: dict[int, tuple[Student, Labellings]] = field(default_factory=dict, init=False)

    def advised(self, advice: Advice) -> "CrossFit":
        return replace(self, untrained=Advised(self.untrained, advice), plain=self)

    @property
    def folds(self) -> list[np.ndarray]:
        count = FOLDS if len(self.items) <= MANY else FOLDS_OF_MANY
        return [self.items[first::count] for first in range(count)]

    def students(self) -> Iterator[Student]:
        """For each fold."""
        return (self._fit(fold)[0] for fold in range(len(self.folds)))

    def held_out(self, folds: int | None = None) -> tuple[np.ndarray, Labellings]:
        """The items of the first few folds, or of all, and what their students say of them."""
        chosen = self.folds[:folds]
        return np.concatenate(chosen), Labellings.joined([self._fit(fold)[1] for fold in range(len(chosen))])

    def student_of(self, items: np.ndarray) -> Student:
        """One that has learnt these answers alone."""
        return self.untrained.fit(taken_for(self.untrained, self.vectors, items), self.lessons(items))

    def lessons(self, items: np.ndarray) -> Ragged:
        return presumed(self.task, self.vectors, items, self.targets_of(items))

    def labellings(self, student: Student, items: np.ndarray) -> Labellings:
        return Labellings.of(student.believe(taken_for(student, self.vectors, items)))

    def _fit(self, fold: int) -> tuple[Student, Labellings]:
        if fold not in self._fitted:
            held = self.folds[fold]
            if self.plain and isinstance(self.untrained, Advised):
                student: Student = replace(self.untrained, student=self.plain._fit(fold)[0])
            else:
                student = self.student_of(np.setdiff1d(self.items, held))
            self._fitted[fold] = student, self.labellings(student, held)
        return self._fitted[fold]
