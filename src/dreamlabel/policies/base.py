"""What the loop and a project may ask of a learned strategy."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dreamlabel.policies.policy_file import StoredPolicy
from dreamlabel.strategies.view import View


class Record(NamedTuple):
    """The dreams so far."""

    dreamt_at: int = 0  # the number of answers at the last one
    dreams: int = 0
    kept: int = 0  # those that changed the policy


class Learned(ABC):
    """A strategy with weights. Unless it overrides `is_due`, it never dreams."""

    record = Record()

    @abstractmethod
    def select(self, view: View, count: int) -> np.ndarray: ...

    @abstractmethod
    def stored(self) -> StoredPolicy:
        """The policy as it is now."""

    def is_due(self, answers: int, pool_size: int) -> bool:
        return False

    def dream(self, view: View) -> Iterator[None]:
        """One dream, in slices short enough for the caller to see to real answers in between."""
        return iter(())
