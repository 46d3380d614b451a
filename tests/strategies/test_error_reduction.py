from dataclasses import dataclass, replace

import numpy as np
import pytest
from scipy.special import softmax

from dreamlabel.core.ragged import Ragged
from dreamlabel.strategies.error_reduction import error_reduction, log_error_reduction, settled_errors
from dreamlabel.students.beliefs import ClassBeliefs

BOTH = pytest.mark.parametrize("score", [error_reduction, log_error_reduction])


@dataclass(frozen=True)
class Counts:
    """Add-one-smoothed label counts for each one-hot input."""

    counts: np.ndarray

    def fit(self, vectors, targets, *, steps=None):
        return Counts(vectors.values.T @ targets.values)

    def believe(self, vectors):
        smoothed = vectors.values @ self.counts + 1
        return ClassBeliefs(smoothed / smoothed.sum(axis=1, keepdims=True))


@dataclass(frozen=True)
class Disguised:
    """Any student, but not known to be a linear head, so that it is really refitted."""

    inner: object

    def fit(self, vectors, targets, *, steps=None):
        return Disguised(self.inner.fit(vectors, targets, steps=steps))

    def believe(self, vectors):
        return self.inner.believe(vectors)


@pytest.mark.parametrize(
    ("score", "now", "after"),
    [(error_reduction, 1.0, [0.833333, 1.0]), (log_error_reduction, 1.817817, [1.761184, 1.780257])],
)
def test_worked_values(make_view, score, now, after):
    a, b = np.eye(2)
    targets = Ragged.from_rows(np.array([[True, False]] * 2))
    view = make_view([a, b, b, b, b], Counts(np.array([[0, 0], [2, 0]])), labelled=[3, 4], targets=targets)
    assert now - score(view)[:2] == pytest.approx(after, abs=2e-6)
    assert view.student.counts.tolist() == [[0, 0], [2, 0]]


def test_the_settled_belief_is_a_fixed_point_even_for_extreme_scores(rng):
    logits = rng.normal(size=(200, 7)) * rng.choice([0.1, 3, 300], size=(200, 1))
    variances, truths = np.exp(rng.uniform(-8, 6, size=(200, 7))), np.eye(7)[rng.integers(7, size=200)]
    errors = settled_errors(logits, variances, truths)
    assert truths - errors == pytest.approx(softmax(logits + variances * errors, axis=1), abs=1e-4)


@BOTH
@pytest.mark.parametrize(("task", "labels"), [("classify", 2), ("classify", 4), ("multilabel", 2)])
def test_the_closed_form_agrees_with_real_refits(taught, score, task, labels):
    view = taught(task, labels=labels, items=100, answers=40, dimension=36)
    settings = {"candidates": 100, "references": 100, "paths": 4, "steps": 100}
    fast = score(view, **settings)[view.open]
    slow = score(replace(view, student=Disguised(view.student)), **settings)[view.open]
    assert np.corrcoef(fast, slow)[0, 1] > 0.98
    assert fast.mean() == pytest.approx(slow.mean(), rel=0.15)


@BOTH
def test_a_chain_is_refitted_on_each_of_its_best_paths(taught, score):
    view = taught("tags", items=14, answers=8)
    pool, item = view.vectors.take(view.open), np.array([9])

    def risk(student):
        beliefs = student.believe(pool)
        return (1 - np.exp(beliefs.log_confidence) if score is error_reduction else beliefs.entropy).sum()

    paths, scores = view.student.believe(view.vectors.take(item)).lattice.n_best(2)
    vectors, known = view.vectors.take(np.append(view.labelled, item)), view.targets.values
    lessons = [vectors.like(np.vstack([known, np.eye(3, dtype=bool)[path]])) for path in paths]
    after = [risk(view.student.fit(vectors, targets, steps=5)) for targets in lessons]
    assert score(view, paths=2)[9] == pytest.approx(risk(view.student) - softmax(scores[0]) @ after)
