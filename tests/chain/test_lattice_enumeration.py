"""Every lattice quantity against a listing of all paths."""

from itertools import pairwise, product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import entr, logsumexp, softmax

from dreamlabel.chain.lattice import Lattice


def step_into(lattice, row):
    return () if lattice.steps is None else (lattice.steps[row],)


def listing(lattice):
    """For each item: its rows, all its paths and their log weights."""
    for low, high in pairwise(lattice.offsets):
        paths = list(product(range(len(lattice.start)), repeat=high - low))
        scores = [
            lattice.start[path[0]]
            + sum(lattice.emissions[row, state] for row, state in enumerate(path, low))
            + sum(
                lattice.transitions[step_into(lattice, row)][pair]
                for row, pair in enumerate(pairwise(path), low + 1)
            )
            for path in paths
        ]
        yield slice(low, high), np.array(paths), np.array(scores)


SCORES = {
    "mild": lambda rng, shape: rng.normal(size=shape),
    "tied": lambda rng, shape: rng.integers(2, size=shape).astype(float),
    "near underflow": lambda rng, shape: rng.uniform(-170, 170, size=shape),
    "extreme": lambda rng, shape: rng.choice([-1000, -500, 0, 1000], size=shape) + rng.normal(size=shape),
}
KINDS = [(kind, kind) for kind in SCORES] + [("extreme", "mild"), ("near underflow", "mild")]


def random_lattice(rng, size, kinds, forbidden, per_step):
    offsets = np.cumsum([0, *rng.permutation([1, 2, 3, 5])])
    rows = offsets[-1]
    emissions = SCORES[kinds[0]](rng, (rows, size))
    start = SCORES[kinds[1]](rng, size)
    transitions = SCORES[kinds[1]](rng, (3, size, size) if per_step else (size, size))
    for scores in (emissions, start, transitions):
        # Staying in the last state is always allowed, so that every item has a path.
        blocked = rng.random(scores.shape) < forbidden
        blocked[(..., -1, -1) if scores is transitions else (..., -1)] = False
        scores[blocked] = -np.inf
    return Lattice(emissions, offsets, start, transitions, rng.integers(3, size=rows) if per_step else None)


@pytest.fixture(scope="module", params=product(KINDS, [0, 0.35], [False, True]), ids=str)
def cases(request):
    rng = np.random.default_rng(request.param_index)
    lattices = [random_lattice(rng, size, *request.param) for size in (1, 2, 2, 2, 3, 3, 3, 3, 5)]
    return [(lattice, list(listing(lattice))) for lattice in lattices]


@pytest.fixture(params=["item by item", "in lockstep"])
def each_way(request, monkeypatch):
    """Lattices this small would never go in lockstep. Blocks of three split their four items."""
    if request.param == "in lockstep":
        monkeypatch.setattr("dreamlabel.chain.lockstep.FEWEST_ABREAST", 0)
        monkeypatch.setattr("dreamlabel.chain.lockstep.BLOCK", 3)


def test_log_partition_sums_every_path(cases, each_way):
    for lattice, items in cases:
        expected = [logsumexp(scores) for _, _, scores in items]
        for log_z in (lattice.log_partition(), lattice.marginals()[0], lattice.expectations().log_z):
            assert_allclose(log_z, expected, rtol=0, atol=1e-9)


def test_marginals_sum_the_paths_through_each_state(cases, each_way):
    for lattice, items in cases:
        one_hot = np.eye(len(lattice.start))
        expected = np.concatenate([np.tensordot(softmax(s), one_hot[paths], 1) for _, paths, s in items])
        assert_allclose(lattice.marginals()[1], expected, atol=1e-10)
        assert_allclose(lattice.expectations().marginals, expected, atol=1e-10)


def test_pair_marginals_sum_the_paths_through_each_step(cases, each_way):
    for lattice, items in cases:
        expected = np.zeros_like(lattice.transitions)
        for rows, paths, scores in items:
            for row, pair in enumerate(pairwise(paths.T), rows.start + 1):
                np.add.at(expected[step_into(lattice, row)], pair, softmax(scores))
        assert_allclose(lattice.expectations().transitions, expected, atol=1e-10)


def test_entropy_is_that_of_the_distribution_over_paths(cases):
    for lattice, items in cases:
        assert_allclose(lattice.entropy(), [entr(softmax(s)).sum() for _, _, s in items], atol=1e-9)


def test_viterbi_finds_a_heaviest_path(cases):
    for lattice, items in cases:
        states, found = lattice.viterbi()
        for score, (rows, paths, scores) in zip(found, items, strict=True):
            assert score == pytest.approx(scores.max())
            assert score == pytest.approx(scores[(paths == states[rows]).all(axis=1)].item())


@pytest.mark.parametrize("n", [2, 7, 40])
def test_n_best_lists_distinct_paths_in_order_then_pads(cases, n):
    for lattice, items in cases:
        found_paths, found_scores = lattice.n_best(n)
        for found, (rows, paths, scores) in zip(found_scores, items, strict=True):
            expected = np.sort(np.r_[scores, np.full(n, -np.inf)])[::-1][:n]
            assert_allclose(found, expected, atol=1e-9)
            real = np.isfinite(expected).sum()
            ranks = [(paths == path).all(axis=1).argmax() for path in found_paths[:, rows]]
            assert len(set(ranks[:real])) == real
            assert_allclose(scores[ranks[:real]], expected[:real], atol=1e-9)
            assert ranks[real:] == [ranks[0]] * (n - real)


def test_path_scores_are_the_log_weights(cases):
    rng = np.random.default_rng(0)
    for lattice, items in cases:
        picks = [(paths, scores, rng.integers(len(paths), size=6)) for _, paths, scores in items]
        found = lattice.path_scores(np.hstack([paths[pick] for paths, _, pick in picks]))
        assert_allclose(found, [scores[pick] for _, scores, pick in picks], atol=1e-9)


def test_samples_follow_the_distribution_and_avoid_forbidden_paths(cases):
    rng = np.random.default_rng(0)
    for lattice, items in cases:
        draws = lattice.sample(4000, rng)
        for rows, paths, scores in items:
            ranks = np.ravel_multi_index(draws[:, rows].T, [len(lattice.start)] * paths.shape[1])
            assert np.isfinite(scores[ranks]).all()
            assert_allclose(np.bincount(ranks, minlength=len(paths)) / 4000, softmax(scores), atol=0.04)
