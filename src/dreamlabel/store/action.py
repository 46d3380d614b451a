"""An answer or a skip on its way into the history, and what becomes of it."""

from dataclasses import dataclass
from enum import Enum
from typing import Any

from dreamlabel.core.items import Range
from dreamlabel.store.items import Stored
from dreamlabel.store.origins import OWNER


@dataclass(frozen=True)
class Action:
    """An answer, or a skip if it has no value."""

    stored: Stored
    value: Any
    ranges: tuple[Range, ...] | None
    chosen_by: str | None = None
    annotator: str = OWNER
    seconds: float | None = None
    seen: int | None = None  # the last seq that its author could know of; None is the present
    source: int | None = None  # its import
    lineage: frozenset[int] = frozenset()  # the imports of this same file, whose answers its author knows
    overrules: bool = False  # what would be late is a correction instead
    is_late: bool = False


class Outcome(Enum):
    KNOWN = "it had been said before"
    TAKEN = "it stands, or agrees with what does"
    LATE = "a newer decision stands, and it is kept as a differing opinion"
