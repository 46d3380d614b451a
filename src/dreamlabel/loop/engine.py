"""The parts of the loop and its steps. Callers run the steps at their own pace, with checked input."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Answer, Passage, Prediction, Range
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.ragged import Ragged
from dreamlabel.core.settings import share, whole_number
from dreamlabel.core.tasks import get_task_with_scheme
from dreamlabel.encoders.function import EncodingFunction
from dreamlabel.loop.choice import PolicySource, choose_strategy
from dreamlabel.loop.costs import Cost, Prices
from dreamlabel.loop.decider import Decider
from dreamlabel.loop.fitter import Fitter
from dreamlabel.loop.inputs import Encoded, encode, recognise
from dreamlabel.loop.picker import Picker
from dreamlabel.loop.pool import Pool
from dreamlabel.loop.quality.cuts import promise_of
from dreamlabel.loop.quality.sampling import Sampling
from dreamlabel.loop.quality.snapshot import Snapshot
from dreamlabel.loop.recipe import Recipe
from dreamlabel.loop.tuning.choice import tuned
from dreamlabel.loop.tuning.limits import Limits
from dreamlabel.loop.word_questions import ranges_of
from dreamlabel.models.card import Card
from dreamlabel.models.model import Model
from dreamlabel.models.parts import ModelParts, Rules
from dreamlabel.models.predictor import Predictor
from dreamlabel.models.warm import Earlier
from dreamlabel.policies.base import Learned
from dreamlabel.strategies.selection import Score
from dreamlabel.students.advice import Guesser
from dreamlabel.students.base import Student
from dreamlabel.students.claims import Labellings


class Engine:
    """A pool, a fitter that keeps the student up to date, and a picker. `Learner` is its public face."""

    def __init__(
        self,
        data: Any,
        labels: Iterable[Any],
        *,
        task: str,
        strategy: str | Score,
        student: Any,
        audit: float,
        seed: int,
        encoder: str | EncodingFunction | None = None,
        model: Earlier | None = None,
        policy: PolicySource | None = None,
        cost: Cost | None = None,
        sample: Encoded | None = None,
    ) -> None:
        self.task, self.labels = get_task_with_scheme(task), LabelSet(labels)
        self.audit, self.seed = share("audit", audit), whole_number("seed", seed)
        data, form = recognise(data, self.task)
        recipe = Recipe.of(self.task, form, student, encoder, model)
        if recipe.warm is not None:
            recipe.warm.check_labels(self.labels.names)
        choice = choose_strategy(strategy, self.task, recipe.kind, policy)
        cost = choice.cost if cost is None else cost
        prices = None if cost is None else Prices(cost)

        encoded = data if isinstance(data, Encoded) else encode(data, self.task, recipe.reader(self.task))
        self.pool = Pool(encoded, self.task, recipe.kind, self.seed, recipe.warm, sample, self.labels)
        self.fitter = Fitter(self.pool, self.labels, recipe.kind, choice.word_rule, self.seed)
        self.picker = Picker(self.pool, self.fitter, choice, prices, self.seed)
        self.dreamer = choice.strategy if isinstance(choice.strategy, Learned) else None

    @property
    def remaining(self) -> int:
        return len(self.pool) - len(self.fitter.answers) - len(self.picker.skipped)

    def encode(self, data: Any) -> Encoded:
        return encode(data, self.task, self.pool.encoder, vectors_only=self.pool.encoder is None)

    def add(self, more: Encoded) -> range:
        before = len(self.pool)
        self.picker.memory.clear()
        if self.pool.add(more):
            self.fitter.start_over()
        return range(before, len(self.pool))

    def set_state(self, index: int, answer: Answer | None, *, is_skipped: bool = False) -> None:
        """All that is known of an item. With neither an answer nor a skip it is open."""
        self.picker.skipped.discard(index)
        if answer is not None:
            self.fitter.keep(index, answer)
        else:
            self.fitter.drop(index)
            self.picker.skipped.update([index] if is_skipped else [])

    def follow_labels(self) -> None:
        """Call this after changing `labels`."""
        self.pool.guesses.follow_labels()
        self.follow_guesses()

    def follow_guesses(self) -> None:
        """Call this after changing the pool's guesses."""
        self.pool.follow_guesses()
        self.picker.memory.clear()
        self.fitter.start_over()

    def add_label(self, name: Any, description: str | None) -> None:
        """Where a text can have several labels, the answers so far say nothing of this one."""
        self.labels.add(name, description)
        for index, answer in list(self.fitter.answers.items()) if self.task.has_background else ():
            self.fitter.keep(
                index, replace(answer, unknown_labels=(*answer.unknown_labels, self.labels.names[-1]))
            )
        self.follow_labels()

    def ranges(self, index: int) -> list[Range]:
        passage, asked = self.pool.passages[index], self.picker.asked_words.get(index)
        return [(0, len(passage.text))] if asked is None else ranges_of(passage, asked)

    def suggest(self, indices: Sequence[int]) -> list[Prediction | None]:
        """For each whole item. None while there is no model."""
        if self.fitter.no_model or not indices:
            return [None] * len(indices)
        found = self.predictions(
            self.pool.vectors.take(np.array(indices)),
            [self.pool.passages[at] for at in indices],
            may_lag=True,
        )
        return [each if np.isfinite(each.confidence) else None for each in found]

    def predictions(
        self, vectors: Ragged, passages: Sequence[Passage], *, may_lag: bool = False
    ) -> list[Prediction]:
        """With every guess that the vectors carry."""
        self.ready_student()
        student, decider = self.fitter.advised(self.pool.guesses.sources, may_lag=may_lag)
        labellings = Labellings.of(student.believe(vectors))
        return list(decider.decision.predictions(self.task, labellings, passages, self.labels.names))

    def best(self, vectors: Ragged) -> Ragged:
        """The states that a model would predict, without the work of a confidence."""
        student, decider = self.fitter.advised(self.pool.guesses.travelling)
        beliefs, lifts = student.believe(vectors), decider.lifts
        return Labellings.of(beliefs).lifted(self.task, lifts).best if lifts.any() else beliefs.best

    def ready_student(self) -> Student:
        if (not self.fitter.answers and self.fitter.no_model) or not self.labels.names:
            raise DreamlabelError(f"there is no model yet: {self.fitter.no_model}.")
        return self.fitter.student()

    def model(
        self,
        tuning: Limits | None = None,
        sampling: Sampling | None = None,
        *,
        may_lag: bool = False,
        is_for_pool: bool = False,
    ) -> Model:
        """Given a sampling, it can say which predictions are sure: among new texts, or among the pool's."""
        decider = self.fitter.decider(may_lag=may_lag)
        shot = self.snapshot(sampling) if sampling and self.fitter.answers else None
        advised = decider.advised_by(self.pool.guesses.travelling)
        if not is_for_pool:
            advised, shot = advised.afresh, shot and shot.afresh
        parts = self._parts(advised)
        parts = replace(parts, promise=promise_of(shot) if shot else None)
        assert self.pool.encoder is not None
        return Model(Predictor(tuned(parts, decider, shot, tuning) if tuning else parts, self.pool.encoder))

    def model_hearing(self, heard: Mapping[str, Guesser]) -> Model:
        """For the project's own texts, of which `heard` has the guesses that cannot travel."""
        parts = self._parts(self.fitter.decider().advised_by(self.pool.guesses.sources))
        assert self.pool.encoder is not None
        return Model(Predictor(parts, self.pool.encoder, heard=heard))

    def _parts(self, decider: Decider) -> ModelParts:
        parts, values = self.pool.parts(self.labels.names, self.ready_student()), self.fitter.answers.values()
        card = Card.of(
            self.task, parts.labels, (each.value for each in values), decider.held_out, decider.lifts
        )
        rules = Rules(dict(self.pool.guesses.patterns), decider.advice) if decider.advice else None
        return replace(parts, decision=decider.decision, card=card, rules=rules)

    def is_dream_due(self) -> bool:
        answers, dreamer = len(self.fitter.answers), self.dreamer
        return bool(dreamer and not self.fitter.no_model and dreamer.is_due(answers, len(self.pool)))

    def dream(self) -> Iterator[None]:
        """The steps of a dream, if one is due."""
        if self.dreamer is None or not self.is_dream_due():
            return iter(())
        return self.dreamer.dream(self.picker.dream_view())

    def snapshot(self, sampling: Sampling) -> Snapshot:
        return Snapshot.of(self.pool, self.fitter, sampling, self.seed)
