from dataclasses import replace

import numpy as np
import pytest

from dreamlabel.core.ragged import Ragged
from dreamlabel.strategies import laplace
from dreamlabel.strategies import model_change as m
from dreamlabel.strategies.paths import path_gradients
from dreamlabel.students.heads import Sigmoid, Softmax

SYMBOLS_AND_PAIRS = [0, 1, 2, 5, 6]  # the toy's gradient without the bias and the start


def head(kind, weights):
    return kind(np.array(weights, float), np.zeros_like(weights, float))


def test_worked_gradient_length_of_a_softmax(make_view):
    student = head(Softmax, [[0, 0, 0], [0, 0, 0], np.log([0.5, 0.3, 0.2])])
    view = make_view([(3, 15**0.5)], student)  # of length 5, with the bias
    assert m.gradient_length(view) == pytest.approx([3.855817], abs=1e-6)


def test_worked_gradient_length_and_information_of_a_chain(toy):
    ((chances, gradients),) = path_gradients(toy, toy.open, 8)
    lengths = np.linalg.norm(gradients[..., SYMBOLS_AND_PAIRS], axis=(1, 2))
    assert chances @ lengths == pytest.approx(1.375005, abs=1e-6)
    assert next(m.informations(toy, toy.open, 8))[:, SYMBOLS_AND_PAIRS].sum() == pytest.approx(
        2.181303, abs=1e-6
    )


def test_worked_variance_reduction(make_view, monkeypatch):
    """K = diag(4, 1) and I_U = identity, at p = 0.5 and without a bias."""
    rows = [(12**0.5, 0), (8**0.5, 0), (0, 8**0.5), (2, 0), (0, 2)]
    student = replace(head(Sigmoid, np.zeros((3, 1))), penalty=1)
    view = make_view(rows, student, task="multilabel", labelled=[0])
    monkeypatch.setattr(laplace, "inputs", lambda view, items: view.vectors.values[items])
    view.sample = lambda count: np.array([1, 2])
    assert m.variance_reduction(view)[3:] == pytest.approx([0.05, 0.5])


def own_gradients(view, item, n):
    """P(y) and the gradient of the student's own loss without its prior, for the n best labellings."""
    vectors, student = view.vectors.take(np.array([item])), view.student
    lattice = student.believe(vectors).lattice
    paths, scores = lattice.n_best(n)
    weights = student.weights.ravel()
    gradients = [
        student.objective(vectors, vectors.like(np.eye(3, dtype=bool)[path]))(weights)[1] for path in paths
    ]
    return np.exp(scores[0] - lattice.log_partition()), np.array(gradients) - student.penalty * weights


def test_chain_scores_follow_from_the_gradients_of_the_loss(taught):
    view = taught("tags", items=25, answers=10)
    view.targets.values[view.targets.rows(np.array([0]))] = True  # an answer that says nothing
    each = [own_gradients(view, item, 5) for item in range(25)]
    own = np.array([chances @ gradients**2 for chances, gradients in each])
    pool, known, own = own[10:].mean(axis=0), view.student.penalty + own[1:10].sum(axis=0), own[10:]
    expected = {
        m.gradient_length: [chances @ np.linalg.norm(gradients, axis=1) for chances, gradients in each[10:]],
        m.fisher: -((pool + 1e-3) / (own + 1e-3)).sum(axis=1),
        m.variance_reduction: (pool / known - pool / (known + own)).sum(axis=1),
    }
    for score, values in expected.items():
        assert score(view, n=5)[10:] == pytest.approx(values, rel=1e-3, abs=1e-6)


def full_informations(view):
    inputs = np.c_[view.vectors.values, np.ones(len(view.vectors))]
    chances = view.beliefs.probabilities
    return np.array(
        [np.kron(np.diag(p) - np.outer(p, p), np.outer(x, x)) for p, x in zip(chances, inputs, strict=True)]
    )


def exact_variance_drops(view):
    each = full_informations(view)
    pool, known = (
        each[view.open].mean(axis=0),
        view.student.penalty * np.eye(each.shape[1]) + each[view.labelled].sum(axis=0),
    )
    return [np.trace(pool @ (np.linalg.inv(known) - np.linalg.inv(known + own))) for own in each[view.open]]


@pytest.mark.parametrize("answers", [0, 4, 20])
def test_variance_reduction_is_exact_for_two_classes(taught, answers):
    view = taught(labels=2, answers=answers)
    assert m.variance_reduction(view)[view.open] == pytest.approx(exact_variance_drops(view))


def test_variance_reduction_is_close_for_more_classes(taught):
    view = taught(labels=4)
    assert np.corrcoef(m.variance_reduction(view)[view.open], exact_variance_drops(view))[0, 1] > 0.9


def test_fisher_ratio_of_a_softmax_uses_the_diagonal(taught):
    view = taught()
    own = np.diagonal(full_informations(view)[view.open], axis1=1, axis2=2)
    assert m.fisher(view)[view.open] == pytest.approx(-((own.mean(axis=0) + 1e-3) / (own + 1e-3)).sum(axis=1))


@pytest.mark.parametrize("score", [m.gradient_length, m.fisher, m.variance_reduction])
def test_multilabel_averages_the_score_of_each_label(taught, score):
    view = taught("multilabel")
    alone = [
        replace(head(Sigmoid, view.student.weights[:, [k]]), penalty=view.student.penalty) for k in range(3)
    ]
    each = [score(replace(view, student=student)) for student in alone]
    assert score(view) == pytest.approx(np.mean(each, axis=0))


def test_a_sequence_of_one_word_has_the_gradients_of_a_document(taught, make_view):
    """The start weights of a chain act as a second bias, so the document gets a column of ones."""
    view = taught("tags", longest=1, answers=0)
    weights = np.random.default_rng(0).normal(size=view.student.weights.shape)
    view.student = replace(view.student, weights=weights)
    rows = Ragged.from_rows(np.c_[view.vectors.values, np.ones(60)])
    documents = make_view(rows, head(Softmax, weights[:8]), states=3)
    assert m.gradient_length(view) == pytest.approx(m.gradient_length(documents), rel=1e-4)
    # Each of the nine unused transition weights adds a ratio of one.
    assert m.fisher(view) + 9 == pytest.approx(m.fisher(documents), rel=1e-4)


@pytest.mark.parametrize("score", [m.gradient_length, m.fisher, m.variance_reduction])
def test_only_the_most_uncertain_candidates_are_scored(taught, score):
    view = taught()
    scored = np.flatnonzero(np.isfinite(score(view, candidates=5)))
    assert set(scored) == set(view.open[np.argsort(-view.beliefs.entropy[view.open])[:5]])
