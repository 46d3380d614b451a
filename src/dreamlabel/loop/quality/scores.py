"""From the tallies of a project's texts to the scores that new texts would get."""

from dataclasses import astuple, replace
from math import hypot

import numpy as np
from scipy.special import expit, logit

from dreamlabel.core.tasks import Task
from dreamlabel.loop.quality.assessment import HEADLINE, Interval, LabelCounts, Score
from dreamlabel.loop.quality.evidence import Tallies

DRIFT = 0.1  # log odds, between the judged models and the one that has learnt everything
HEADROOM = 0.03  # upward, since a judged model lacks a fifth of the answers
MOST_OF_ERROR = 0.9  # that the headroom may explain away: it never makes a model perfect
UNLEARNT = 0.25  # recall


def interval_of(draws: np.ndarray) -> Interval:
    return Interval(*np.quantile(draws, [0.5, 0.05, 0.95]).tolist())


def around(estimate: float, below: float, above: float) -> Interval:
    return Interval(*np.clip([estimate, estimate - below, estimate + above], 0, 1).tolist())


def headline(tallies: Tallies, seed: int) -> Interval:
    """Macro F1, over the labels that occur or are predicted."""
    rng = np.random.default_rng(seed)
    right, wrong, missed = _resampled(tallies, rng)
    counts = np.minimum(sum(tallies), 1)
    each = 2 * right / (2 * right + wrong + missed).clip(1e-12)
    return _drifted((each * counts).sum(axis=1) / counts.sum(axis=1).clip(1e-12), rng)


def scores(task: Task, tallies: Tallies, seed: int) -> tuple[Score, Score]:
    """The headline, and the task's own first metric."""
    rng = np.random.default_rng(seed)
    right, wrong, missed = (each.sum(axis=1) for each in _resampled(tallies, rng))
    mistakes = (wrong + missed) / 2 if task.has_background else wrong
    overall = _drifted(right / (right + mistakes).clip(1e-12), rng)
    return Score(HEADLINE, *astuple(headline(tallies, seed))), Score(task.metrics[0], *astuple(overall))


def with_estimates(counts: dict[str, LabelCounts], tallies: Tallies, seed: int) -> dict[str, LabelCounts]:
    rng = np.random.default_rng(seed)

    def rate(right: np.ndarray, other: np.ndarray) -> Interval:
        """Jeffreys' prior keeps the doubt of a few texts, but must not move the estimate off zero."""
        doubted, estimate = (
            interval_of(rng.beta(right + 0.5, other + 0.5)),
            np.median(right / (right + other)),
        )
        return Interval(
            float(estimate), float(min(doubted.low, estimate)), float(max(doubted.high, estimate))
        )

    return {
        label: replace(
            own,
            precision=rate(right, wrong) if (right + wrong).min() > 0 else None,
            recall=rate(right, missed) if own.support and (right + missed).min() > 0 else None,
        )
        for (label, own), right, wrong, missed in zip(
            counts.items(), *(each.T for each in tallies), strict=True
        )
    }


def unlearnt(counts: dict[str, LabelCounts]) -> list[str]:
    """Those never found in a held-out answer, or seldom in all the texts."""
    return [
        label
        for label, own in counts.items()
        if not own.right or (own.recall and own.recall.estimate < UNLEARNT)
    ]


def _resampled(tallies: Tallies, rng: np.random.Generator) -> Tallies:
    """The project's texts are themselves a sample. Half a mistake more leaves doubt of a perfect model."""
    right, wrong, missed = tallies
    more = 0.5 * (sum(tallies) > 0) / right.shape[1]
    return Tallies(rng.gamma(right), rng.gamma(wrong + more), rng.gamma(missed + more))


def _drifted(draws: np.ndarray, rng: np.random.Generator) -> Interval:
    middle, low, high = astuple(interval_of(expit(logit(draws) + rng.normal(0, DRIFT, len(draws)))))
    above = min(hypot(high - middle, HEADROOM), MOST_OF_ERROR * (1 - middle))
    return Interval(middle, low, max(high, middle + above))
