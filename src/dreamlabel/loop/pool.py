"""The items that a learner can ask about, in the form that its student reads."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.sparse import issparse, vstack

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Answer, Passage
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.ragged import Ragged
from dreamlabel.core.tasks import Task
from dreamlabel.encoders import cached
from dreamlabel.encoders.joined import JoinedEncoder, part_widths
from dreamlabel.encoders.static import WORDS
from dreamlabel.loop.arrays import describe_width
from dreamlabel.loop.guesses import Guesses
from dreamlabel.loop.inputs import Encoded
from dreamlabel.models.parts import ModelParts
from dreamlabel.models.warm import WarmStart
from dreamlabel.numerics.sparse import AXES, MainAxes
from dreamlabel.students.base import FEATURES, TIMES, Student, Syllabus
from dreamlabel.students.catalogue import Extra, StudentKind
from dreamlabel.students.decision import Decision
from dreamlabel.students.extras import extras_for
from dreamlabel.students.transform import Transform, name_likeness

DOCUMENT_SAMPLE, WORD_SAMPLE = 2000, 20_000  # rows that the transform is fitted on
FEWEST_FOR_NAMES = 10  # a smaller pool cannot say what an ordinary likeness to a name is


class Pool:
    """It only grows. The transform is refitted each time the pool doubles, until a full sample is there."""

    transform: Transform
    vectors: Ragged

    def __init__(
        self,
        first: Encoded,
        task: Task,
        student: StudentKind,
        seed: int,
        warm: WarmStart | None = None,
        sample: Encoded | None = None,
        labels: LabelSet | None = None,
    ) -> None:
        """With a `sample` of texts, the transform is fitted on that alone, whatever the pool holds."""
        self.task, self.encoder, self.warm, self._student = task, first.encoder, warm, student
        self.guesses = Guesses(task, LabelSet(()) if labels is None else labels)
        self._form, self._width = first.form, first.width
        self._needs_axes = not first.vectors.values.shape[1]  # sparse documents, too wide to be made dense
        self._axes: MainAxes | None = None
        self.dimension: int = AXES if self._needs_axes else first.vectors.values.shape[1]
        self.passages: list[Passage] = []
        self.rows_to_come = 0  # after the next `add`, if the caller knows
        self._seed = seed
        self._sample_size = WORD_SAMPLE if task.by_word else DOCUMENT_SAMPLE
        self._fitted_on = 0
        self._untransformed: list[Any] = []  # dropped once the transform is final
        self._buffer = np.empty((0, self.dimension), np.float32)
        self.vectors = Ragged.from_rows(self._buffer)
        if self.encoder is not None:
            student.check_encoder(self.encoder.name)
        if warm is not None:
            warm.check_encoder(self.encoder)
            self.transform, self._fitted_on = warm.parts.transform, self._sample_size
        elif student.has_fixed_space:
            self.transform, self._fitted_on = _unchanging(self.dimension), self._sample_size
        elif sample is not None:
            self.transform, self._fitted_on = self._transform_of(sample.vectors.values), self._sample_size
        self.add(first)
        if student.instance is not None:
            from dreamlabel.students.estimators import try_out  # scikit-learn is slow to import

            try_out(student.instance, self.vectors)

    def __len__(self) -> int:
        return len(self.passages)

    def add(self, more: Encoded) -> bool:
        """Append items. True if the transform changed, which makes all earlier weights meaningless."""
        self._check_form(more)
        rows, old = self._rows(more), self.vectors
        filled, total = len(old.values), len(old.values) + rows.shape[0]
        is_provisional = self._fitted_on < self._sample_size
        refits = is_provisional and total >= min(2 * self._fitted_on, self._sample_size)
        if is_provisional:
            self._untransformed.append(rows)
        if refits:
            self._refit()
        else:
            if total > len(self._buffer):
                self._buffer = np.empty((self._room(filled, total), self.dimension), np.float32)
                self._buffer[:filled] = old.values
            self.transform(self._dense(rows), out=self._buffer[filled:total])
        self.passages += more.passages
        offsets = np.concatenate([old.offsets, more.vectors.offsets[1:] + filled])
        extras = {
            name: _joined([old.extras[name], extra]) if filled else extra
            for name, extra in self._extras(more).items()
        }
        self._own_extras = extras
        self.vectors = Ragged(self._buffer[:total], offsets)
        self.follow_guesses()
        return refits

    def follow_guesses(self) -> None:
        """Call this after changing `guesses`, or the labels."""
        extras = self._own_extras | self.guesses.of_pool(self.passages)
        self.vectors = Ragged(self.vectors.values, self.vectors.offsets, extras)

    def transformed(self, other: Encoded) -> Ragged:
        """Items from outside the pool, as the student reads them."""
        self._check_form(other)
        extras = self._extras(other) | self.guesses.of_others(other.passages)
        return Ragged(self.transform(self._dense(self._rows(other))), other.vectors.offsets, extras)

    def check_answer(self, index: int, answer: Answer) -> None:
        """Refuse what the student could never learn: in continuous time, two tags at one instant."""
        if self._student.extra is Extra.TIMES:
            times = self.vectors.like(self.vectors.extras[TIMES])[index]
            tags: dict[float, str] = {}
            for row, _, tag in answer.value:
                if tags.setdefault(times[row], tag) != tag:
                    raise DreamlabelError(
                        f"item {index} has two tags at the time {times[row]}, but in continuous-hmm a change "
                        "takes time. Move the times apart, or use the student gaussian-hmm."
                    )

    def syllabus(self, labels: Sequence[str], descriptions: Mapping[str, str]) -> Syllabus:
        names = self.name_vectors(labels, descriptions)
        likeness = None if names is None else name_likeness(names, self._sample(self.vectors.values))
        return Syllabus(self.task, tuple(labels), self.dimension, likeness, self._seed, self._word_width)

    def name_vectors(self, labels: Sequence[str], descriptions: Mapping[str, str]) -> np.ndarray | None:
        """The labels as if they were documents of the pool. A name that says nothing is all zeros."""
        if self.encoder is None or self.task.by_word or len(self) < FEWEST_FOR_NAMES:
            return None
        phrases = [Passage(phrase_of(label, descriptions.get(label))) for label in labels]
        names = self.transform(cached(self.encoder).encode(phrases).values)
        names[[_is_code(label) and label not in descriptions for label in labels]] = 0
        return names

    def parts(self, labels: Sequence[str], student: Student) -> ModelParts:
        """A student of this pool, with all that it needs to read new texts."""
        if (encoder := self.encoder) is None:
            raise DreamlabelError(
                "a Model reads texts, but this learner has vectors. Use its predict method."
            )
        return ModelParts(
            self.task.full_name,
            tuple(labels),
            encoder.name,
            encoder.revision,
            self.dimension,
            self.transform,
            self._student,
            student,
            Decision(np.zeros(len(labels))),
        )

    @property
    def _word_width(self) -> int:
        return int(self.vectors.extras[WORDS][0].table.shape[1]) if WORDS in self.vectors.extras else 0

    def _room(self, filled: int, total: int) -> int:
        """A move holds the vectors twice, so the last is made while they are few. Spare room costs none."""
        planned = (total + self.rows_to_come) * 5 // 4
        return max(total, filled * 3 // 2, planned if planned <= 5 * total else 0)

    def _refit(self) -> None:
        given = _joined(self._untransformed)
        if self._needs_axes:
            self._axes = MainAxes.fit(self._sample(given), self._seed)
        rows = self._dense(given)
        self.transform = self._transform_of(rows)
        self._buffer = self.transform(rows)
        self._fitted_on = len(rows)
        self._untransformed = [given] if len(rows) < self._sample_size else []

    def _transform_of(self, rows: np.ndarray) -> Transform:
        flags = 0 if self.encoder is None else self.encoder.flags
        parts = part_widths(cached(self.encoder)) if isinstance(self.encoder, JoinedEncoder) else ()
        return Transform.fit(self._sample(rows), by_word=self.task.by_word, flags=flags, parts=parts)

    def _sample(self, rows: Any) -> Any:
        return rows[np.random.default_rng(self._seed).permutation(rows.shape[0])[: self._sample_size]]

    def _rows(self, items: Encoded) -> Any:
        return items.vectors.extras[FEATURES] if self._needs_axes else items.vectors.values

    def _dense(self, rows: Any) -> np.ndarray:
        return rows if self._axes is None else self._axes(rows)

    def _extras(self, items: Encoded) -> dict[str, Any]:
        return extras_for(self._student, self._form, items.passages, items.vectors)

    def _check_form(self, other: Encoded) -> None:
        if other.form is not self._form:
            raise DreamlabelError(f"these items are {other.form}, but the pool's are {self._form}.")
        if other.width != self._width:
            raise DreamlabelError(
                f"these vectors have {describe_width(other.width)}, "
                f"but the pool's have {describe_width(self._width)}."
            )


def _unchanging(dimension: int) -> Transform:
    return Transform(np.zeros(dimension, np.float32), np.ones(dimension, np.float32), 0.0)


def _is_code(label: str) -> bool:
    """Codes such as "1" or "B" say nothing about their texts."""
    return sum(map(str.isalpha, label)) < 2 and label.isascii()


def phrase_of(label: str, description: str | None) -> str:
    name = label.replace("_", " ")
    if description is None:
        return name
    return description if _is_code(label) else f"{name}: {description}"


def _joined(parts: list[Any]) -> Any:
    if len(parts) == 1:
        return parts[0]
    return vstack(parts, format="csr") if issparse(parts[0]) else np.concatenate(parts)
