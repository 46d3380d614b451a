from functools import partial

import numpy as np
import pytest

from dreamlabel.strategies import uncertainty as u


@pytest.mark.parametrize(
    ("score", "expected"),
    [
        (u.least_confident, 0.583241),
        (u.margin, 1 - 0.148842),
        (u.token_entropy, 0.517727),
        (u.total_token_entropy, 1.553182),
        (u.entropy, 1.507898),
        (partial(u.nbest_entropy, n=3), 1.012560),
        (partial(u.nbest_entropy, n=3, renormalise=True), 1.029470),
        (u.nbest_entropy, 1.507898),
        (u.normalised_confidence, 0.253044),
    ],
)
def test_worked_values(toy, score, expected):
    assert score(toy) == pytest.approx([expected], abs=1e-6)


def test_the_three_classic_rules_disagree_on_three_classes(make_view):
    view = make_view([(0.40, 0.35, 0.25), (0.48, 0.47, 0.05), (0.42, 0.29, 0.29)])
    assert [score(view).argmax() for score in (u.least_confident, u.margin, u.entropy)] == [0, 1, 2]


@pytest.mark.parametrize("score", [u.least_confident, u.margin, u.entropy])
def test_two_classes_rank_by_nearness_to_a_half(make_view, rng, score):
    p = rng.random(30)
    assert (np.argsort(-score(make_view(np.c_[p, 1 - p]))) == np.argsort(abs(p - 0.5))).all()


def test_nbest_entropy_and_total_token_entropy_bound_sequence_entropy(taught):
    view = taught("tags")
    assert (u.nbest_entropy(view, n=4) <= u.entropy(view) + 1e-9).all()
    assert (u.entropy(view) <= u.total_token_entropy(view) + 1e-9).all()


def test_least_confident_averages_over_labels(taught):
    view = taught("multilabel")
    p = view.beliefs.present
    assert u.least_confident(view) == pytest.approx(np.minimum(p, 1 - p).mean(axis=1))


@pytest.mark.parametrize(
    ("score", "twin"),
    [
        (u.least_confident, u.least_confident),
        (u.normalised_confidence, u.least_confident),
        (u.margin, u.margin),
        (u.entropy, u.entropy),
        (u.token_entropy, u.entropy),
        (u.total_token_entropy, u.entropy),
        (u.nbest_entropy, u.entropy),
    ],
)
def test_a_sequence_of_one_word_scores_as_a_document(taught, make_view, score, twin):
    view = taught("tags", longest=1)
    assert score(view) == pytest.approx(twin(make_view(view.beliefs.marginals.values)))
