"""A run that is judged by how many of one label's texts it has found."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import ceil
from typing import NamedTuple

import numpy as np

from dreamlabel.loop.quality.recall import LEVEL, chance_of_so_few, most_missed

DEFAULT_RECALL = 0.95


@dataclass(frozen=True)
class Quest:
    label: str
    recall: float
    is_hit: np.ndarray  # for each item of the pool

    def found(self, picks: Sequence[int]) -> float:
        return float(self.is_hit[list(picks)].sum() / self.is_hit.sum())

    def may_stop(self, picks: Sequence[int], initial: int) -> bool:
        """As a project would advise it."""
        hits = self.is_hit[list(picks)]
        too_many = most_missed(int(hits.sum()), self.recall) + 1
        return (
            bool(hits.any())
            and chance_of_so_few(hits[initial:], len(self.is_hit) - len(hits), too_many) < LEVEL
        )

    def outcome(self, picks: Sequence[int], stopped_at: int | None) -> "Outcome":
        wanted, size = ceil(Fraction(str(self.recall)) * int(self.is_hit.sum())), len(self.is_hit)
        places = np.flatnonzero(self.is_hit[list(picks)])
        return Outcome(
            int(places[wanted - 1] + 1) / size if len(places) >= wanted else None,
            None if stopped_at is None else stopped_at / size,
            None if stopped_at is None else self.found(picks[:stopped_at]),
        )


class Outcome(NamedTuple):
    """Each is None if the budget ended first."""

    needed: float | None  # the share of the pool that was read to reach the recall
    stopped: float | None  # the share read when the rule advised stopping
    recall: float | None  # then
