"""Right and wrong in each item, such that the task's first metric is right / (right + wrong)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dreamlabel.core.items import Passage, Value
from dreamlabel.core.tasks import Task
from dreamlabel.students.claims import Labellings


def values_of(task: Task, guesses: Labellings, passages: Sequence[Passage], labels: list[str]) -> list[Value]:
    return [task.value(guesses.best[at], passage, labels) for at, passage in enumerate(passages)]


class Marks(NamedTuple):
    """`mass` is the mean of the true and the predicted facts' counts, which makes right / mass F1."""

    right: np.ndarray
    mass: np.ndarray


def marks(task: Task, truths: Sequence[Value], predictions: Sequence[Value]) -> Marks:
    pairs = [(task.facts(truth), task.facts(guess)) for truth, guess in zip(truths, predictions, strict=True)]
    return Marks(
        np.array([len(true & predicted) for true, predicted in pairs], float),
        np.array([(len(true) + len(predicted)) / 2 for true, predicted in pairs], float),
    )
