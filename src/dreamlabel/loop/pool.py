"""The items that a learner can ask about, in the form that its student reads."""

from collections.abc import Sequence

import numpy as np

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Passage
from dreamlabel.core.ragged import Ragged
from dreamlabel.core.tasks import Task
from dreamlabel.encoders import cached
from dreamlabel.loop.inputs import Encoded
from dreamlabel.students.base import Student, Syllabus
from dreamlabel.students.catalogue import StudentKind
from dreamlabel.students.model import Model
from dreamlabel.students.model_folder import ModelParts
from dreamlabel.students.transform import Transform, name_likeness

DOCUMENT_SAMPLE, WORD_SAMPLE = 2000, 20_000  # rows that the transform is fitted on
FEWEST_FOR_NAMES = 10  # a smaller pool cannot say what an ordinary likeness to a name is


class Pool:
    """It only grows. The transform is refitted each time the pool doubles, until a full sample is there."""

    transform: Transform
    vectors: Ragged

    def __init__(self, first: Encoded, task: Task, student: StudentKind, seed: int) -> None:
        self.task, self.encoder, self._student = task, first.encoder, student
        self.dimension: int = first.vectors.values.shape[1]
        self.passages: list[Passage] = []
        self._seed = seed
        self._sample_size = WORD_SAMPLE if task.by_word else DOCUMENT_SAMPLE
        self._fitted_on = 0
        self._untransformed: list[np.ndarray] = []  # dropped once the transform is final
        self._buffer = np.empty((0, self.dimension), np.float32)
        self.vectors = Ragged.from_rows(self._buffer)
        self.add(first)

    def __len__(self) -> int:
        return len(self.passages)

    def add(self, more: Encoded) -> bool:
        """Append items. True if the transform changed, which makes all earlier weights meaningless."""
        self._check_width(more)
        rows, old = more.vectors.values, self.vectors
        filled, total = len(old.values), len(old.values) + len(rows)
        is_provisional = self._fitted_on < self._sample_size
        refits = is_provisional and total >= min(2 * self._fitted_on, self._sample_size)
        if is_provisional:
            self._untransformed.append(rows)
        if refits:
            self._refit()
        else:
            if total > len(self._buffer):
                self._buffer = np.empty((max(total, filled * 3 // 2), self.dimension), np.float32)
                self._buffer[:filled] = old.values
            self.transform(rows, out=self._buffer[filled:total])
        self.passages += more.passages
        offsets = np.concatenate([old.offsets, more.vectors.offsets[1:] + filled])
        self.vectors = Ragged(self._buffer[:total], offsets)
        return refits

    def transformed(self, other: Encoded) -> Ragged:
        """Items from outside the pool, as the student reads them."""
        self._check_width(other)
        return other.vectors.like(self.transform(other.vectors.values))

    def syllabus(self, labels: Sequence[str]) -> Syllabus:
        likeness = None
        if self.encoder is not None and not self.task.by_word and len(self) >= FEWEST_FOR_NAMES:
            phrases = [Passage(label.replace("_", " ")) for label in labels]
            names = self.transform(cached(self.encoder).encode(phrases).values)
            # Codes such as "1" or "B" say nothing about their texts.
            names[[sum(map(str.isalpha, label)) < 2 and label.isascii() for label in labels]] = 0
            likeness = name_likeness(names, self._sample(self.vectors.values))
        return Syllabus(self.task, tuple(labels), self.dimension, likeness)

    def model(self, labels: Sequence[str], student: Student) -> Model:
        """A student of this pool, with all that it needs to read new texts."""
        if (encoder := self.encoder) is None:
            raise DreamlabelError(
                "a Model reads texts, but this learner has vectors. Use its predict method."
            )
        parts = ModelParts(
            self.task.name,
            tuple(labels),
            encoder.name,
            encoder.revision,
            self.dimension,
            self.transform,
            self._student.name,
            student,
        )
        return Model(parts, encoder)

    def _refit(self) -> None:
        parts = self._untransformed
        rows = parts[0] if len(parts) == 1 else np.concatenate(parts)
        flags = 0 if self.encoder is None else self.encoder.flags
        self.transform = Transform.fit(self._sample(rows), by_word=self.task.by_word, flags=flags)
        self._buffer = self.transform(rows)
        self._fitted_on = len(rows)
        self._untransformed = [rows] if len(rows) < self._sample_size else []

    def _sample(self, rows: np.ndarray) -> np.ndarray:
        return rows[np.random.default_rng(self._seed).permutation(len(rows))[: self._sample_size]]

    def _check_width(self, other: Encoded) -> None:
        if (width := other.vectors.values.shape[1]) != self.dimension:
            raise DreamlabelError(
                f"these vectors have {width} columns, but the pool's have {self.dimension}."
            )
