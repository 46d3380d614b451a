"""How long work reports its progress without knowing who listens."""

from collections.abc import Callable, Generator
from itertools import count
from typing import TypeVar

T = TypeVar("T")

# Called with what is being done, how much is done, and how much there is (None if unknown).
# After a tab, the first may have a detail that changes as the work goes on.
Progress = Callable[[str, int, int | None], None]


def silent(stage: str, done: int, total: int | None) -> None:
    """Report to nobody."""


def finished(steps: Generator[None, None, T], after_each: Callable[[int], None] | None = None) -> T:
    """What work that yields between its steps comes to."""
    for step in count(1):
        try:
            next(steps)
        except StopIteration as end:
            found: T = end.value
            break
        if after_each:
            after_each(step)
    return found
