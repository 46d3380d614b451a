import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm

from dreamlabel.chain.discrete import Discrete
from dreamlabel.chain.gaussian import Gaussian


def test_symbol_columns_have_their_own_tables_and_multiply():
    emissions = Discrete.blank(2, [3, 2], alpha=1).fit(
        np.array([[0, 0], [0, 1], [1, 0]]), np.eye(2)[[0, 0, 1]]
    )
    first, second = emissions.tables()
    assert_allclose(first, [[3 / 5, 1 / 5, 1 / 5], [1 / 4, 2 / 4, 1 / 4]])
    assert_allclose(second, [[1 / 2, 1 / 2], [2 / 3, 1 / 3]])
    assert_allclose(np.exp(emissions.log_scores(np.array([[1, 0]]))), [[1 / 5 * 1 / 2, 2 / 4 * 2 / 3]])


def test_ids_out_of_range_are_the_unknown_symbol():
    emissions = Discrete.blank(1, [3], alpha=1).fit(np.array([0, -1, 7]), np.ones((3, 1)))
    assert_allclose(
        np.exp(emissions.log_scores(np.array([1, 2, 3, -1]))).ravel(), [1 / 6, 3 / 6, 3 / 6, 3 / 6]
    )


@pytest.mark.parametrize("alpha", [0, 0.1])
def test_an_unseen_state_emits_all_symbols_alike(alpha):
    emissions = Discrete.blank(2, [4], alpha).fit(np.array([0, 1]), np.eye(2)[[0, 0]])
    assert_allclose(np.exp(emissions.log_scores(np.arange(4))[:, 1]), 1 / 4)


@pytest.mark.parametrize(("dtype", "centre"), [(np.float16, 0), (np.float32, 1e4), (np.float64, 1e9)])
def test_gaussians_match_direct_formulas_however_large_the_values(dtype, centre, rng):
    rows, states = (centre + rng.normal(size=(600, 20))).astype(dtype), rng.integers(3, size=600)
    emissions = Gaussian.blank(3, 20, alpha=0).fit(rows, np.eye(3)[states])
    exact = rows.astype(float) - centre
    groups = [exact[states == state] for state in range(3)]
    expected = [norm.logpdf(exact, group.mean(axis=0), group.std(axis=0)).sum(axis=1) for group in groups]
    assert_allclose(emissions.log_scores(rows).T, expected, rtol=1e-9)


def test_variance_has_a_floor_and_an_unseen_state_takes_the_overall_shape():
    emissions = Gaussian.blank(3, 1, alpha=0).fit(np.array([[1.0], [5.0]]), np.eye(3)[:2])
    assert_allclose(emissions.means.ravel(), [1, 5, 3])
    assert_allclose(emissions.variances.ravel(), [1e-3, 1e-3, 4])


def test_a_state_seen_once_claims_rows_like_that_one(rng):
    centres, states = 2 * rng.normal(size=(2, 50)), np.array([1] + [0] * 10)
    emissions = Gaussian.blank(2, 50).fit(rng.normal(centres[states]), np.eye(2)[states])
    assert (emissions.log_scores(rng.normal(centres[[1] * 20])).argmax(axis=1) == 1).all()


def test_rows_of_the_wrong_width_or_type_are_refused():
    with pytest.raises(ValueError, match=r"\(rows, 3\)"):
        Gaussian.blank(2, 3).log_scores(np.zeros((4, 1)))
    with pytest.raises(ValueError, match="shape"):
        Discrete.blank(2, [3, 3]).log_scores(np.zeros(4, dtype=int))
    with pytest.raises(TypeError, match="cast"):
        Discrete.blank(2, [3]).log_scores(np.array([0.5]))


def test_counting_samples_recovers_the_emissions(labelled, rng):
    blank, observations, _, labels = labelled
    source, states = blank.fit(observations, labels.astype(float)), rng.integers(3, size=60_000)
    fitted = blank.fit(source.sample(states, rng), np.eye(3)[states])
    assert_allclose(
        np.exp(fitted.log_scores(observations)), np.exp(source.log_scores(observations)), atol=0.01
    )
