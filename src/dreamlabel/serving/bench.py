"""A job as its own process sees it: where it may write, whom it tells, and when it must give way."""

import os
import threading
import time
import traceback
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import IO, Any, ClassVar, TypeVar, cast

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.files import explain
from dreamlabel.serving.messages import received, send

T = TypeVar("T")

REPORT_SECONDS = 0.1
SHORTEST_PAUSE, LONGEST_PAUSE = 0.2, 20.0  # seconds without an answer, before a change is tried again


class Order(Enum):
    """What the server may tell a job that changes the project."""

    GIVE_WAY = auto()
    CANCEL = auto()


@dataclass(frozen=True)
class Step:
    stage: str
    done: int = 0
    total: int | None = None


@dataclass
class Outcome:
    """What came of a job."""

    facts: Any = None  # for the page
    notes: list[str] = field(default_factory=list)
    file: Path | None = None  # in the job's folder
    error: str | None = None


class Plan(ABC):
    """A job's work, and its arguments. It is sent to the job's process."""

    kind: ClassVar[str]
    changes_project: ClassVar[bool] = False  # through `Bench.between_answers`
    is_alone: ClassVar[bool] = True  # of its kind
    # Only for long work that holds no lock: a starved change would be slow to give way to an answer.
    niceness: ClassVar[int] = 0

    @abstractmethod
    def run(self, bench: "Bench") -> Outcome: ...

    @property
    def keep_as(self) -> Path | None:
        """Where the outcome's file goes. Without, it is a download."""
        return None


class _Interrupted(BaseException):
    """Not an Exception, so that nothing on the way takes it for a fault of the input."""


class Bench:
    def __init__(self, folder: Path, report: Callable[[object], None]) -> None:
        self.folder, self._report = folder, report  # the folder goes, whatever becomes of the job
        self._last = Step(""), 0.0
        self._is_wanted, self._is_cancelled, self._is_changing = threading.Event(), False, False

    def obey(self, order: object) -> None:
        self._is_cancelled |= order is Order.CANCEL
        self._is_wanted.set()

    def progress(self, stage: str, done: int = 0, total: int | None = None) -> None:
        if self._is_changing and self._is_wanted.is_set():
            raise _Interrupted
        step, (last, then) = Step(stage.replace("\t", " "), done, total), self._last
        if step.stage != last.stage or time.monotonic() - then > REPORT_SECONDS:
            self._last = step, time.monotonic()
            self._report(step)

    def between_answers(self, change: Callable[[], T]) -> T:
        """Make a change that is one transaction, and that reports its progress only before it commits.

        SQLite has one writer at a time. So an answer rolls the change back, and it begins again at the
        next pause. The longer it had run, the longer the pause that it waits for.
        """
        while True:
            self._is_wanted.clear()
            if self._is_cancelled:
                raise _Interrupted
            began, self._is_changing = time.monotonic(), True
            with suppress(_Interrupted):
                return change()
            self._is_changing = False
            pause = min(max(time.monotonic() - began, SHORTEST_PAUSE), LONGEST_PAUSE)
            self.progress("Waiting for a pause in the answers")
            while self._is_wanted.wait(pause) and not self._is_cancelled:
                self._is_wanted.clear()


def run(orders: IO[bytes], reports: IO[bytes]) -> None:
    """The first message is the plan and its folder. Unless it is cancelled, the outcome comes last."""
    messages = received(orders)
    if (first := next(messages, None)) is None:
        return
    plan, folder = cast(tuple[Plan, Path], first)
    bench = Bench(folder, lambda message: send(reports, message))

    def listen() -> None:
        for order in messages:
            bench.obey(order)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    with suppress(_Interrupted, BrokenPipeError):
        send(reports, _outcome_of(plan, bench))


def _outcome_of(plan: Plan, bench: Bench) -> Outcome:
    try:
        with warnings.catch_warnings(record=True) as warned:
            outcome = plan.run(bench)
    except DreamlabelError as error:
        return Outcome(error=str(error))
    except MemoryError:
        return Outcome(error="there is not enough memory. Close other programs, or split a large file.")
    except OSError as error:
        return Outcome(error=f"{f'{error.filename}: ' if error.filename else ''}{explain(error)}")
    except Exception as error:
        traceback.print_exc()
        return Outcome(error=f"the job failed: {error!r}. The server's terminal has the details.")
    ours = (each for each in warned if each.category is UserWarning)
    outcome.notes += [f"Warning: {each.message}" for each in ours]
    return outcome
