import numpy as np
import pytest
from scipy.special import entr, expit

from dreamlabel.strategies.bald import bald
from dreamlabel.strategies.committee import total_kl


@pytest.mark.parametrize(("task", "labels"), [("classify", 2), ("multilabel", 3)])
def test_bald_is_the_mutual_information_under_the_laplace_posterior(taught, task, labels):
    view = taught(task, labels=labels, items=30)
    inputs, weights = np.c_[view.vectors.values, np.ones(30)], view.student.weights
    # Two softmax columns are one logistic regression on their difference, whose prior is twice as wide.
    weights, precision = (np.diff(weights), 0.5) if task == "classify" else (weights, 1)
    precision *= view.student.penalty
    nodes, masses = np.polynomial.hermite_e.hermegauss(80)
    each = []
    for logits in (inputs @ weights).T:
        curvatures = (expit(logits) * expit(-logits))[:20]
        covariance = np.linalg.inv(precision * np.eye(7) + inputs[:20].T * curvatures @ inputs[:20])
        drawn = logits + nodes[:, None] * np.sqrt(np.diag(inputs @ covariance @ inputs.T))
        p = np.stack([expit(drawn), expit(-drawn)], axis=2)
        mean, entropy = (np.average(values, 0, masses) for values in (p, entr(p)))
        each.append((entr(mean) - entropy).sum(axis=1))
    assert bald(view, draws=10_000)[20:] == pytest.approx(np.mean(each, axis=0)[20:], abs=0.01)


def test_a_chain_has_the_bootstrap_for_its_posterior(taught):
    assert bald(taught("tags"), members=4) == pytest.approx(total_kl(taught("tags"), members=4))
