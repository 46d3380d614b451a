import numpy as np
import pytest
from scipy.special import expit

from dreamlabel.numerics.odds import BINS, Doubt, Events, Odds, binned, chances


def test_the_belief_is_that_of_a_sum_over_a_grid(rng):
    said = expit(rng.normal(1, 1.5, 200))
    labels, happened = np.zeros(200, int), rng.random(200) < said**2
    events = Events(binned(labels, said, np.ones(200), 1), binned(labels, said, 1.0 * happened, 1))
    belief, merit = Odds.as_claimed(1).doubted(Doubt(0.4, 0.6, 0.8)).after(events)

    slopes, offsets = np.meshgrid(np.linspace(-1, 3, 201), np.linspace(-4, 3, 201))
    grid = np.stack([slopes.ravel(), offsets.ravel()], axis=1)
    each = chances(grid)[:, 0].clip(1e-12, 1 - 1e-12)
    likelihood = np.log(each) @ events.happened[0] + np.log1p(-each) @ (events.trials - events.happened)[0]
    weights = np.exp(likelihood - np.square((grid - [1, 0]) / [0.4, 1]).sum(axis=1) / 2) / (2 * np.pi * 0.4)
    assert belief.mean == pytest.approx(np.average(grid, axis=0, weights=weights), abs=0.04)
    assert belief.covariance == pytest.approx(np.cov(grid.T, aweights=weights), abs=0.005)
    assert merit == pytest.approx(np.log(weights.sum() * 0.02 * 0.035), abs=0.05)


def test_after_many_events_the_corrected_mistakes_of_each_label_add_up_to_nothing(rng):
    trials = 1000.0 * rng.integers(5, size=(3, len(BINS)))
    happened = trials * rng.random(trials.shape) ** np.array([[0.3], [1], [3]])
    belief, _ = Odds.as_claimed(3).doubted(Doubt(0.3, 1, 1)).after(Events(trials, happened))
    assert (chances(belief.mean) * trials).sum(axis=1) == pytest.approx(happened.sum(axis=1), rel=1e-3)
