"""Claims as ranges for paired differences, and the verdict that a 95% interval gives on each."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dreamlabel import lab

HELD, FAILED, INCONCLUSIVE = "held", "failed", "inconclusive"
TOLERANCE = 1  # in points: a smaller difference counts as none

ABOVE, BELOW = (0, np.inf), (-np.inf, 0)
LEVEL, NOT_BELOW, NOT_ABOVE = (-TOLERANCE, TOLERANCE), (-TOLERANCE, np.inf), (-np.inf, TOLERANCE)


class Check(NamedTuple):
    name: str
    values: np.ndarray  # one for each paired run
    expected: tuple[float, float]

    @property
    def interval(self):
        return lab.paired_difference(self.values, np.zeros(len(self.values)))

    @property
    def verdict(self):
        """Held if the interval lies inside the expected range, and failed if it lies outside."""
        (_, low, high), (least, most) = self.interval, self.expected
        if low is None:
            return INCONCLUSIVE
        if least < low and high < most:
            return HELD
        return FAILED if high < least or low > most else INCONCLUSIVE


def every(checks):
    return together([check.verdict for check in checks])


def together(verdicts):
    return next(verdict for verdict in (FAILED, INCONCLUSIVE, HELD) if verdict in verdicts)


def some_differ(checks):
    """Held if a difference is clear of zero, and failed if all are level."""
    if any(check._replace(expected=side).verdict == HELD for check in checks for side in (ABOVE, BELOW)):
        return HELD
    return FAILED if every(checks) == HELD else INCONCLUSIVE


class Claim(NamedTuple):
    text: str
    checks: Callable  # from a panel's {arm: Runs} to a list of Check
    judge: Callable = every
    panels: str = ""  # it is about the panels whose title holds this


def area(runs, *_):
    return 100 * runs.scores.mean(axis=1)


def early(runs, *_):
    """The first quarter of the curve."""
    return 100 * runs.scores[:, : -(-len(runs.items) // 4)].mean(axis=1)


def late(runs, *_):
    """The second half."""
    return 100 * runs.scores[:, len(runs.items) // 2 :].mean(axis=1)


def final(runs, *_):
    return 100 * runs.scores[:, -1]


def area_by_words(runs, rival):
    """Over the numbers of words that every run of both arms passed."""
    first = max(runs.words[:, 0].max(), rival.words[:, 0].max())
    last = min(runs.words[:, -1].min(), rival.words[:, -1].min())
    if first >= last:
        return np.full(len(runs.scores), np.nan)
    return 100 * runs.at_words(np.linspace(first, last, 50)).mean(axis=1)


def compared(pairs, expected, measure=area):
    """Checks that each pair's first arm, less its second, lies in the expected range."""

    def check(arms, one, other):
        gaps = measure(arms[one], arms[other]) - measure(arms[other], arms[one])
        return Check(f"{one} − {other}, {measure.__name__.replace('_', ' ')}", gaps, expected)

    return lambda arms: [check(arms, *pair) for pair in pairs]


def beats(arm, rivals, measure=area):
    return compared([(arm, rival) for rival in rivals], ABOVE, measure)
