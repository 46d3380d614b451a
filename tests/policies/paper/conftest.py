from dataclasses import dataclass, replace

import numpy as np
import pytest

from dreamlabel.core.items import Passage
from dreamlabel.core.ragged import Ragged
from dreamlabel.core.tasks import get_task
from dreamlabel.policies.paper.course import Course, Practice
from dreamlabel.policies.paper.episode import Situation
from dreamlabel.policies.paper.layout import Design
from dreamlabel.policies.paper.weights import RANKS, Weights
from dreamlabel.policies.world import World
from dreamlabel.strategies.view import View
from dreamlabel.students.base import Syllabus
from dreamlabel.students.beliefs import ClassBeliefs
from dreamlabel.students.catalogue import get_student


@dataclass(frozen=True)
class Collector:
    """Its belief in label 0, which is always right, grows with the first values of what it was taught."""

    total: float = 0

    def fit(self, vectors, targets, *, steps=None):
        return Collector(vectors.values[-1, 0] + self.total if steps else 0)

    def believe(self, vectors):
        right = np.exp(self.total / 20 - 3)
        return ClassBeliefs(np.tile([right, 1 - right], (len(vectors), 1)))


def as_world(task, vectors, answers, student):
    passages = [Passage("•" * size, tuple((at, at + 1) for at in range(size))) for size in vectors.lengths]
    nothing, everything = np.empty(0, int), np.arange(len(vectors))
    rng = np.random.default_rng(0)
    view = View(task, passages, vectors, everything, nothing, answers.take(nothing), student, student, rng)
    return World(view, answers)


@pytest.fixture
def make_world(rng):
    """Noisy clusters, with the task's own student."""

    def build(task="classify", *, labels=3, items=60, width=6, longest=8):
        kind = get_task(task)
        lengths = rng.integers(1, longest + 1, items) if kind.by_word else np.ones(items, int)
        truth = rng.integers(labels, size=lengths.sum())
        rows = rng.normal(size=(labels, width))[truth] + rng.normal(size=(len(truth), width))
        vectors, hot = (
            Ragged.from_lengths(rows.astype(np.float32), lengths),
            np.eye(labels, dtype=bool)[truth],
        )
        answers = vectors.like(hot)
        if task == "multilabel":
            answers = Ragged.from_lengths(np.stack([~hot, hot], 2).reshape(-1, 2), [labels] * items)
        student = get_student(None, kind).untrained(Syllabus(kind, [str(n) for n in range(labels)], width))
        return as_world(kind, vectors, answers, student)

    return build


@pytest.fixture
def make_situation(make_world, rng):
    def build(task="classify", *, answers=8, world=None, **shape):
        world = world or make_world(task, **shape)
        taught, held_out, pool = np.split(np.arange(len(world)), [answers, answers + 10])
        student = world.start.untrained
        return Situation.first(world, student, rng, taught=taught, held_out=held_out, pool=pool, steps=5)

    return build


@pytest.fixture
def cold():
    """New weights that suit a view."""
    return lambda view, kind=RANKS, **design: Weights(kind, view.task.by_word, Design(**design)).suited(view)


@pytest.fixture
def collecting(rng):
    """A course in which an item is worth its first value, and a view of items that it does not hold."""

    def world():
        vectors = Ragged.from_rows(rng.uniform(-1, 1, (100, 2)).astype(np.float32))
        answers = vectors.like(np.tile([True, False], (100, 1)))
        return as_world(get_task("classify"), vectors, answers, Collector())

    def build(kind, episodes, budget):
        sources = [Practice(world(), lambda _: Collector())]
        return Course(sources, Weights(kind, False, Design()), rng, episodes, budget), replace(world().start)

    return build
