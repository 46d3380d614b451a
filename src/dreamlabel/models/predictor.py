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
from dreamlabel.encoders.joined import joined, parts_of
from dreamlabel.encoders.pretrained import PretrainedEncoder
from dreamlabel.encoders.travelling import travelling
from dreamlabel.models.parts import ModelParts
from dreamlabel.students.catalogue import Form
from dreamlabel.students.claims import Labellings
from dreamlabel.students.extras import extras_for


@dataclass(frozen=True)
class Predictor:
    parts: ModelParts
    frozen_encoder: Encoder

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

    def labellings(self, passages: list[Passage]) -> Labellings:
        try:
            parts, vectors = self.parts, self.encoder.encode(passages)
        except UnusableEncoder as error:
            raise DreamlabelError(error.for_a_model()) from error
        extras = extras_for(parts.kind, Form.TEXTS, passages, vectors)
        rows = vectors.like(parts.transform(vectors.values)).carrying(extras)
        return Labellings.of(parts.predicting_student.believe(rows))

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
        return type(self)(parts, travelling(self.encoder))
