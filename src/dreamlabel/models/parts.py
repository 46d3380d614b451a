"""All that a model is made of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dreamlabel.guessing.patterns import Patterns
from dreamlabel.models.card import Card
from dreamlabel.students.advice import Advice
from dreamlabel.students.base import Student
from dreamlabel.students.catalogue import StudentKind
from dreamlabel.students.decision import Decision
from dreamlabel.students.promise import Promise
from dreamlabel.students.transform import Transform


@dataclass(frozen=True, eq=False)
class Tuning:
    shifts: Sequence[Mapping[str, np.ndarray]]  # for each part of the encoder, what is added to its weights
    student: Student  # it reads the shifted encoder
    quick_decision: Decision | None = None  # what the model's own was before tuning


@dataclass(frozen=True, eq=False)
class Rules:
    patterns: Mapping[str, Patterns]  # by source
    advice: Advice  # what each source's guess adds to the student's scores


@dataclass(frozen=True)
class ModelParts:
    task: str  # its full name
    labels: tuple[str, ...]
    encoder: str
    revision: str
    dimension: int
    transform: Transform
    kind: StudentKind
    student: Student  # of the frozen encoder. A tuned model keeps it for warm starts
    decision: Decision
    card: Card | None = None
    tuning: Tuning | None = None
    promise: Promise | None = None
    rules: Rules | None = None
    old_splitting: bool = False  # it reads words and passages by the rules of format 1

    @property
    def predicting_student(self) -> Student:
        return self.student if self.tuning is None else self.tuning.student

    def quick(self) -> Self:
        """Only what a warm start takes over."""
        decision = self.decision if self.tuning is None else self.tuning.quick_decision
        return replace(
            self,
            decision=decision or Decision(np.zeros(len(self.labels))),
            card=None,
            tuning=None,
            promise=None,
            rules=None,
        )
