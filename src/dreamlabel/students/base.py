"""What every student offers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self, runtime_checkable

import numpy as np

from dreamlabel.core.ragged import Ragged
from dreamlabel.core.tasks import Task
from dreamlabel.numerics.chosen_rows import ChosenRows
from dreamlabel.students.beliefs import Beliefs

# The names in `Ragged.extras`.
FEATURES = "features"  # the user's own matrix, untransformed; sparse or dense
SYMBOLS = "symbols"  # (rows, columns) of integers
TIMES = "times"  # (rows,)
STRINGS = "strings"  # (rows,) the documents themselves

LARGEST_COPY = 2**24  # numbers
_SILENT = -100.0


@dataclass(frozen=True)
class Syllabus:
    """All that a student is told before its first answer."""

    task: Task
    labels: Sequence[str]
    dimension: int
    # (dimension + 1, labels): a linear map, bias last, from a vector to its likeness to each label's name.
    name_likeness: np.ndarray | None = None
    seed: int = 0
    word_width: int = 0  # of the word vectors, for a student that reads a document word by word


class Student(Protocol):
    """A student never changes: fitting gives a new one, so trying an answer out is harmless."""

    def fit(self, vectors: Ragged, targets: Ragged, *, steps: int | None = None) -> Self:
        """Learn these answers alone, starting from the present weights, in at most `steps` steps."""

    def believe(self, vectors: Ragged) -> Beliefs: ...


@runtime_checkable
class Represents(Protocol):
    """A student that learns its own vector for a document."""

    def represent(self, vectors: Ragged) -> np.ndarray:
        """(items, width)."""


@runtime_checkable
class Apprentice(Protocol):
    """A student that can start from others of its kind, as far as the answers bear each of them out."""

    def taught_by(self, teachers: Sequence[Self], heard: Any) -> Self: ...


@runtime_checkable
class Storable(Protocol):
    """A student whose predictions follow from plain arrays, so that it can be saved."""

    def tensors(self) -> dict[str, np.ndarray]: ...

    def with_tensors(self, tensors: Mapping[str, np.ndarray]) -> Self: ...


def label_table(targets: Ragged) -> tuple[np.ndarray, np.ndarray]:
    """Of multilabel answers, as (items, labels): where a label is present, and where that is known at all."""
    absent, present = targets.values.T.reshape(2, len(targets), len(targets.values) // max(1, len(targets)))
    return present & ~absent, present != absent


def silence(targets: Ragged) -> np.ndarray:
    """What to add to the logits of unknown labels, so that they count as absent and teach nothing."""
    return np.where(label_table(targets)[1], 0, _SILENT)


def taken_for(student: Student, vectors: Ragged, items: np.ndarray) -> Ragged:
    """These items, to fit or to believe. Many are not copied, for a student that `reads_in_place`."""
    lengths = vectors.lengths[items]
    if not hasattr(student, "reads_in_place") or lengths.sum() * vectors.values.shape[1] <= LARGEST_COPY:
        return vectors.take(items)
    chosen: Any = ChosenRows(vectors.values, rows := vectors.rows(items))
    extras = {name: extra[rows] for name, extra in vectors.extras.items()}
    return Ragged.from_lengths(chosen, lengths).carrying(extras)
