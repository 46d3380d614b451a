import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.linear_model import LogisticRegression

from dreamlabel.core.ragged import Ragged
from dreamlabel.core.tasks import get_task
from dreamlabel.students.base import Syllabus
from dreamlabel.students.evidence import PENALTY
from dreamlabel.students.heads import Sigmoid, Softmax
from dreamlabel.students.trials import tried


def untrained(head, dimension, likeness=None):
    return head.untrained(Syllabus(get_task("classify"), "abc", dimension, likeness))


def targets_for(head, classes):
    present = classes[:, None] == np.arange(3)
    if head is Softmax:
        return Ragged.from_rows(present)
    return Ragged.from_lengths(np.stack([~present, present], axis=2).reshape(-1, 2), [3] * len(classes))


@pytest.mark.parametrize("head", [Softmax, Sigmoid])
def test_the_gradient_matches_finite_differences(head, rng):
    targets = targets_for(head, rng.integers(3, size=7))
    objective = untrained(head, 3).objective(rng.normal(size=(7, 4)), rng.normal(size=(7, 3)), targets)
    point = rng.normal(size=13)
    assert objective(point)[1] == pytest.approx(approx_fprime(point, lambda at: objective(at)[0]), abs=1e-5)


@pytest.mark.parametrize("answers", [9, 90], ids=["in the span of few answers", "in the full space"])
def test_softmax_agrees_with_scikit_learn_from_any_start(answers, rng):
    vectors, classes, others = (
        rng.normal(size=(answers, 40)),
        np.arange(answers) % 3,
        rng.normal(size=(20, 40)),
    )
    misled = untrained(Softmax, 40).fit(Ragged.from_rows(others), targets_for(Softmax, np.zeros(20)))
    ours = misled.fit(Ragged.from_rows(vectors), targets_for(Softmax, classes))
    theirs = LogisticRegression(C=1 / ours.penalty, fit_intercept=False, tol=1e-8)
    theirs.fit(np.c_[vectors, np.ones(answers)], classes)
    expected = theirs.predict_proba(np.c_[others, np.ones(20)])
    assert ours.believe(Ragged.from_rows(others)).probabilities == pytest.approx(expected, abs=5e-3)


def test_good_names_teach_before_any_answer_and_bad_ones_are_overruled(rng):
    classes = np.arange(60) % 3
    vectors = Ragged.from_rows(np.eye(3)[classes] + rng.normal(scale=0.1, size=(60, 3)))
    likeness = np.vstack([3 * np.eye(3), -np.ones(3)])
    assert (untrained(Softmax, 3, likeness).believe(vectors).best.values == classes).all()

    misnamed = untrained(Softmax, 3, np.roll(likeness, 1, axis=1)).fit(vectors, targets_for(Softmax, classes))
    assert misnamed.trust < 0
    assert (misnamed.believe(vectors).best.values == classes).all()


@pytest.mark.parametrize("head", [Softmax, Sigmoid])
def test_the_penalty_falls_for_clean_answers_and_rises_for_noise(head, rng):
    vectors = Ragged.from_rows(rng.normal(scale=0.5, size=(300, 30)))
    clean, noise = vectors.values[:, :3].argmax(axis=1), rng.integers(3, size=300)
    penalties = [untrained(head, 30).fit(vectors, targets_for(head, each)).penalty for each in (clean, noise)]
    assert 2 * penalties[0] < PENALTY < penalties[1] / 2
    assert untrained(head, 30).fit(vectors, targets_for(head, clean), steps=5).penalty == PENALTY


def test_names_that_say_nothing_are_soon_ignored(rng):
    likeness, costs = np.eye(41, 3, k=-10) * 2, []
    for _ in range(10):
        classes = rng.integers(3, size=530)
        vectors = 0.5 * (1.5 * np.eye(40)[classes] + rng.normal(size=(530, 40)))
        taught, others = Ragged.from_rows(vectors[:30]), Ragged.from_rows(vectors[30:])
        plain, named = (
            untrained(Softmax, 40, each).fit(taught, targets_for(Softmax, classes[:30])).believe(others).best
            for each in (None, likeness)
        )
        costs.append((plain.values == classes[30:]).mean() - (named.values == classes[30:]).mean())
    assert np.mean(costs) < 0.01


def test_an_agreeing_answer_does_not_weaken_an_earlier_model(rng):
    vectors = Ragged.from_rows(np.eye(3))
    earlier = untrained(Softmax, 3).with_tensors({"weights": 4 * np.eye(4, 3)}).as_prior()
    assert earlier.fit(vectors.take(np.arange(1)), targets_for(Softmax, np.arange(1))).trust >= 1


@pytest.mark.parametrize("head", [Softmax, Sigmoid])
def test_answers_tried_together_give_what_a_refit_with_each_gives(head, rng):
    rows, classes, judged = rng.normal(size=(13, 30)), rng.integers(3, size=13), rng.normal(size=(6, 30))

    def taught(student, items, **settings):
        return student.fit(Ragged.from_rows(rows[items]), targets_for(head, classes[items]), **settings)

    student = taught(untrained(head, 30, rng.normal(scale=0.2, size=(31, 3))), np.arange(10))
    together = tried(student, rows, np.eye(3)[classes], 3, judged, 100)
    for chances, extra in zip(together, [10, 11, 12], strict=True):
        beliefs = taught(student, np.r_[:10, extra], steps=100).believe(Ragged.from_rows(judged))
        assert chances == pytest.approx(
            beliefs.probabilities if head is Softmax else beliefs.present, abs=3e-3
        )


@pytest.mark.parametrize("count", [0, 1, 17, 2000, 2003])
@pytest.mark.parametrize("threads", [1, 3])
def test_logits_in_blocks_are_the_plain_product(count, threads, rng, monkeypatch):
    monkeypatch.setattr("dreamlabel.numerics.products.SMALL_PRODUCT", 1000)
    monkeypatch.setattr("dreamlabel.numerics.products.allowed_threads", lambda: threads)
    rows, weights = rng.normal(size=(count, 40)), rng.normal(size=(41, 3))
    logits = untrained(Softmax, 40).with_tensors({"weights": weights}).logits(Ragged.from_rows(rows))
    np.testing.assert_allclose(logits, rows @ weights[:-1] + weights[-1], atol=1e-9)


def test_one_text_answered_twice_in_different_ways_is_a_toss_up(rng):
    vectors = Ragged.from_rows(np.tile(rng.normal(size=40), (4, 1)))
    student = untrained(Softmax, 40).fit(vectors, targets_for(Softmax, np.array([0, 1, 0, 1])))
    first, second, third = student.believe(vectors).probabilities[0]
    assert first == pytest.approx(second, abs=1e-3)
    assert third < 0.1
