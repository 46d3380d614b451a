import numpy as np
import pytest
from scipy.optimize import minimize, rosen, rosen_der
from scipy.special import expit

from dreamlabel.numerics.optimise import descend


def regression(rng, size):
    """A penalised logistic loss, whose columns differ in size by up to `size`."""
    inputs, truth = rng.normal(size=(60, 12)) * np.geomspace(1, size, 12), rng.random(60) < 0.5

    def objective(weights):
        logits = inputs @ weights
        loss = np.logaddexp(0, logits).sum() - logits @ truth + weights @ weights / 2
        return loss, (expit(logits) - truth) @ inputs + weights

    return objective


@pytest.mark.parametrize("size", [0.01, 1, 30])
@pytest.mark.parametrize("is_eased", [False, True])
def test_it_reaches_the_optimum_whatever_the_ease(size, is_eased, rng):
    objective, start = regression(rng, size), rng.normal(size=12)
    best = minimize(objective, start, jac=True, method="BFGS").fun
    found = descend(objective, start, None, rng.uniform(0.3, 3, 12) if is_eased else 1.0)
    assert objective(found)[0] == pytest.approx(best, rel=1e-3)


@pytest.mark.parametrize("steps", [1, 3, 8])
def test_a_few_steps_are_those_of_scipy(steps, rng):
    objective, start = regression(rng, 1), rng.normal(size=12)
    theirs = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": steps, "maxcor": 6})
    np.testing.assert_allclose(descend(objective, start, steps), theirs.x, atol=1e-8)


def test_it_follows_a_curved_valley():
    found = descend(lambda at: (rosen(at), rosen_der(at)), np.array([-1.2, 1]), None)
    np.testing.assert_allclose(found, 1, atol=1e-2)


@pytest.mark.parametrize("distance", [0, 1e-4, 1e6])
def test_the_first_step_shrinks_or_grows_to_fit(distance):
    start = np.zeros(1)
    found = descend(lambda at: (np.square(at - distance).sum(), 2 * (at - distance)), start, None)
    assert found == pytest.approx([distance])
    assert start == 0


@pytest.mark.parametrize("beyond", [np.inf, np.nan])
def test_it_backs_away_from_a_loss_that_is_not_finite(beyond):
    def objective(at):
        return (np.square(at - 0.1).sum(), 2 * (at - 0.1)) if at < 0.2 else (beyond, np.full(1, beyond))

    assert descend(objective, np.zeros(1), None) == pytest.approx([0.1])
