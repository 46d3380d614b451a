import numpy as np
import pytest

from dreamlabel import DreamlabelError, Learner
from dreamlabel.strategies.selection import top


def learner_scoring(scores, vectors=None, **options):
    vectors = np.eye(len(scores)) if vectors is None else vectors
    return Learner(vectors, ["a", "b"], strategy=lambda view: np.array(scores), audit=0, **options)


@pytest.mark.parametrize("count", [0, 1, 7, 50, 60])
def test_top_agrees_with_a_full_sort(count, rng):
    scores = rng.integers(10, size=50).astype(float)
    found = top(scores, count, rng)
    assert len(set(found)) == min(count, 50)
    assert scores[found].tolist() == sorted(scores, reverse=True)[:count]


def test_ties_fall_at_random(rng):
    assert {top(np.zeros(4), 1, rng)[0] for _ in range(50)} == {0, 1, 2, 3}


def test_nan_ranks_last_with_a_warning():
    with pytest.warns(RuntimeWarning, match="NaN"):
        assert learner_scoring([0.2, np.nan, 0.9]).ask(3) == [2, 0, 1]


def test_a_batch_is_full_when_every_score_is_nan():
    with pytest.warns(RuntimeWarning, match="NaN"):
        assert sorted(learner_scoring([np.nan] * 3).ask(3)) == [0, 1, 2]


def test_a_batch_passes_over_near_copies():
    assert learner_scoring([5, 4, 3, 2, 1], np.eye(4)[[0, 0, 1, 2, 3]]).ask(3) == [0, 2, 3]


def test_scores_are_ranked_per_cost():
    assert learner_scoring([3, 2], cost=lambda work: [6, 2][work.index]).ask() == [1]


def test_a_dear_item_gains_nothing_from_a_negative_score():
    assert learner_scoring([-1, -1, -2], cost=lambda work: [9, 1, 1][work.index]).ask() == [1]


def test_a_score_function_of_the_wrong_shape_is_explained():
    with pytest.raises(DreamlabelError, match="one score for each of the 3 items"):
        learner_scoring([1, 2], np.eye(3)).ask()


@pytest.mark.parametrize("strategy", ["margin", "density", "error-reduction", "fisher", "contrastive"])
def test_a_batch_looks_past_any_number_of_copies(strategy, rng):
    vectors = np.repeat(rng.normal(size=(12, 32)), 300, axis=0) + rng.normal(scale=1e-3, size=(3600, 32))
    learner = Learner(vectors, ["a", "b"], strategy=strategy, audit=0)
    for group in range(4):
        learner.tell(300 * group, "ab"[group % 2])
    assert len({index // 300 for index in learner.ask(5)}) == 5
