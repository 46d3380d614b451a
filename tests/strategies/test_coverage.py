import numpy as np
import pytest

from dreamlabel import Learner
from dreamlabel.strategies.coverage import DOUBTED, READING_COST, survey


def view_of(learner):
    learner.ask()
    return learner.seen


def spying(data, labels, **options):
    def spy(view):
        learner.seen = view
        return np.zeros(len(view.vectors))

    learner = Learner(data, labels, strategy=spy, audit=0, **options)
    return learner


def cosine(left, right):
    return left @ right / np.linalg.norm(left) / np.linalg.norm(right)


def test_document_gains_agree_with_the_formula(rng):
    learner = spying(rng.normal(size=(30, 5)), ["a", "b"])
    for index in range(4):
        learner.tell(index, "ab"[index % 2])
    view = view_of(learner)
    x, found = view.vectors.values, survey(view, 1)

    def near(one, other):
        return np.exp(2 * cosine(x[one], x[other]))

    expected = [
        sum(
            view.beliefs.doubts[r] * max(0, near(c, r) - max(near(k, r) for k in range(4)))
            for r in range(4, 30)
        )
        for c in found.candidates
    ]
    assert found.gains() == pytest.approx(expected, rel=1e-3)


def test_word_gains_agree_with_the_formula(rng):
    learner = spying([rng.normal(size=(2 + n % 3, 4)) for n in range(12)], ["a", "b"], task="tags")
    learner.tell(0, ["a", "b"])
    learner.tell(1, ["b", None, "a"])
    view = view_of(learner)
    x, doubts, found = view.vectors.values, view.beliefs.doubts, survey(view, 1)

    def reach(words, reference):
        return max(max(cosine(x[word], x[reference]), 0) ** 2 for word in words)

    expected = []
    for candidate in found.candidates:
        own = range(*view.vectors.offsets[candidate : candidate + 2])
        doubted = [word for word in own if doubts[word] >= DOUBTED] or [max(own, key=doubts.__getitem__)]
        gain = sum(max(0, reach(doubted, r) - reach([0, 1, 2, 4], r)) for r in range(5, len(x)))
        expected.append(gain / (READING_COST + len(own)))
    assert found.gains() == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("strategy", ["coverage", "dream"])
def test_a_first_batch_visits_every_cluster(strategy, rng):
    clusters = np.arange(200) % 5
    vectors = np.eye(40)[clusters] + rng.normal(scale=0.03, size=(200, 40))
    assert sorted(clusters[Learner(vectors, ["a", "b"], strategy=strategy).ask(5)]) == [0, 1, 2, 3, 4]
