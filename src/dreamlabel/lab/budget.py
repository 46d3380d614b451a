"""What a run may spend, and the costs at which it is scored."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real

import numpy as np

from dreamlabel.core.errors import DreamlabelError, shorten, unknown
from dreamlabel.loop.costs import UNITS, Cost, Work, checked_price

MOST_SINGLE_STEPS = 110  # up to here a curve of items has a point for each
POINTS = 50
UNIT_NAMES = {"items": "items", "words": "words shown", "asked": "words asked", "cost": "units of cost"}


@dataclass(frozen=True)
class Budget:
    limit: float
    unit: Cost

    def __post_init__(self) -> None:
        if not callable(self.unit) and self.unit not in UNITS:
            raise unknown("unit", self.unit, UNITS)
        limit = self.limit
        is_number = isinstance(limit, Real) and not isinstance(limit, bool) and 0 < limit <= 2**53
        if not is_number or not (callable(self.unit) or limit == int(limit)):
            kind = "number" if callable(self.unit) else "whole number"
            raise DreamlabelError(f"budget must be a {kind} above 0 and up to 2**53, not {shorten(limit)}.")

    @property
    def name(self) -> str:
        return "cost" if callable(self.unit) else self.unit

    def price(self, work: Work) -> float:
        if not callable(self.unit):
            return {"items": 1, "words": work.shown, "asked": work.asked}[self.unit]
        return checked_price(self.unit, work)

    def after(self, spent: float, works: Iterable[Work]) -> float:
        """What is spent once these are paid for. Rounded, so that ten costs of 0.1 fit a budget of 1."""
        for work in works:
            spent = float(f"{spent + self.price(work):.14g}")
        return spent

    def grid(self, initial: float, whole_pool: float) -> np.ndarray:
        """From the dearest start of any run to the budget. No points are wasted past the pool's end."""
        if initial > self.limit:
            raise DreamlabelError(
                f"the initial items cost up to {initial:,.10g} {UNIT_NAMES[self.name]}, which is over the "
                f"budget of {self.limit:,.10g}. Raise --budget or lower --initial."
            )
        if self.unit == "items" and self.limit - initial <= MOST_SINGLE_STEPS:
            return np.arange(int(initial), int(self.limit) + 1)
        points = np.append(np.linspace(initial, min(self.limit, whole_pool), POINTS), self.limit)
        return np.unique(points if callable(self.unit) else points.round().astype(int))
