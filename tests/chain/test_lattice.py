"""Worked examples, limits and misuse of the lattice."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import entr, logsumexp, softmax

from dreamlabel.chain.lattice import Lattice, NoPathError

QUANTITIES = {
    "log_partition": Lattice.log_partition,
    "marginals": lambda lattice: lattice.marginals()[0],
    "expectations": lambda lattice: lattice.expectations().log_z,
    "viterbi": lambda lattice: lattice.viterbi()[1],
    "n_best": lambda lattice: lattice.n_best(3)[1],
    "entropy": Lattice.entropy,
    "sample": lambda lattice: lattice.sample(2, np.random.default_rng(0)),
}


def near(expected):
    return pytest.approx(expected, abs=1e-6)


@pytest.fixture
def lattice(toy):
    return toy.lattice(np.array([0, 1, 2]), np.array([0, 3]))


def test_toy_forward_backward(toy, lattice):
    prefixes = toy.lattice(np.array([0, 0, 1, 0, 1, 2]), np.array([0, 1, 3, 6])).log_partition()
    assert np.exp(np.diff(prefixes, prepend=0)) == near([0.34, 0.366471, 0.291172])
    log_z, marginals = lattice.marginals()
    assert np.exp(log_z) == near([0.03628])
    assert marginals[:, 0] == near([0.876516, 0.622933, 0.212128])


def test_toy_best_paths(lattice):
    paths, scores = lattice.n_best(8)
    chances = np.exp(scores[0] - lattice.log_partition())
    assert lattice.viterbi()[0].tolist() == [0, 0, 1]
    assert paths[:3].tolist() == [[0, 0, 1], [0, 1, 1], [0, 0, 0]]
    assert chances[:3] == near([0.416759, 0.267916, 0.162073])
    assert chances.sum() == near(1)


def test_toy_entropy_is_log_z_minus_the_expected_log_weight(lattice):
    log_z, marginals, pairs = lattice.expectations()
    expected = marginals[0] @ lattice.start + (marginals * lattice.emissions).sum()
    assert log_z - expected - (pairs * lattice.transitions).sum() == near([1.507898])
    assert lattice.entropy() == near([1.507898])


def test_toy_partial_label_conditions_everything(lattice):
    constrained = lattice.constrain(np.array([[True, True], [False, True], [True, True]]))
    log_z, marginals = constrained.marginals()
    assert np.exp(log_z - lattice.log_partition()) == near([0.377067])
    assert [marginals[0, 0], marginals[2, 1]] == near([0.789474, 0.9])
    assert constrained.viterbi()[0].tolist() == [0, 1, 1]


def test_toy_samples_come_as_often_as_their_probability(lattice, rng):
    paths, counts = np.unique(lattice.sample(20_000, rng), axis=0, return_counts=True)
    assert len(paths) == 8
    assert_allclose(counts / 20_000, softmax(lattice.path_scores(paths)[0]), atol=0.015)


def test_bio_admits_the_known_numbers_of_paths(bio):
    start, transitions = (np.where(legal, 0, -np.inf) for legal in bio)
    lattice = Lattice(np.zeros((10, 3)), np.array([0, 1, 3, 6, 10]), start, transitions)
    assert np.exp(lattice.log_partition()) == near([2, 5, 13, 34])
    assert np.isfinite(lattice.n_best(50)[1]).sum(axis=1).tolist() == [2, 5, 13, 34]


@pytest.mark.parametrize("spread", [1, 1000])
def test_ten_thousand_independent_rows_match_their_softmax(spread, rng):
    emissions = spread * rng.normal(size=(10_000, 4))
    lattice = Lattice(emissions, np.array([0, 10_000]), np.zeros(4), np.zeros((4, 4)))
    log_z, marginals, pairs = lattice.expectations()
    chances = softmax(emissions, axis=1)
    assert_allclose(log_z, logsumexp(emissions, axis=1).sum(), rtol=1e-12)
    assert_allclose(marginals, chances, atol=1e-8)
    assert_allclose(pairs, chances[:-1].T @ chances[1:], rtol=1e-8)
    assert_allclose(lattice.entropy(), entr(chances).sum(), rtol=1e-7)
    paths, scores = lattice.n_best(2)
    assert_array_equal(paths[0], emissions.argmax(axis=1))
    assert scores[0, 0] - scores[0, 1] == near(np.diff(np.sort(emissions))[:, -1].min())


@pytest.mark.parametrize("spread", [0.1, 30])
def test_many_long_items_get_what_each_gets_alone(spread, rng):
    lengths = rng.integers(1, 900, 140)
    offsets = np.cumsum([0, *lengths])
    emissions, steps = spread * rng.normal(size=(offsets[-1], 3)), spread * rng.normal(size=(4, 3))
    together = Lattice(emissions, offsets, steps[0], steps[1:]).expectations()
    log_z, marginals, pairs = zip(
        *(
            Lattice(rows, np.array([0, len(rows)]), steps[0], steps[1:]).expectations()
            for rows in np.split(emissions, offsets[1:-1])
        ),
        strict=True,
    )
    assert_allclose(together.log_z, np.concatenate(log_z), rtol=1e-10)
    assert_allclose(together.marginals, np.concatenate(marginals), atol=1e-10)
    assert_allclose(together.transitions, sum(pairs), atol=1e-7)


def test_a_state_that_underflows_early_can_still_win():
    emissions = np.array([[0, -800.0]] + [[-100, 0]] * 10)
    stay = np.where(np.eye(2), 0, -np.inf)
    log_z, marginals = Lattice(emissions, np.array([0, 11]), np.zeros(2), stay).marginals()
    assert log_z == near([-800])
    assert_allclose(marginals[:, 1], 1)


@pytest.mark.parametrize("quantity", QUANTITIES)
@pytest.mark.parametrize("rows", [[[1, 1], [0, 0]], [[0, 0], [1, 1]], [[1, 0], [0, 1]]])
@pytest.mark.parametrize("abreast", [0, 8])
def test_an_item_without_a_path_is_named(quantity, rows, abreast, monkeypatch):
    monkeypatch.setattr("dreamlabel.chain.lockstep.FEWEST_ABREAST", abreast)
    stay = np.where(np.eye(2), 0, -np.inf)
    lattice = Lattice(np.zeros((3, 2)), np.array([0, 1, 3]), np.zeros(2), stay)
    with pytest.raises(NoPathError, match="sequence 1"):
        QUANTITIES[quantity](lattice.constrain(np.array([[1, 1], *rows], dtype=bool)))


@pytest.mark.parametrize("quantity", QUANTITIES)
def test_no_items_give_empty_results(quantity):
    empty = Lattice(np.zeros((0, 2)), np.array([0]), np.zeros(2), np.zeros((2, 2)))
    assert QUANTITIES[quantity](empty).size == 0
    assert empty.path_scores(np.zeros((3, 0), dtype=int)).shape == (0, 3)


@pytest.mark.parametrize("quantity", QUANTITIES)
def test_float32_and_strided_arrays_give_the_same_results(quantity, rng):
    emissions, transitions = rng.normal(size=(3, 6)).astype(np.float32).T, rng.normal(size=(3, 3)).T
    odd = Lattice(emissions, np.array([0, 2, 6], dtype=np.int32), np.zeros(3, dtype=int), transitions)
    plain = Lattice(np.array(emissions.tolist()), np.array([0, 2, 6]), np.zeros(3), transitions.copy())
    assert_array_equal(QUANTITIES[quantity](odd), QUANTITIES[quantity](plain))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"emissions": np.full((3, 2), np.nan)}, "finite"),
        ({"transitions": np.full((2, 2), np.inf)}, "finite"),
        ({"start": np.zeros(3)}, "shape"),
        ({"transitions": np.zeros((2, 2, 2))}, "shape"),
        ({"offsets": np.array([0, 4])}, "offsets"),
        ({"offsets": np.array([0, 0, 3])}, "offsets"),
        ({"transitions": np.zeros((2, 2, 2)), "steps": np.array([0, 1, 2])}, "steps"),
    ],
)
def test_arrays_that_the_kernels_would_misread_are_refused(lattice, changes, message):
    with pytest.raises(ValueError, match=message):
        replace(lattice, **changes)
