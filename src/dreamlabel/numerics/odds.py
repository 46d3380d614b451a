"""How often events really happen, given a model's probabilities, and how well that is known.

log odds = slope * (the model's log odds) + an offset for each label, with a normal belief about the slope and
the offsets (Laplace's approximation). Events are counted in bins, so the work does not grow with them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, logit, softmax

from dreamlabel.numerics.optimise import one_thread

DRAWS = 400
BINS = np.linspace(-12, 12, 61)  # of the model's log odds
# Some answers are wrong whatever the model thinks, so its surest claims count for less than they say.
LEVELS_OFF = 8.0
# Heavy tails, so that a few events can overrule a deluded model: times the doubt, and the chance of each.
TAILS = {1.0: 0.89, 3.0: 0.1, 20.0: 0.01}
_MOST_STEPS, _SETTLED, _LONGEST_STEP = 50, 1e-3, 1.0


class Events(NamedTuple):
    """Both are (labels, bins)."""

    trials: np.ndarray
    happened: np.ndarray


class Doubt(NamedTuple):
    """Standard deviations, of the slope and of the offsets together and apart."""

    slope: float
    shared: float
    own: float | np.ndarray  # one for all labels, or one for each


class Stage(NamedTuple):
    """Events that differ in kind from those before: by so much in each offset, with so much doubt."""

    events: Events
    doubt: Doubt
    shift: float | np.ndarray = 0.0


def bin_of(probabilities: np.ndarray) -> np.ndarray:
    log_odds = logit(probabilities.clip(expit(BINS[0]), expit(BINS[-1])))
    return np.rint((log_odds - BINS[0]) / (BINS[1] - BINS[0])).astype(int)


def binned(labels: np.ndarray, probabilities: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
    """(count labels, bins): the weight of the events in each."""
    cells = labels * len(BINS) + bin_of(probabilities)
    return np.bincount(cells, weights, count * len(BINS)).reshape(count, len(BINS))


def chances(parameters: np.ndarray) -> np.ndarray:
    """(..., labels, bins), for parameters of (..., 1 + labels)."""
    return np.asarray(expit(parameters[..., :1, None] * _inputs() + parameters[..., 1:, None]))


@dataclass(frozen=True, eq=False)
class Odds:
    mean: np.ndarray  # the slope, then each label's offset
    covariance: np.ndarray

    @classmethod
    def as_claimed(cls, labels: int) -> Self:
        return cls(np.append(1.0, np.zeros(labels)), np.zeros((labels + 1, labels + 1)))

    def moved(self, slope: float, offset: float | np.ndarray) -> Self:
        return type(self)(self.mean + np.append(slope, np.full(len(self.mean) - 1, offset)), self.covariance)

    def doubted(self, doubt: Doubt) -> Self:
        """For events of another kind than those seen."""
        is_offset = np.arange(len(self.mean)) > 0
        more = np.diag(np.append(doubt.slope, np.full(len(self.mean) - 1, doubt.own)) ** 2)
        more = more + doubt.shared**2 * np.outer(is_offset, is_offset)
        return type(self)(self.mean, self.covariance + more)

    def after(self, events: Events) -> tuple[Self, float]:
        """The belief after these events, and their log probability, by Newton's method."""
        inputs, prior, at = _inputs(), np.linalg.inv(self.covariance), self.mean
        with one_thread():
            for _ in range(_MOST_STEPS):
                expected = chances(at)
                surprise = events.happened - events.trials * expected
                bend = events.trials * expected * (1 - expected)
                precision = np.diag(np.append(bend.sum(axis=0) @ inputs**2, bend.sum(axis=1)))
                precision[0, 1:] = precision[1:, 0] = bend @ inputs
                precision += prior
                gradient = np.append(surprise.sum(axis=0) @ inputs, surprise.sum(axis=1))
                step = np.linalg.solve(precision, gradient - prior @ (at - self.mean))
                at = at + step / max(1, np.abs(step).max() / _LONGEST_STEP)
                if np.abs(step).max() < _SETTLED:
                    break
            log_odds, moved = at[0] * inputs + at[1:, None], at - self.mean
            fit = np.sum(events.happened * log_odds - events.trials * np.logaddexp(0, log_odds))
            narrowing = np.linalg.slogdet(precision)[1] - np.linalg.slogdet(prior)[1]
            return type(self)(at, np.linalg.inv(precision)), fit - (moved @ prior @ moved + narrowing) / 2

    def draws(self, stages: Sequence[Stage], rng: np.random.Generator) -> np.ndarray:
        """(DRAWS, 1 + labels), after each stage's doubt and then its events."""
        beliefs, merits = [], np.log(list(TAILS.values()))
        for place, times in enumerate(TAILS):
            belief = self
            for events, (slope, shared, own), shift in stages:
                doubted = belief.moved(0, shift).doubted(Doubt(slope, times * shared, times**0.5 * own))
                belief, merit = doubted.after(events)
                merits[place] += merit
            beliefs.append(belief)
        noise, luck = rng.normal(size=(DRAWS // 2, len(self.mean))), rng.random(DRAWS // 2)
        # In opposite pairs, which halves the noise of a median.
        noise, picks = (
            np.vstack([noise, -noise]),
            np.searchsorted(softmax(merits).cumsum(), np.tile(luck, 2)),
        )
        each = np.array([one.mean + noise @ np.linalg.cholesky(one.covariance).T for one in beliefs])
        return np.asarray(each[picks.clip(max=len(TAILS) - 1), np.arange(DRAWS)], np.float32)


def _inputs() -> np.ndarray:
    return np.asarray(LEVELS_OFF * np.tanh(BINS / LEVELS_OFF), np.float32)
