"""Rules that say whether an item of a stream is worth a question. A higher score is worth more.

A score of None means that there is no model to judge by yet.
"""

from collections import deque

import numpy as np

from dreamlabel.core.settings import share, whole_number
from dreamlabel.scenarios.checks import number


class Threshold:
    """Ask when the score is above `level`, and always while there is no model."""

    def __init__(self, level: float) -> None:
        self._level = number("level", level)

    def ask(self, score: float | None) -> bool:
        return score is None or number("a score", score) > self._level


class Rate:
    """Ask about this share of the items: those above the (1 - rate) quantile of the last `window` scores."""

    def __init__(self, rate: float = 0.1, *, window: int = 200, seed: int = 0) -> None:
        self._rate = share("rate", rate)
        self._recent: deque[float] = deque(maxlen=whole_number("window", window, least=1))
        self._rng = np.random.default_rng(whole_number("seed", seed))

    def ask(self, score: float | None) -> bool:
        if score is None:
            return self._rng.random() < self._rate
        score, recent = number("a score", score), np.array(self._recent)
        self._recent.append(score)
        # A random place among its equals makes a score's rank uniform, with ties and in a short window too.
        rank = (recent > score).sum() + self._rng.random() * ((recent == score).sum() + 1)
        return bool(rank < self._rate * (len(recent) + 1))
