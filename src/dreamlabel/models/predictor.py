"""What stands behind a Model: its parts with their encoder, from passages to predictions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Passage, Prediction
from dreamlabel.core.tasks import Task, get_task_with_scheme
from dreamlabel.encoders import Encoder
from dreamlabel.encoders.folders import UnusableEncoder
from dreamlabel.encoders.joined import each_part, joined, parts_of
from dreamlabel.encoders.pretrained import PretrainedEncoder, is_float32_only
from dreamlabel.encoders.travelling import travelling
from dreamlabel.models.parts import ModelParts
from dreamlabel.students.catalogue import Form
from dreamlabel.students.claims import Labellings
from dreamlabel.students.extras import extras_for

CLOSE_CALL = 0.6  # odds; rounding the encoder's numbers seldom turns a clearer one


@dataclass(frozen=True)
class Predictor:
    parts: ModelParts
    frozen_encoder: Encoder
    sent: tuple[Encoder, ...] = ()  # on a worker, what stands for `_readers`

    @property
    def task(self) -> Task:
        return get_task_with_scheme(self.parts.task)

    @cached_property
    def encoder(self) -> Encoder:
        """With its tuned weights, if the model has any."""
        if self.parts.tuning is None:
            return self.frozen_encoder
        pairs = zip(parts_of(self.frozen_encoder), self.parts.tuning.shifts, strict=True)
        return joined(
            [
                replace(part, shifts=own) if isinstance(part, PretrainedEncoder) else part
                for part, own in pairs
            ]
        )

    @cached_property
    def _readers(self) -> tuple[Encoder, ...]:
        """A tuned model reads its close calls again in float32, so its labels do not depend on the processor.

        A quick model does not, since it must say what its learner says of the cached vectors.
        """
        if self.sent or self.parts.tuning is None or any(map(is_float32_only, parts_of(self.encoder))):
            return self.sent or (self.encoder,)
        return self.encoder, each_part(self.encoder, _in_float32)

    def labellings(self, passages: list[Passage]) -> Labellings:
        quick, *exact = self._readers
        found = self._read(quick, passages)
        if not exact or not len(
            close := np.flatnonzero(found.closeness(self.task, self.parts.decision.lifts) > CLOSE_CALL)
        ):
            return found
        places = np.arange(len(passages))
        places[close] = len(passages) + np.arange(len(close))
        return Labellings.joined([found, self._read(exact[0], [passages[at] for at in close])]).take(places)

    def judge(self, passages: list[Passage]) -> Iterator[tuple[Prediction, np.ndarray]]:
        """Each passage's prediction, and its (rows, labels) probabilities."""
        task, found = self.task, self.labellings(passages)
        marginals = found.best.like(found.marginals)
        for at, prediction in enumerate(
            self.parts.decision.predictions(task, found, passages, self.parts.labels)
        ):
            yield prediction, task.by_label(marginals[at])

    def for_workers(self) -> Self:
        parts = replace(self.parts, student=self.parts.predicting_student, tuning=None)
        readers = tuple(map(travelling, self._readers))
        return type(self)(parts, readers[0], readers)

    def _read(self, encoder: Encoder, passages: list[Passage]) -> Labellings:
        try:
            parts, vectors = self.parts, encoder.encode(passages)
        except UnusableEncoder as error:
            raise DreamlabelError(error.for_a_model()) from error
        extras = extras_for(parts.kind, Form.TEXTS, passages, vectors)
        rows = vectors.like(parts.transform(vectors.values)).carrying(extras)
        return Labellings.of(parts.predicting_student.believe(rows))


def _in_float32(part: Encoder) -> Encoder:
    return replace(part, float32_only=True) if isinstance(part, PretrainedEncoder) else part
