"""All that an assessment reads of a learner, fixed at its start."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from dreamlabel.core.edges import Edges
from dreamlabel.core.items import Answer, Passage, Value
from dreamlabel.core.ragged import Ragged
from dreamlabel.core.tasks import Task
from dreamlabel.loop.cross_fit import FOLDS, CrossFit
from dreamlabel.loop.decider import Decider
from dreamlabel.loop.fitter import Fitter
from dreamlabel.loop.pool import Pool
from dreamlabel.loop.quality.sampling import Sample, Sampling
from dreamlabel.students.base import Student, taken_for
from dreamlabel.students.claims import Labellings
from dreamlabel.students.decision import Decision


@dataclass(frozen=True, eq=False)
class Snapshot:
    """An answer is known by its place in the order."""

    task: Task
    labels: list[str]
    student: Student  # it has learnt every answer
    decision: Decision
    cross_fit: CrossFit
    order: np.ndarray  # each answer's index in the pool
    passages: list[Passage]
    answers: list[Answer]
    drawn: np.ndarray  # how many texts it stands for, in proportion; 0 unless it was drawn at random
    is_imported: np.ndarray
    sample: Sample
    seed: int
    sources: tuple[str, ...]  # of guesses
    unknown_to: dict[str, dict[int, tuple[str, ...]]]  # by source and item: labels added after the guess
    decider: Decider
    _plain: Decider  # it hears no guess

    @cached_property
    def hearing(self) -> Self:
        """With every guess, and not only those that travel with the model."""
        if not self.sources:
            return self
        return self._as_seen_by(self._plain.advised_by(self.sources))

    @cached_property
    def afresh(self) -> Self:
        """For new texts, of which the student has learnt no guess."""
        return self._as_seen_by(self.decider.afresh) if self.decider.unheard else self

    def _as_seen_by(self, decider: Decider) -> Self:
        return replace(self, student=decider.student, decision=decider.decision, cross_fit=decider.cross_fit)

    @classmethod
    def of(cls, pool: Pool, fitter: Fitter, sampling: Sampling, seed: int) -> Self:
        decider = fitter.decider().advised_by(pool.guesses.travelling)
        untold = sorted(set(fitter.answers) - set(sampling.order))
        order = [index for index in [*untold, *sampling.order] if index in fitter.answers]
        return cls(
            pool.task,
            list(fitter.labels.names),
            decider.student,
            decider.decision,
            decider.cross_fit,
            np.array(order, int),
            [pool.passages[index] for index in order],
            [fitter.answers[index] for index in order],
            np.array([sampling.drawn.get(index, 0.0) for index in order]),
            np.isin(order, list(sampling.imported)),
            sampling.sample,
            seed,
            pool.guesses.sources,
            {source: pool.guesses.unknown_labels(source) for source in pool.guesses.sources},
            decider,
            fitter.decider(),
        )

    def __len__(self) -> int:
        return len(self.order)

    @cached_property
    def is_whole(self) -> np.ndarray:
        return np.array([answer.ranges is None for answer in self.answers], bool)

    @cached_property
    def is_audit(self) -> np.ndarray:
        return (self.drawn > 0) & self.is_whole

    @cached_property
    def is_census(self) -> bool:
        """Whether so little is open that the answers speak for the texts, however they were chosen."""
        unjudged = self.sample.weights.sum() + sum(bool(answer.unknown_labels) for answer in self.answers)
        return bool(self.sample.weights.sum() < FOLDS <= len(self) and unjudged < len(self) / 10)

    @cached_property
    def weights(self) -> np.ndarray:
        """Of each answered passage, among the texts that a figure is about."""
        return np.asarray(1.0 * (self.is_census | ~self.is_imported))

    @cached_property
    def targets(self) -> Ragged:
        """Only what people said: a model's tags for the unasked words would carry other answers in them."""
        return self.cross_fit.targets_of(self.order)

    @cached_property
    def held_out(self) -> Labellings:
        items, labellings = self.cross_fit.held_out()
        return labellings.take(np.argsort(self.places_of(items)))

    @cached_property
    def on_sample(self) -> Labellings:
        if not self.cross_fit.is_afresh:
            return self.decided(self.student, self.sample.vectors)
        said = self.cross_fit.as_if_new(self.sample.passages, self.sample.vectors)
        return said.lifted(self.task, self.decision.lifts)

    def value_at(self, place: int, states: np.ndarray) -> Value:
        """What a held-out student's states mean, with edges that have not learnt that answer either."""
        edges = self._held_edges[int(self.order[place])]
        return self.task.refined(states, self.passages[place], self.labels, edges)

    @cached_property
    def _held_edges(self) -> dict[int, Edges]:
        fit, found = self._plain.edge_fit, dict[int, Edges]()
        for fold in self.cross_fit.folds:
            found |= dict.fromkeys(held := fold.tolist(), fit.edges and fit.without(held))
        return found

    def places_of(self, items: Sequence[int] | np.ndarray) -> np.ndarray:
        ranks = np.argsort(self.order)
        return np.asarray(ranks[np.searchsorted(self.order, items, sorter=ranks)])

    def vectors_at(self, places: np.ndarray) -> Ragged:
        return taken_for(self.student, self.cross_fit.vectors, self.order[places])

    def decided(self, student: Student, vectors: Ragged) -> Labellings:
        return Labellings.of(student.believe(vectors)).lifted(self.task, self.decision.lifts)
