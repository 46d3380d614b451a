import numpy as np
import pytest
from numpy.testing import assert_allclose

from dreamlabel.chain.markov import UNKNOWN, MarkovChain


def log_probability(chain, states, offsets):
    lattice = chain.lattice(np.zeros((len(states), len(chain.start))), np.array(offsets))
    return lattice.path_scores(np.array([states]))[:, 0]


def test_counts_are_smoothed():
    chain = MarkovChain.blank(2, alpha=1).fit(np.array([0, 0, 1, 0]), np.array([0, 4]))
    assert_allclose(chain.start, [2 / 3, 1 / 3])
    assert_allclose(chain.transitions, [[1 / 2, 1 / 2], [2 / 3, 1 / 3]])


def test_no_step_is_counted_between_items_or_through_an_unknown_state():
    chain = MarkovChain.blank(2).fit(np.array([0, 1, 1, UNKNOWN, 0, UNKNOWN, 1]), np.array([0, 2, 5, 7]))
    assert chain.first_counts.tolist() == [1, 1]
    assert chain.step_counts.tolist() == [[0, 1], [0, 0]]


@pytest.mark.parametrize("alpha", [0, 0.1])
def test_a_blank_chain_is_uniform_over_what_is_legal(bio, alpha):
    chain = MarkovChain.blank(3, bio, alpha)
    assert_allclose(chain.start, [1 / 2, 1 / 2, 0])
    assert_allclose(chain.transitions, [[1 / 2, 1 / 2, 0], [1 / 3] * 3, [1 / 3] * 3])
    assert log_probability(chain, [0, 2], [0, 2]) == [-np.inf]


def test_log_probability_multiplies_the_steps(toy):
    found = log_probability(toy.chain, [0, 0, 1, 1], [0, 3, 4])
    assert_allclose(np.exp(found), [0.6 * 0.7 * 0.3, 0.4])


def test_fitting_samples_recovers_the_chain(toy, rng):
    states = np.concatenate([toy.chain.sample(4, rng) for _ in range(2000)])
    fitted = MarkovChain.blank(2).fit(states, np.arange(0, 8001, 4))
    assert_allclose(fitted.start, toy.chain.start, atol=0.03)
    assert_allclose(fitted.transitions, toy.chain.transitions, atol=0.03)
