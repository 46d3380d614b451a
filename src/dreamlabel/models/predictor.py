"""What stands behind a Model: its parts with their encoder, from passages to predictions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Item, Passage, Prediction
from dreamlabel.core.tasks import Task, get_task_with_scheme
from dreamlabel.core.words import split_passages, words_of
from dreamlabel.encoders import Encoder
from dreamlabel.encoders.folders import UnusableEncoder
from dreamlabel.encoders.joined import each_part, joined, parts_of
from dreamlabel.encoders.pretrained import PretrainedEncoder, is_float32_only
from dreamlabel.encoders.travelling import travelling
from dreamlabel.models.parts import ModelParts
from dreamlabel.students.advice import Advised, Guesser, guess_extras
from dreamlabel.students.catalogue import Form
from dreamlabel.students.claims import Labellings
from dreamlabel.students.extras import extras_for
from dreamlabel.students.familiarity import points_of

CLOSE_CALL = 0.6  # odds; rounding the encoder's numbers seldom turns a clearer one


class Judged(NamedTuple):
    """Of one passage."""

    prediction: Prediction
    probabilities: np.ndarray  # (rows, labels)
    distance: float  # from the answered texts; 0 for a model that cannot tell


@dataclass(frozen=True)
class Predictor:
    parts: ModelParts
    frozen_encoder: Encoder
    sent: tuple[Encoder, ...] = ()  # on a worker, what stands for `_readers`
    # Further guessers, with their tables in the rules' advice. A model that has any cannot be saved.
    heard: Mapping[str, Guesser] = field(default_factory=dict)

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

    def passages(self, item: Item) -> list[Passage]:
        """As texts were split when it was trained."""
        if self.task.by_word and self.parts.old_splitting:
            return split_passages(item, old=True)
        return self.task.passages(item)

    def public(self, value: Any, item: Item) -> Any:
        if self.task.name == "tags" and self.parts.old_splitting:
            item = replace(item, tokens=words_of(item, old=True))
        return self.task.public(value, item)

    def read(self, passages: list[Passage]) -> tuple[Labellings, np.ndarray]:
        """What the student makes of them, and their points."""
        quick, *exact = self._readers
        found, points = self._read(quick, passages)
        if not exact:
            return found, points
        if not len(
            close := np.flatnonzero(found.closeness(self.task, self.parts.decision.lifts) > CLOSE_CALL)
        ):
            return found, points
        places = np.arange(len(passages))
        places[close] = len(passages) + np.arange(len(close))
        again, _ = self._read(exact[0], [passages[at] for at in close])
        return Labellings.joined([found, again]).take(places), points

    def judge(self, passages: list[Passage]) -> Iterator[Judged]:
        task, parts, (found, points) = self.task, self.parts, self.read(passages)
        marginals, familiarity = found.best.like(found.marginals), parts.promise and parts.promise.familiarity
        distances = familiarity.distances(points) if familiarity else np.zeros(len(passages))
        for at, prediction in enumerate(parts.decision.predictions(task, found, passages, parts.labels)):
            yield Judged(prediction, task.by_label(marginals[at]), float(distances[at]))

    def for_workers(self) -> Self:
        parts = replace(self.parts, student=self.parts.predicting_student, tuning=None)
        readers = tuple(map(travelling, self._readers))
        return type(self)(parts, readers[0], readers, self.heard)

    def _read(self, encoder: Encoder, passages: list[Passage]) -> tuple[Labellings, np.ndarray]:
        try:
            parts, vectors = self.parts, encoder.encode(passages)
        except UnusableEncoder as error:
            raise DreamlabelError(error.for_a_model()) from error
        extras = extras_for(parts.kind, Form.TEXTS, passages, vectors)
        rows = vectors.like(parts.transform(vectors.values)).carrying({**extras, **self._guesses(passages)})
        student = parts.predicting_student
        beliefs = (Advised(student, parts.rules.advice) if parts.rules else student).believe(rows)
        return Labellings.of(beliefs), points_of(rows)

    def _guesses(self, passages: list[Passage]) -> dict[str, np.ndarray]:
        rules = self.parts.rules
        guessers: dict[str, Guesser] = {**rules.patterns, **self.heard} if rules else {}
        return guess_extras(self.task, self.parts.labels, guessers, passages)


def _in_float32(part: Encoder) -> Encoder:
    return replace(part, float32_only=True) if isinstance(part, PretrainedEncoder) else part
