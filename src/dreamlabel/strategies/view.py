"""What a strategy is shown."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from dreamlabel.core.items import Passage
from dreamlabel.core.ragged import Ragged
from dreamlabel.core.tasks import Task
from dreamlabel.students.base import Student
from dreamlabel.students.beliefs import Beliefs


@dataclass(eq=False)
class View:
    """The pool, the student and the answers paid for so far. No other label is within reach."""

    task: Task
    passages: Sequence[Passage]
    vectors: Ragged  # the whole pool, as the student sees it
    open: np.ndarray  # indices of the items that may be asked
    labelled: np.ndarray  # indices of the answered items
    targets: Ragged  # their answers: (positions, states) of bool for each
    student: Student
    untrained: Student  # the same student before any answer
    rng: np.random.Generator
    pending: np.ndarray = field(default_factory=lambda: np.empty(0, int))  # asked, and not yet answered
    memory: dict[Any, Any] = field(default_factory=dict)  # kept between rounds, until the pool changes
    asked: np.ndarray | None = None  # (items,) how many words would be asked, unless that is all of them
    costs: np.ndarray | None = None  # (items,) if the user wants picks ranked per cost
    is_advised: bool = False  # whether `beliefs` also hear guesses
    lifts: np.ndarray | None = None  # (labels,) what the model adds to their log probabilities, in a dream
    reasons: dict[int, str] = field(default_factory=dict)  # a strategy may say here why it picked an item

    @cached_property
    def beliefs(self) -> Beliefs:
        """What the student thinks of every item in the pool."""
        return self.student.believe(self.vectors)

    def sample(self, count: int) -> np.ndarray:
        """Up to `count` open items, at random."""
        return self.rng.choice(self.open, min(count, len(self.open)), replace=False)
