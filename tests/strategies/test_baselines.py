import numpy as np
import pytest

from dreamlabel.strategies.baselines import jaccard, random


def test_equal_generators_give_equal_random_picks(taught):
    assert random(taught(), 10).tolist() == random(taught(), 10).tolist()


def test_jaccard_compares_sets_of_words(make_view):
    view = make_view(np.eye(4), labelled=[0, 3], texts=["a b c", "B c d d", "", ""])
    assert jaccard(view)[1:3].tolist() == [-0.5, 0]


def test_running_sums_follow_answers_as_they_come_and_go(make_view, rng):
    sets = [set(rng.choice(list("abcdefgh"), rng.integers(1, 6))) for _ in range(12)]
    view = make_view(np.eye(12), texts=[" ".join(words) for words in sets])
    for labelled, pending in ([0], []), ([0, 1, 2], [5]), ([1, 7], []), ([], []):
        view.labelled, view.pending = np.array(labelled, int), np.array(pending, int)
        sums = [sum(len(one & sets[i]) / len(one | sets[i]) for i in labelled + pending) for one in sets]
        assert -jaccard(view) == pytest.approx(sums, abs=1e-8)


def test_a_bare_vector_is_the_set_of_its_positive_columns(make_view):
    view = make_view([(1, 2, 3, -1), (0, 5, 1, 1), (-1, -1, -1, 1)], labelled=[0])
    assert jaccard(view)[1:].tolist() == [-0.5, 0]
