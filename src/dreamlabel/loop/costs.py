"""What a question costs its annotator."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple

import numpy as np

from dreamlabel.core.errors import DreamlabelError, shorten, unknown
from dreamlabel.core.items import Passage
from dreamlabel.core.words import split_words

UNITS = ("items", "words", "asked")
LEAST_COST = 1e-6  # a free item would have an infinite score per cost


class Work(NamedTuple):
    """A question, as a cost function sees it."""

    index: int  # type: ignore[assignment]  # shadows tuple.index, which nobody needs here
    text: str
    shown: int  # words
    asked: int


@dataclass(frozen=True)
class Pace:
    """How long annotators were measured to take."""

    each: float  # seconds for any question
    per_word: float  # and for each word that it asks
    answers: int  # how many were timed


Cost = str | Callable[[Work], float]


class Prices:
    """The cost of every item of a pool, by a unit or by the user's function."""

    def __init__(self, cost: Cost | Pace) -> None:
        if not callable(cost) and not isinstance(cost, Pace) and cost not in UNITS:
            raise unknown("cost", cost, UNITS)
        self._cost = cost
        self._shown = np.empty(0, int)
        self._priced: dict[tuple[int, int], float] = {}  # the user's function is called once a question

    def of_pool(self, passages: Sequence[Passage], asked: np.ndarray | None) -> np.ndarray:
        """(items,). `asked` counts each item's asked words; None if all its words are."""
        if self._cost == "items":
            return np.ones(len(passages))
        new = [count_words(passage) for passage in passages[len(self._shown) :]]
        self._shown = shown = np.concatenate([self._shown, np.array(new, int)])
        asked = shown if asked is None else asked
        if isinstance(self._cost, Pace):
            return np.maximum(self._cost.each + self._cost.per_word * asked, LEAST_COST)
        if not callable(self._cost):
            return np.maximum(shown if self._cost == "words" else asked, LEAST_COST)
        texts = (passage.text for passage in passages)
        work = map(Work, range(len(passages)), texts, shown.tolist(), asked.tolist())
        return np.array([self._price(self._cost, question) for question in work])

    def _price(self, function: Callable[[Work], float], work: Work) -> float:
        if (key := (work.index, work.asked)) not in self._priced:
            self._priced[key] = max(checked_price(function, work), LEAST_COST)
        return self._priced[key]


def checked_price(function: Callable[[Work], float], work: Work) -> float:
    if not isinstance(price := function(work), Real) or not 0 <= float(price) < np.inf:
        raise DreamlabelError(f"item {work.index} costs {shorten(price)}, but a cost is 0 or more.")
    return float(price)


def count_words(passage: Passage) -> int:
    """An item that is only a vector counts as one word."""
    return len(passage.words or split_words(passage.text)) or 1
