"""What the answers say of a linear student's own settings, by Laplace's approximation to the evidence.

Unlike cross-validation, the evidence is not misled by answers that were picked for being hard.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg.lapack import dtrtri
from scipy.special import expit

PENALTY = 3.3  # the precision of the weights' prior, before any answer
PENALTY_WEIGHT = 10.0  # that first guess counts as this many well-determined weights
LONGER = 1.4  # the posterior leans away from zero, so its peak understates the weights' squared length
TRUST_SPREAD = 0.6  # a hint that is of use gets a trust of 1, give or take this
ODDS_OF_USE = 4.0  # before any answer


@dataclass(frozen=True, eq=False)
class Curvature:
    """The loss's second derivative. An answer's is shared among its logits, so one matrix serves all."""

    inputs: np.ndarray  # (answers, columns)
    expected: np.ndarray  # (answers, labels) of probabilities
    is_softmax: bool

    @property
    def directions(self) -> int:
        """How many of an answer's logits matter."""
        return max(1, self.expected.shape[1] - self.is_softmax)

    @cached_property
    def of_weights(self) -> np.ndarray:
        each = (self.expected * (1 - self.expected)).sum(axis=1) / self.directions
        return (self.inputs.T * each) @ self.inputs

    def covariance_root(self, penalty: float) -> np.ndarray:
        """The R for which R' R is the posterior covariance of one label's weights."""
        precision = self.of_weights + penalty * np.eye(len(self.of_weights))
        return dtrtri(np.linalg.cholesky(precision), lower=True)[0]

    def times(self, logits: np.ndarray) -> np.ndarray:
        """The exact second derivative in the logits, times these."""
        if self.is_softmax:
            return self.expected * (logits - (self.expected * logits).sum(axis=1, keepdims=True))
        return self.expected * (1 - self.expected) * logits


def likeliest_penalty(curvature: Curvature, learnt: np.ndarray, penalty: float) -> float:
    """One step of MacKay's rule: the number of well-determined weights over their squared length."""
    root = curvature.covariance_root(penalty)
    determined = curvature.directions * (len(root) - penalty * np.square(root).sum())
    length = LONGER * np.vdot(learnt, learnt)
    return float((determined + PENALTY_WEIGHT) / (length + PENALTY_WEIGHT / PENALTY))


def chance_of_use(curvature: Curvature, hinted: np.ndarray, trust: float, penalty: float) -> float:
    """The probability that a hint's trust is not simply zero, by the Savage-Dickey ratio."""
    pushed = curvature.times(hinted)
    absorbed = curvature.covariance_root(penalty) @ (curvature.inputs.T @ pushed)
    precision = 1 / TRUST_SPREAD**2 + max(0, np.vdot(hinted, pushed) - np.vdot(absorbed, absorbed))
    log_prior_at_zero = -np.log(TRUST_SPREAD) - 0.5 / TRUST_SPREAD**2
    log_posterior_at_zero = (np.log(precision) - precision * trust**2) / 2
    return float(expit(np.log(ODDS_OF_USE) + log_prior_at_zero - log_posterior_at_zero))
