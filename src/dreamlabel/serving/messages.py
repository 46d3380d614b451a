"""What the server and the trainer say to each other. The trainer also sends each new Ranking."""

import pickle
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.loop.quality import recall
from dreamlabel.project.focus import Focus
from dreamlabel.store.items import Place


@dataclass(frozen=True)
class OnScreen:
    """These passages are on screen, and the store may have changed."""

    places: list[Place]


@dataclass(frozen=True)
class Search:
    query: str
    count: int


@dataclass(frozen=True)
class Predict:
    texts: list[str]


@dataclass(frozen=True)
class Count:
    column: str


Job = Search | Predict | Count


@dataclass(frozen=True)
class Call:
    number: int
    job: Job


@dataclass(frozen=True)
class Reply:
    number: int
    result: Any | DreamlabelError


@dataclass(frozen=True)
class Searched:
    """How the search for a label stands."""

    focus: Focus | None = None
    progress: recall.Search | None = None


@dataclass(frozen=True)
class Activity:
    state: str
    error: str | None = None


def send(pipe: Any, message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def received(pipe: Any) -> Iterator[object]:
    """Until the other end closes, which a kill may do in the middle of a message."""
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(pipe)
