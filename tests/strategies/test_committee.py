from functools import partial

import numpy as np
import pytest
from scipy.special import entr, rel_entr

from dreamlabel.strategies import committee as c
from dreamlabel.strategies.uncertainty import nbest_entropy
from dreamlabel.students.beliefs import ClassBeliefs


@pytest.fixture
def seat(monkeypatch):
    return lambda *members: monkeypatch.setattr(c, "bag", lambda view, count: members)


class Fixed:
    def __init__(self, *probabilities):
        self.probabilities = np.array(probabilities)

    def believe(self, vectors):
        return ClassBeliefs(self.probabilities)


@pytest.mark.parametrize(
    ("score", "expected"),
    [
        (c.vote_entropy, 0.231049),
        (c.total_vote_entropy, 0.693147),
        (c.kl, 0.025360),
        (c.total_kl, 0.076080),
        (partial(c.sequence_vote_entropy, n=8), 1.412271),
        (partial(c.sequence_kl, n=8), 0.068069),
    ],
)
def test_worked_values(toy, toy_chain, seat, score, expected):
    seat(toy_chain(), toy_chain(((0.3, 0.7), (0.2, 0.8))))
    assert score(toy) == pytest.approx([expected], abs=1e-6)


def test_worked_values_for_classifiers(make_view, seat):
    seat(Fixed((0.9, 0.1)), Fixed((0.6, 0.4)), Fixed((0.2, 0.8)))
    assert c.vote_entropy(make_view([[0]])) == pytest.approx([0.636514], abs=1e-6)
    seat(Fixed((0.9, 0.1)), Fixed((0.5, 0.5)))
    assert c.kl(make_view([[0]])) == pytest.approx([0.101749], abs=1e-6)


def test_identical_members_do_not_disagree(toy, toy_chain, seat):
    seat(toy_chain(), toy_chain(), toy_chain())
    for score in c.vote_entropy, c.total_vote_entropy, c.kl, c.total_kl, c.sequence_kl:
        assert score(toy) == pytest.approx([0], abs=1e-12)
    assert c.sequence_vote_entropy(toy, n=3) == pytest.approx(nbest_entropy(toy, n=3))


def test_every_member_scores_the_union_of_the_lists_once(taught, seat):
    view = taught("tags")
    seat(*(members := c.bag(view, 3)))
    entropies, divergences = c.sequence_vote_entropy(view, n=4), c.sequence_kl(view, n=4)
    for item in view.open:
        lattices = [member.believe(view.vectors.take(np.array([item]))).lattice for member in members]
        union = np.array(list({tuple(path) for lattice in lattices for path in lattice.n_best(4)[0]}))
        p = np.exp([lattice.path_scores(union)[0] - lattice.log_partition() for lattice in lattices])
        assert entropies[item] == pytest.approx(entr(p.mean(axis=0)).sum())
        assert divergences[item] == pytest.approx(rel_entr(p, p.mean(axis=0)).sum() / 3)


def test_a_sequence_of_one_word_scores_as_a_document(taught, make_view, seat):
    view = taught("tags", longest=1)
    members, documents = c.bag(view, 3), make_view(np.eye(len(view.open)))
    opinions = [member.believe(view.vectors.take(view.open)).marginals.values for member in members]
    seat(*(Fixed(*opinion) for opinion in opinions))
    votes, divergences = c.vote_entropy(documents), c.kl(documents)
    seat(*members)
    assert votes.max() > 0
    for score in c.vote_entropy, c.total_vote_entropy:
        assert score(view)[view.open] == pytest.approx(votes)
    for score in c.kl, c.total_kl, c.sequence_kl:
        assert score(view)[view.open] == pytest.approx(divergences)
    assert c.sequence_vote_entropy(view)[view.open] == pytest.approx(entr(np.mean(opinions, 0)).sum(axis=1))


def test_members_learn_resamples_of_the_answers(make_view):
    class Recorder:
        def fit(self, vectors, targets):
            assert (targets.values.argmax(axis=1) == vectors.values[:, 0] % 2).all()
            return tuple(vectors.values[:, 0])

    answered = range(10, 30)
    resamples = c.bag(make_view(np.arange(40)[:, None], Recorder(), labelled=answered), 3)
    assert len(set(resamples)) == 3
    assert all(len(drawn) == 20 and set(drawn) < set(answered) for drawn in resamples)
