"""The quality figure: what the model expects of itself is the prior, and the random answers correct it."""

from dataclasses import dataclass
from math import hypot, sqrt
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, logit

from dreamlabel.loop.quality.outcomes import Marks
from dreamlabel.numerics.calibration import Calibration
from dreamlabel.students.claims import Chances, Claims

# These three are in log odds. A `gap` is how much harder the asked passages are than the open ones.
SELF_DOUBT = 0.2  # the spread of a calibrated model's view of itself, beyond the calibration's own error
GAP_DOUBT = 0.25  # more spread, for each unit of gap that the calibration has to reach across
GAP_LIFT = 0.35  # nothing like an asked passage is asked again, so holding it out leaves an unfair hole
TAILS = 4  # degrees of freedom: heavy tails let the random answers overrule a deluded model
DRIFT = 0.05  # between the judged models and the one that has learnt everything; times sqrt(p (1 - p))
HEADROOM = 0.03  # upward, since a judged model lacks a fifth of the answers
MOST_OF_ERROR = 0.9  # that the headroom may explain away: it never makes a model perfect
Z = 1.645

_GRID = np.linspace(-9, 9, 1801)
_LEVELS = 0.5, 0.05, 0.95


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float

    @classmethod
    def around(cls, estimate: float, below: float, above: float) -> Self:
        return cls(*np.clip([estimate, estimate - below, estimate + above], 0, 1).tolist())


class Expected(NamedTuple):
    right: float
    mass: float
    variance: float  # of the log odds of their ratio

    @property
    def log_odds(self) -> float:
        return float(logit((self.right + 0.5) / (self.mass + 1)))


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


def carried_over(unseen: Expected, asked: Expected) -> Expected:
    """What to expect of the open passages, given that the calibration comes from the asked ones."""
    gap = unseen.log_odds - asked.log_odds if asked.mass else 0.0
    share = float(expit(unseen.log_odds + GAP_LIFT * max(gap, 0)))
    return Expected(share * unseen.mass, unseen.mass, unseen.variance + (GAP_DOUBT * gap) ** 2)


def posterior(prior: Expected, right: float, mass: float) -> np.ndarray:
    """The median and the 90% interval of a score, after `right` of `mass` independent trials."""
    distance = (_GRID - prior.log_odds) ** 2 / (SELF_DOUBT**2 + prior.variance)
    log_prior = -(TAILS + 1) / 2 * np.log1p(distance / TAILS)
    log_density = log_prior + right * _GRID - mass * np.logaddexp(0, _GRID)
    cumulative = np.cumsum(np.exp(log_density - log_density.max()))
    return np.asarray(expit(_GRID[np.searchsorted(cumulative / cumulative[-1], _LEVELS)]))


def widened(quantiles: np.ndarray, trials: float) -> Interval:
    """From the score on the project's own texts, which are so many trials, to that on new ones."""
    middle, low, high = quantiles.tolist()
    more = Z * sqrt(middle * (1 - middle) * (DRIFT**2 + 1 / trials))
    above = min(hypot(high - middle, more, HEADROOM), max(high - middle, MOST_OF_ERROR * (1 - middle)))
    return Interval.around(middle, hypot(middle - low, more), above)
