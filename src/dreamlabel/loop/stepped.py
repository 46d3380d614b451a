"""A Learner with its parts open, for the layers above. None of this is public."""

from collections.abc import Sequence

import numpy as np

from dreamlabel.core.ragged import Ragged
from dreamlabel.loop.costs import Pace
from dreamlabel.loop.learner import Learner
from dreamlabel.loop.pool import Pool
from dreamlabel.policies.base import Learned
from dreamlabel.students.base import Student


class SteppedLearner(Learner):
    """It offers the steps of `ask` and `assess` singly, so that a caller can run them at its own pace."""

    dream = Learner._dream
    is_dream_due = Learner._is_dream_due
    assessing = Learner._assessing

    @property
    def pool(self) -> Pool:
        return self._pool

    @property
    def dreamer(self) -> Learned | None:
        return self._dreamer

    @property
    def student(self) -> Student:
        """Fitted to every answer so far."""
        return self._teacher.student()

    @property
    def untrained(self) -> Student:
        self._teacher.student()
        return self._teacher.untrained

    @property
    def answered(self) -> list[int]:
        return list(self._teacher.answers)

    @property
    def open(self) -> np.ndarray:
        """The indices of the items that are neither answered nor skipped."""
        return self._picker.open(())

    @property
    def ranked_by(self) -> str:
        return self._picker.ranked_by

    def lessons(self, answered: Sequence[int]) -> tuple[np.ndarray, Ragged]:
        """These items in order, and what the student is taught of them."""
        return self._teacher.lessons(answered)

    def rank(self, count: int, pending: Sequence[int] = ()) -> list[int]:
        """The strategy's next picks, given that the `pending` items are about to be answered."""
        return self._picker.rank(count, pending, np.inf)

    def draw(self, count: int, pending: Sequence[int] = ()) -> list[int]:
        """Open items at random, for the audit."""
        return self._picker.draw(count, pending, np.inf)

    def use_pace(self, pace: Pace) -> None:
        """Where the strategy takes words for a question's cost, take these seconds instead."""
        self._picker.use_pace(pace)
