"""What stands behind a Model: anything that judges passages and can be saved."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np

from dreamlabel.core.items import Passage
from dreamlabel.core.tasks import Task, get_task_with_scheme
from dreamlabel.encoders import Encoder
from dreamlabel.encoders.travelling import travelling
from dreamlabel.models.folder import ModelParts, write_model
from dreamlabel.students.catalogue import Form
from dreamlabel.students.extras import extras_for

Judgement = tuple[Any, float, np.ndarray]  # the value, its log confidence, and (rows, labels) probabilities


class Predictor(Protocol):
    @property
    def task(self) -> Task: ...
    @property
    def labels(self) -> Sequence[str]: ...
    def judge(self, passages: list[Passage]) -> Iterator[Judgement]: ...
    def save(self, folder: Path) -> None: ...
    def for_workers(self) -> Self: ...


@dataclass(frozen=True)
class StudentPredictor:
    """A student on a frozen encoder."""

    parts: ModelParts
    encoder: Encoder

    @property
    def task(self) -> Task:
        return get_task_with_scheme(self.parts.task)

    @property
    def labels(self) -> Sequence[str]:
        return self.parts.labels

    def judge(self, passages: list[Passage]) -> Iterator[Judgement]:
        parts, task, vectors = self.parts, self.task, self.encoder.encode(passages)
        extras = extras_for(parts.kind, Form.TEXTS, passages, vectors)
        beliefs = parts.student.believe(vectors.like(parts.transform(vectors.values)).carrying(extras))
        for index, passage in enumerate(passages):
            value = task.value(beliefs.best[index], passage, parts.labels)
            yield value, beliefs.log_confidence[index], task.by_label(beliefs.marginals[index])

    def save(self, folder: Path) -> None:
        write_model(folder, self.parts)

    def for_workers(self) -> Self:
        return replace(self, encoder=travelling(self.encoder))
