"""How long tuning may take."""

from dataclasses import dataclass, replace
from math import inf
from numbers import Real
from time import monotonic
from typing import Self

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.progress import Progress, silent

DEFAULT_MINUTES = 10.0


@dataclass(frozen=True)
class Limits:
    deadline: float
    progress: Progress

    @classmethod
    def of(cls, minutes: float, progress: Progress = silent) -> Self:
        if isinstance(minutes, bool) or not isinstance(minutes, Real) or not 0 < float(minutes) < inf:
            raise DreamlabelError(f"minutes must be a number above 0, not {shorten(minutes)}.")
        return cls(monotonic() + 60 * minutes, progress)

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.deadline - monotonic())

    def part(self, share: float) -> Self:
        """This share of the time that is left."""
        return replace(self, deadline=monotonic() + share * self.seconds_left)
