"""The student and the encoder: an earlier model's, else the user's, a preset's, or the defaults."""

from dataclasses import dataclass
from typing import Any, Self

from dreamlabel.core.tasks import Task
from dreamlabel.encoders import Encoder, load_encoder
from dreamlabel.encoders.function import EncodingFunction
from dreamlabel.loop.presets import Preset
from dreamlabel.models.warm import Earlier, WarmStart
from dreamlabel.students.catalogue import Form, StudentKind, get_student


@dataclass(frozen=True)
class Recipe:
    student: Any  # as a Learner takes it
    kind: StudentKind
    encoder: str | EncodingFunction | None  # None lets the texts decide
    warm: WarmStart | None

    @classmethod
    def of(
        cls,
        task: Task,
        form: Form,
        student: Any,
        encoder: str | EncodingFunction | None,
        model: Earlier | None,
        preset: Preset | None = None,
    ) -> Self:
        if model is not None:
            warm = WarmStart.of(model, task, student, encoder)
            if form is not Form.TEXTS:
                warm.check_encoder(None)
            return cls(
                warm.parts.kind.name,
                warm.parts.kind,
                encoder if callable(encoder) else warm.parts.encoder,
                warm,
            )
        if preset is not None:
            student, encoder = preset.student if student is None else student, encoder or preset.encoder
        kind = get_student(student, task, form)
        return cls(student, kind, encoder if callable(encoder) else kind.choose_encoder(encoder), None)

    def reader(self, task: Task) -> Encoder | str | None:
        """An earlier model's encoder is loaded at its own revision."""
        if self.encoder is None or (self.warm is None and isinstance(self.encoder, str)):
            return self.encoder
        revision = None if self.warm is None else self.warm.parts.revision
        return load_encoder(self.encoder, by_word=task.by_word, revision=revision)
