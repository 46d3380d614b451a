from dataclasses import dataclass

import numpy as np
import pytest

from dreamlabel.chain.lattice import Lattice
from dreamlabel.core.items import Passage
from dreamlabel.core.ragged import Ragged
from dreamlabel.core.tasks import get_task
from dreamlabel.strategies.view import View
from dreamlabel.students.base import Syllabus
from dreamlabel.students.beliefs import ChainBeliefs, ClassBeliefs
from dreamlabel.students.catalogue import get_student


@dataclass(frozen=True)
class ToyChain:
    """A hidden Markov model with two states, over one-hot vectors of three symbols."""

    transitions: tuple = ((0.7, 0.3), (0.4, 0.6))

    def believe(self, vectors):
        emissions = vectors.values @ np.array([[0.5, 0.4, 0.1], [0.1, 0.3, 0.6]]).T
        return ChainBeliefs(
            Lattice(np.log(emissions), vectors.offsets, np.log([0.6, 0.4]), np.log(self.transitions))
        )


class Echo:
    """A classifier whose probabilities are the vectors themselves."""

    def believe(self, vectors):
        return ClassBeliefs(vectors.values)


def build_view(vectors, student=None, *, task="classify", labelled=(), targets=None, states=2, texts=None):
    vectors = vectors if isinstance(vectors, Ragged) else Ragged.from_rows(np.array(vectors, float))
    labelled, student = np.array(labelled, int), student or Echo()
    if targets is None:
        targets = Ragged.from_rows(np.eye(states, dtype=bool)[labelled % states])
    return View(
        get_task(task),
        [Passage(text) for text in texts or [""] * len(vectors)],
        vectors,
        np.setdiff1d(np.arange(len(vectors)), labelled),
        labelled,
        targets,
        student,
        student,
        np.random.default_rng(0),
    )


@pytest.fixture
def make_view():
    return build_view


@pytest.fixture
def toy_chain():
    return ToyChain


@pytest.fixture
def toy():
    """The one sequence of symbols (0, 1, 2), as the toy chain sees it."""
    return build_view(Ragged.stack([np.eye(3)]), ToyChain(), task="tags")


@pytest.fixture
def taught():
    """Makes a view of noisy clusters, in which the task's own student has learnt the first items."""

    def build(task="classify", *, labels=3, items=60, answers=20, dimension=6, longest=4, scale=1.0):
        rng, kind = np.random.default_rng(1), get_task(task)
        lengths = rng.integers(1, longest + 1, items) if kind.by_word else np.ones(items, int)
        truth = rng.integers(labels, size=lengths.sum())
        rows = rng.normal(size=(labels, dimension))[truth] * 1.5 / dimension**0.5
        vectors = Ragged.from_lengths(scale * (rows + rng.normal(size=rows.shape)), lengths)
        hot = np.eye(labels, dtype=bool)[truth]
        if task == "multilabel":
            targets = Ragged.from_lengths(np.stack([~hot, hot], 2).reshape(-1, 2), [labels] * items)
        else:
            targets = vectors.like(hot)
        untrained = get_student(None, kind).untrained(
            Syllabus(kind, [str(n) for n in range(labels)], dimension)
        )
        labelled = np.arange(answers)
        targets = targets.take(labelled)
        student = untrained.fit(vectors.take(labelled), targets) if answers else untrained
        view = build_view(vectors, student, task=task, labelled=labelled, targets=targets)
        view.untrained = untrained
        return view

    return build
