"""The quality figure: what the model expects of itself is the prior, and the random answers correct it."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, logit

from dreamlabel.loop.judging.calibration import Calibration
from dreamlabel.loop.judging.claims import Chances, Claims
from dreamlabel.loop.judging.marks import Marks

# Spreads are in log odds.
SELF_DOUBT = 0.35  # of a calibrated model's view of itself, beyond the calibration's own error
TAILS = 4  # degrees of freedom: heavy tails let the random answers overrule a deluded model
DRIFT = 0.1  # between the models that were judged and the one that has learnt everything
_GRID = np.linspace(-9, 9, 1801)
_LEVELS = 0.5, 0.05, 0.95
_Z = 1.645


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float


class Expected(NamedTuple):
    right: float
    mass: float
    variance: float  # of the log odds of their ratio


@dataclass(frozen=True)
class Scales:
    """A calibration for each kind of claim."""

    hits: Calibration
    misses: Calibration | None

    @classmethod
    def fit(cls, claims: Claims, outcomes: Claims, is_used: np.ndarray) -> Self:
        def fitted(said: Chances, found: Chances) -> Calibration:
            rows = found.is_judged & is_used[found.items]
            return Calibration.fit(said.probabilities[rows], found.probabilities[rows] > 0.5)

        if claims.misses is None or outcomes.misses is None:
            return cls(fitted(claims.hits, outcomes.hits), None)
        return cls(fitted(claims.hits, outcomes.hits), fitted(claims.misses, outcomes.misses))

    def expect(self, claims: Claims, weights: np.ndarray) -> Expected:
        """The marks to expect of these items, each counted `weights` times."""
        counts = weights[claims.hits.items]
        right, doubt = self.hits.total(claims.hits.probabilities, counts)
        wrong, wrong_per_right, other_doubt = counts.sum() - right, 1.0, 0.0
        if self.misses is not None and claims.misses is not None:
            missed, other_doubt = self.misses.total(claims.misses.probabilities, weights[claims.misses.items])
            wrong, wrong_per_right = (wrong + missed) / 2, 0.5
        if not (right and wrong):
            return Expected(right, right + wrong, 1.0)
        spread = np.sqrt(doubt) * (1 / right + wrong_per_right / wrong) + np.sqrt(other_doubt) / (2 * wrong)
        return Expected(right, right + wrong, spread**2)


def clumping(marks: Marks) -> float:
    """How many of an item's facts say as much as one independent fact: its errors come together."""
    share = (marks.right.sum() + 0.5) / (marks.mass.sum() + 1)
    seen, if_independent = (
        ((marks.right - share * marks.mass) ** 2).sum(),
        share * (1 - share) * marks.mass.sum(),
    )
    return float(max(1, (seen + 1) / (if_independent + 1)))


def posterior(prior: Expected, right: float, mass: float) -> np.ndarray:
    """The median and the 90% interval of a score, after `right` of `mass` independent trials."""
    centre = logit((prior.right + 0.5) / (prior.mass + 1))
    distance = (_GRID - centre) ** 2 / (SELF_DOUBT**2 + prior.variance)
    log_density = (
        -(TAILS + 1) / 2 * np.log1p(distance / TAILS) + right * _GRID - mass * np.logaddexp(0, _GRID)
    )
    cumulative = np.cumsum(np.exp(log_density - log_density.max()))
    return np.asarray(expit(_GRID[np.searchsorted(cumulative / cumulative[-1], _LEVELS)]))


def widened(quantiles: np.ndarray, trials: float) -> Interval:
    """From the score on the project's own texts, which are so many trials, to that on new ones."""
    middle, low, high = logit(quantiles)
    more = _Z * np.sqrt(DRIFT**2 + 1 / (trials * quantiles[0] * (1 - quantiles[0]) + 1))
    edges = middle, middle - np.hypot(middle - low, more), middle + np.hypot(high - middle, more)
    return Interval(*expit(edges).tolist())
