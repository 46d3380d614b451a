"""The background trainer: a process of its own, so that no amount of work can slow the page.

It ends when its input closes, so it
never outlives the server.
"""

import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from dreamlabel.core.errors import DreamlabelError, StorageError
from dreamlabel.core.items import Item
from dreamlabel.core.progress import finished
from dreamlabel.models.model import stream
from dreamlabel.project import search
from dreamlabel.project.focus import Focus, read_focus
from dreamlabel.project.learning.assessing import Assessor
from dreamlabel.project.learning.focusing import Focuser
from dreamlabel.project.learning.working_set import WorkingSet
from dreamlabel.project.questions import rank
from dreamlabel.project.search_progress import read_search
from dreamlabel.project.team import Team
from dreamlabel.serving.children import settle_in
from dreamlabel.serving.messages import (
    Activity,
    Call,
    Count,
    Job,
    OnScreen,
    Reply,
    Search,
    Searched,
    received,
    send,
)
from dreamlabel.store.items import Place
from dreamlabel.store.kept_assessment import KeptAssessment
from dreamlabel.store.store import Store

QUEUE_LENGTH = 32  # enough for a quick annotator to outrun a slow refit
QUEUE_PER_PERSON, LONGEST_QUEUE = 16, 192  # a team's is longer
CATCH_UP_TEXTS = 100
SLICES = 25  # the first working set is encoded in this many pieces, with answers seen to in between
ASSESS_EVERY = 10  # actions, while there is other work; more in a large project
SLOW_SECONDS, REST = 2.0, 4  # after a slice of assessing as slow as this, ranking gets so many times as long
PAUSE_SECONDS = 2.0
POLL_SECONDS = 1.0  # another command may change the project without a word to us
RETRY_SECONDS = 5.0


class Trainer:
    """Answers come first; the rest takes the time that is left, a short slice at a time."""

    def __init__(self, store: Store, report: Callable[[object], None]) -> None:
        self._store, self._working, self._report = store, WorkingSet(store), report
        self._assessor = Assessor(store, self._working)
        self._focuser = Focuser(store, self._working, self._assessor, may_lag=True)
        self._focus = Focus()  # of the last ranking
        self.showing: list[Place] = []
        self.calls: deque[Call] = deque()
        self._ranked_for: tuple[list[Place], int] | None = None  # what people had, and the set's size
        self._dream: Iterator[None] | None = None
        self._assessing: Iterator[None] | None = None
        self._rests_until = 0.0

    def step(self) -> bool:
        """Do a slice of the most urgent work. False if there was none."""
        working, showing, reserved = self._working, self.showing, self._store.history.handouts.reserved()
        working.renew_if_outdated()
        if working.engine is None:
            self._ranked_for = self._dream = self._assessing = None
            self._encode_more()
        has_changed = working.catch_up(limit=CATCH_UP_TEXTS)
        while self.calls:
            self._reply(self.calls.popleft())
        if working.engine is None:
            return False
        ranked_for, ranked_size = self._ranked_for or (None, -1)
        is_current, focus = not working.backlog, read_focus(self._store)
        if (
            (has_changed and is_current)
            or (showing + reserved, focus) != (ranked_for, self._focus)
            or len(working.places) > 2 * ranked_size
        ):
            self._report(Activity("training"))
            length = max(QUEUE_LENGTH, min(QUEUE_PER_PERSON * len(Team(self._store).names), LONGEST_QUEUE))
            self._report(Searched(focus, read_search(self._store, focus)))
            self._report(rank(self._focuser, focus, length, showing, reserved))
            self._focus = focus
            self._ranked_for = showing + reserved, len(working.places)
        if not is_current:
            self._report(Activity("encoding"))
            return True
        is_small, is_rested = working.size < working.sizes.first, time.monotonic() >= self._rests_until
        return (
            (is_small and self._encode_more())
            or (
                is_rested and self._assess_on(lag=max(ASSESS_EVERY, len(working.engine.fitter.answers) // 20))
            )
            or (focus.find is None and self._dream_on())
            or (self._is_at_leisure() and self._assess_on(lag=0))
            or self._encode_more()
            or has_changed
        )

    def _reply(self, call: Call) -> None:
        try:
            result = self._do(call.job)
        except DreamlabelError as error:
            result = error
        self._report(Reply(call.number, result))

    def _do(self, job: Job) -> Any:
        if isinstance(job, Search):
            return search.by_meaning(self._working, job.query, job.count)
        if (engine := self._working.engine) is None or engine.fitter.no_model:
            if isinstance(job, Count):
                raise DreamlabelError("there is no model to count with yet.")
            return None
        if isinstance(job, Count):
            self._working.catch_up()
            return finished(self._assessor.count(job.column))
        guesses = [guess for _, guess in stream(engine.model(may_lag=True), map(Item, job.texts))]
        return guesses, self._working.label_changes

    def _is_at_leisure(self) -> bool:
        """Whether the annotators have paused, perhaps to look at the figures."""
        last = self._store.reports.last_time()
        return last is None or abs(time.time() - last) > PAUSE_SECONDS

    def _assess_on(self, lag: int) -> bool:
        """Go on with an assessment, or begin one if the last is at least `lag` actions behind."""
        kept = KeptAssessment(self._store)
        if self._assessing is None and (self._store.history.last_seq - kept.seq < lag or kept.is_current):
            return False
        self._report(Activity("assessing"))
        self._assessing = self._assessing or self._assessor.assess()
        began = time.monotonic()
        try:
            next(self._assessing)
        except StopIteration:
            self._assessing = None
            if self._focus.precision is not None:  # other texts may be sure now
                self._ranked_for = None
        if (taken := time.monotonic() - began) > SLOW_SECONDS:
            self._rests_until = time.monotonic() + REST * taken
        return True

    def _encode_more(self) -> bool:
        working = self._working
        if working.is_exhausted or working.size >= working.sizes.most:
            return False
        self._report(Activity("encoding"))
        return working.grow(working.size + working.sizes.first // SLICES)

    def _dream_on(self) -> bool:
        engine = self._working.engine
        assert engine is not None
        if self._dream is None and not engine.is_dream_due():
            return False
        self._report(Activity("dreaming"))
        self._dream = self._dream or engine.dream()
        try:
            next(self._dream)
        except StopIteration:
            self._dream = self._ranked_for = None
            self._working.keep_dreams()
        return True


def main(folder: Path) -> None:
    report = partial(send, settle_in(niceness=10))
    try:
        _serve(Trainer(Store.open(folder), report), report)
    except BrokenPipeError:
        os._exit(0)
    except Exception as error:
        with suppress(BrokenPipeError):
            report(Activity("failed", str(error) if isinstance(error, DreamlabelError) else repr(error)))
        if isinstance(error, DreamlabelError):
            print(
                f"The trainer has stopped, but answers are still saved: {error}", file=sys.stderr, flush=True
            )
        else:
            sys.excepthook(type(error), error, error.__traceback__)
        os._exit(1)  # a plain exit would wait for the thread that is reading our input


def _serve(trainer: Trainer, report: Callable[[object], None]) -> None:
    woken = threading.Event()

    def listen() -> None:
        for message in received(sys.stdin.buffer):
            if isinstance(message, OnScreen):
                trainer.showing = message.places
            elif isinstance(message, Call):
                trainer.calls.append(message)
            woken.set()
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        woken.clear()
        try:
            if not trainer.step():
                report(Activity("idle"))
                woken.wait(POLL_SECONDS)
        except StorageError:  # a full disk or a long import will pass, and the page tells of it
            report(Activity("waiting"))
            woken.wait(RETRY_SECONDS)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
