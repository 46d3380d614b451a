"""What goes to a language model, and what comes back. Offsets are within the passage."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from dreamlabel.core.items import Passage
from dreamlabel.core.tasks import Task


@dataclass(frozen=True)
class Brief:
    """What the model is told with every text."""

    task: Task
    labels: Mapping[str, str | None]  # each name's description
    guidelines: str = ""


class Request(NamedTuple):
    """One passage to label."""

    key: Any  # the caller's own; it is never sent
    passage: Passage
    examples: Sequence[tuple[Passage, Any]] = ()  # like passages, each with its answer's value


class Reply(NamedTuple):
    """A guess, or an abstention with its cause."""

    key: Any
    value: Any | None
    unfit: str | None
    prompt_tokens: int
    reply_tokens: int


class Unfit(Exception):
    """A reply gives no guess. The message is one of a few fixed causes, and never the model's own words."""
