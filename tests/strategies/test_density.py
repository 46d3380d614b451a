import numpy as np
import pytest

from dreamlabel.core.ragged import Ragged
from dreamlabel.loop.catalogue import information_density
from dreamlabel.loop.choice import choose_strategy
from dreamlabel.strategies import density, scoring
from dreamlabel.strategies.committee import kl
from dreamlabel.strategies.geometry import points
from dreamlabel.strategies.uncertainty import margin
from dreamlabel.students.catalogue import get_student

SIMILARITIES = pytest.mark.parametrize("similarity", ["cosine", "euclidean", "kl"])


@pytest.mark.parametrize(
    ("similarity", "expected"),
    [("cosine", [0.569036, 0.804738]), ("euclidean", [0.501072, 0.578586]), ("kl", [0.362340, 0.416667])],
)
def test_worked_values(rng, similarity, expected):
    pool = np.array([(1.0, 0), (1, 1), (0, 1)])
    assert density.densities(pool, similarity, rng)[:2] == pytest.approx(expected, abs=1e-6)


@SIMILARITIES
def test_blocks_change_nothing_and_a_sample_little(rng, monkeypatch, similarity):
    pool = rng.normal(size=(400, 5)) + rng.choice([0, 3], size=(400, 1), p=[0.8, 0.2])
    whole = density.densities(pool, similarity, rng)
    monkeypatch.setattr(scoring, "BLOCK_CELLS", 3000)
    assert density.densities(pool, similarity, rng) == pytest.approx(whole)
    monkeypatch.setattr(density, "MOST_REFERENCES", 200)
    assert density.densities(pool, similarity, rng) == pytest.approx(whole, abs=0.05)


@SIMILARITIES
def test_an_outlier_of_a_centred_pool_is_held_back(rng, similarity):
    pool = np.vstack(
        [(0, 0, 5), np.repeat([(5, 0, 0), (-5, 0, 0)], 20, axis=0) + rng.normal(size=(40, 3)) / 9]
    )
    found = density.densities(pool - pool.mean(axis=0), similarity, rng)
    assert found[0] < 0.8 * found[1:].min()


@SIMILARITIES
def test_zero_vectors_have_a_finite_density(rng, similarity):
    for pool in np.zeros((1, 3)), np.zeros((4, 3)), np.diag([1.0, 1, 0]):
        assert np.isfinite(density.densities(pool, similarity, rng)).all()


def test_the_score_is_the_base_times_a_power_of_the_density(taught, rng):
    view = taught()
    base, weights = margin(view)[view.open], density.densities(view.vectors.values, "cosine", rng)[view.open]
    assert (information_density(view, base="margin", beta=0)[view.open] == base).all()
    assert information_density(view, base="margin", beta=2)[view.open] == pytest.approx(base * weights**2)


def test_density_never_counts_against_a_negative_score(make_view):
    view = make_view([(1, 0), (1, 0), (0, 1), (1, 0), (0, 0)])
    common, _, rare, _, unscored = density.weigh(view, np.array([-1, -2, -1, -3, -np.inf]), "cosine", 1)
    assert common > rare > unscored == -np.inf


def test_the_base_takes_its_own_parameters(taught):
    task = taught().task
    chosen = choose_strategy("information_density:members=7:base=KL:beta=0", task, get_student(None, task))
    assert (chosen.strategy.score(taught()) == kl(taught(), members=7)).all()


def test_a_sequence_is_as_long_as_its_words(make_view):
    view = make_view(Ragged.stack([np.array([(3.0, 4)]), np.array([(5.0, 0), (0, 5)])]), task="tags")
    assert points(view) == pytest.approx(np.array([(3, 4), (12.5**0.5, 12.5**0.5)]))
