"""All that an assessment reads of a learner, fixed at its start."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from dreamlabel.core.items import Answer, Passage
from dreamlabel.core.ragged import Ragged
from dreamlabel.core.tasks import Task
from dreamlabel.loop.fitter import Fitter
from dreamlabel.loop.pool import Pool
from dreamlabel.students.base import Student, taken_for

DOCUMENT_SAMPLE, SENTENCE_SAMPLE = 2000, 1000  # the open passages on which models are compared
FEWEST_OPEN = 50


@dataclass(frozen=True, eq=False)
class Snapshot:
    """An answer is known by its place in the order."""

    task: Task
    labels: list[str]
    untrained: Student
    lifts: np.ndarray  # of the model that has learnt every answer
    vectors: Ragged  # of the whole pool
    order: np.ndarray  # each answer's index in the pool
    passages: list[Passage]
    answers: list[Answer]
    is_drawn: np.ndarray  # at random, from the open passages
    is_imported: np.ndarray
    sample: np.ndarray  # open passages; with answered ones, if few are open
    sample_passages: list[Passage]
    open_count: int
    seed: int

    @classmethod
    def of(
        cls,
        pool: Pool,
        fitter: Fitter,
        open_items: np.ndarray,
        order: Sequence[int],
        audited: Collection[int],
        imported: Collection[int],
        unloaded: int,
        seed: int,
    ) -> Self:
        indices = np.array(order, int)
        size = SENTENCE_SAMPLE if pool.task.by_word else DOCUMENT_SAMPLE
        candidates = open_items if len(open_items) >= FEWEST_OPEN else np.append(open_items, indices)
        sample = np.sort(np.random.default_rng(seed).permutation(candidates)[:size])
        return cls(
            pool.task,
            list(fitter.labels.names),
            fitter.blank(),
            np.zeros(0) if pool.task.by_word else fitter.decider().lifts,
            pool.vectors,
            indices,
            [pool.passages[index] for index in order],
            [fitter.answers[index] for index in order],
            np.isin(indices, list(audited)),
            np.isin(indices, list(imported)),
            sample,
            [pool.passages[index] for index in sample],
            len(open_items) + unloaded,
            seed,
        )

    def __len__(self) -> int:
        return len(self.order)

    @cached_property
    def is_whole(self) -> np.ndarray:
        return np.array([answer.ranges is None for answer in self.answers], bool)

    @cached_property
    def is_audit(self) -> np.ndarray:
        return self.is_drawn & self.is_whole

    @cached_property
    def targets(self) -> Ragged:
        """Only what people said: a model's tags for the unasked words would carry other answers in them."""
        pairs = zip(self.answers, self.passages, strict=True)
        return Ragged.stack([self.task.target(answer, passage, self.labels) for answer, passage in pairs])

    def vectors_at(self, places: np.ndarray) -> Ragged:
        return taken_for(self.untrained, self.vectors, self.order[places])

    def taught(self, student: Student, places: np.ndarray) -> Student:
        """`student` must know no answer outside `places`, since a fit starts from its weights."""
        return student.fit(self.vectors_at(places), self.targets.take(places))
