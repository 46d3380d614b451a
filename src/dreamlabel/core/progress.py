"""How long work reports its progress without knowing who listens."""

from collections.abc import Callable

# Called with what is being done, how much is done, and how much there is (None if unknown).
Progress = Callable[[str, int, int | None], None]


def silent(stage: str, done: int, total: int | None) -> None:
    """Report to nobody."""
