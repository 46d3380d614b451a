"""An earlier model as the place where a student starts, and that it is pulled towards."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.tasks import Task
from dreamlabel.encoders import Encoder, check_encoder_name
from dreamlabel.encoders.function import FUNCTION
from dreamlabel.models.folder import read_model
from dreamlabel.models.model import Model, parts_of
from dreamlabel.models.parts import ModelParts
from dreamlabel.students.base import Student, Syllabus
from dreamlabel.students.catalogue import STUDENTS, Extra
from dreamlabel.students.decision import Decision

Earlier = Model | ModelParts | str | PathLike[str]


@dataclass(frozen=True)
class WarmStart:
    """The pool takes over the model's transform, so that its weights mean exactly what they meant."""

    parts: ModelParts
    task: Task

    @classmethod
    def of(cls, model: Earlier, task: Task, student: Any = None, encoder: Any = None) -> Self:
        """Refuses a model that does not go with the task, or with a student or an encoder that was named."""
        parts = _parts_of(model)
        name = parts.kind.name
        if parts.task != task.full_name:
            raise DreamlabelError(f"the earlier model is for the task {parts.task}, not {task.full_name}.")
        if not parts.kind.can_start_warm:
            able = [own.name for own in STUDENTS.values() if own.can_start_warm and task.name in own.tasks]
            raise DreamlabelError(
                f"the earlier model's student, {name}, cannot start warm. These can: {', '.join(able)}."
            )
        if student is not None and student != name:
            raise DreamlabelError(
                f"the earlier model's student is {name}, so {shorten(student)} cannot start from it. "
                "Name no student."
            )
        named = FUNCTION if callable(encoder) else None if encoder is None else check_encoder_name(encoder)
        if named not in (None, parts.encoder):
            raise DreamlabelError(
                f"the earlier model reads the encoder {parts.encoder}, not {named}. Name no encoder."
            )
        return cls(parts.quick(), task)

    def check_encoder(self, encoder: Encoder | None) -> None:
        if encoder is None or (encoder.name, encoder.revision) != (self.parts.encoder, self.parts.revision):
            raise DreamlabelError(
                f"the earlier model reads only texts, through the encoder {self.parts.encoder} "
                f"at revision {self.parts.revision}. Give texts, or no model."
            )

    def shared(self, labels: Sequence[str]) -> dict[str, str]:
        """For each of these labels that the model has, the model's spelling of it."""
        known = LabelSet(self.parts.labels)
        return {label: found for label in labels if (found := known.find(label)) is not None}

    def check_labels(self, labels: Sequence[str]) -> None:
        """Only the CNN has something to give without a shared label: its filters."""
        if labels and not self.shared(labels) and self.parts.kind.extra is not Extra.WORD_VECTORS:
            raise DreamlabelError(
                f"the earlier model has none of the labels {shorten(list(labels), 200)}. "
                f"Its own are {shorten(list(self.parts.labels), 200)}."
            )

    def decision(self, labels: Sequence[str]) -> Decision:
        """The model's, for these labels."""
        decision, shared = self.parts.decision, self.shared(labels)
        places = _places([shared.get(label, "") for label in labels], list(self.parts.labels))
        return replace(decision, lifts=np.append(decision.lifts, 0)[places])

    def untrained(self, syllabus: Syllabus) -> Student:
        """Labels that the model lacks start cold, and those that only it has are dropped."""
        cold: Any = self.parts.kind.untrained(syllabus)
        source: Any = self.parts.student
        shared = self.shared(syllabus.labels)
        # No label is empty, so that name matches nothing.
        ours = [shared.get(label, "") for label in syllabus.labels]
        if syllabus.task.by_word:
            return cold.with_tensors(chain_tensors(self.parts, syllabus.task, ours)).as_prior()
        tensors, places = source.tensors(), _places(ours, list(self.parts.labels))
        weights = np.where(places < 0, cold.tensors()["weights"], tensors["weights"][:, places])
        return cold.with_tensors(tensors | {"weights": weights}).as_prior()


def chain_tensors(parts: ModelParts, task: Task, labels: Sequence[str]) -> dict[str, np.ndarray]:
    """A CRF's tensors for these labels, with zeros for those that it lacks."""
    source: Any = parts.student
    tensors, places = source.tensors(), _places(task.states(labels), task.states(parts.labels))
    # There is a column for each state, and the last rows are for the state before.
    others = len(tensors["weights"]) - tensors["weights"].shape[1]
    rows = np.append(np.arange(others), np.where(places < 0, -1, others + places))
    return tensors | {"weights": np.pad(tensors["weights"], [(0, 1), (0, 1)])[np.ix_(rows, places)]}


def _parts_of(model: Earlier) -> ModelParts:
    if isinstance(model, str | PathLike):
        return read_model(Path(model))
    if not isinstance(model, Model | ModelParts):
        raise DreamlabelError(f"model must be a Model or its folder, not {shorten(model)}.")
    return parts_of(model) if isinstance(model, Model) else model


def _places(names: list[str], among: list[str]) -> np.ndarray:
    """-1 for a name that is not there."""
    return np.array([among.index(name) if name in among else -1 for name in names], int)
