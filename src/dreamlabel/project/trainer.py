"""The background trainer: a process of its own, so that no amount of work can slow the page.

Each JSON line on its input says which passages are on screen, and so that the store may have changed; or
it is a call that wants a reply. Each line on its output is a report. It ends when its input closes, so it
never outlives the server.
"""

import json
import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from dreamlabel.core.errors import DreamlabelError, StorageError
from dreamlabel.core.items import Item
from dreamlabel.loop.audit import AUDIT
from dreamlabel.project import search
from dreamlabel.project.kept_assessment import KeptAssessment
from dreamlabel.project.screen import Candidate
from dreamlabel.project.store import Store
from dreamlabel.project.team import Team
from dreamlabel.project.working_set import Place, WorkingSet
from dreamlabel.students.model import stream

QUEUE_LENGTH, DRAWN_LENGTH = 32, 6  # enough for a quick annotator to outrun a slow refit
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

    def __init__(self, store: Store, report: Callable[[dict[str, Any]], None]) -> None:
        self._store, self._working, self._report = store, WorkingSet(store), report
        self.showing: list[Place] = []
        self.calls: deque[dict[str, Any]] = deque()
        self._ranked_for: tuple[list[Place], int] | None = None  # what people had, and the set's size
        self._dream: Iterator[None] | None = None
        self._assessing: Iterator[None] | None = None
        self._rests_until = 0.0

    def step(self) -> bool:
        """Do a slice of the most urgent work. False if there was none."""
        working, showing = self._working, self.showing + self._store.history.handouts.reserved()
        working.renew_if_outdated()
        if working.learner is None:
            self._ranked_for = self._dream = self._assessing = None
            self._encode_more()
        has_changed = working.catch_up(limit=CATCH_UP_TEXTS)
        while self.calls:
            self._reply(**self.calls.popleft())
        if working.learner is None:
            return False
        ranked_for, ranked_size = self._ranked_for or (None, -1)
        is_current = not working.backlog
        if (has_changed and is_current) or showing != ranked_for or len(working.learner) > 2 * ranked_size:
            self._report({"state": "training"})
            self._rank(showing)
        if not is_current:
            self._report({"state": "encoding"})
            return True
        is_small, is_rested = working.size < working.sizes.first, time.monotonic() >= self._rests_until
        return (
            (is_small and self._encode_more())
            or (is_rested and self._assess_on(lag=max(ASSESS_EVERY, len(working.learner.answered) // 20)))
            or self._dream_on()
            or (self._is_at_leisure() and self._assess_on(lag=0))
            or self._encode_more()
            or has_changed
        )

    def _rank(self, showing: list[Place]) -> None:
        working = self._working
        team = len(Team(self._store).names)
        length = max(QUEUE_LENGTH, min(QUEUE_PER_PERSON * team, LONGEST_QUEUE))
        working.grow_until_open(length + len(showing))
        pending = working.indices_of(showing)
        learner = working.learner
        assert learner is not None
        ranked_by = learner.ranked_by

        def queue(indices: list[int], chosen_by: str) -> list[Candidate]:
            return working.candidates(indices, dict.fromkeys(indices, chosen_by))

        ranking = {
            "showing": queue(pending[: len(self.showing)], ranked_by),
            "drawn": queue(learner.draw(DRAWN_LENGTH, pending), AUDIT),
            "ranked": queue(learner.rank(length, pending), ranked_by),
            "ranked_by": ranked_by,
            "label_changes": working.label_changes,
        }
        self._report({"ranking": ranking})
        self._ranked_for = showing, len(learner)

    def _reply(self, call: int, name: str, **arguments: Any) -> None:
        jobs: dict[str, Callable[..., Any]] = {"search": self._search, "predict": self._predict}
        try:
            self._report({"reply": call, "result": jobs[name](**arguments)})
        except DreamlabelError as error:
            self._report({"reply": call, "refusal": str(error)})

    def _search(self, query: str, count: int) -> Any:
        return search.by_meaning(self._working, query, count)

    def _predict(self, texts: list[str]) -> Any:
        if (learner := self._working.learner) is None or learner.no_model:
            return None
        guesses = [(guess.value, guess.confidence) for _, guess in stream(learner.model(), map(Item, texts))]
        return {"guesses": guesses, "label_changes": self._working.label_changes}

    def _is_at_leisure(self) -> bool:
        """Whether the annotators have paused, perhaps to look at the figures."""
        last = self._store.database.value("SELECT time FROM history ORDER BY seq DESC LIMIT 1")
        return last is None or abs(time.time() - last) > PAUSE_SECONDS

    def _assess_on(self, lag: int) -> bool:
        """Go on with an assessment, or begin one if the last is at least `lag` actions behind."""
        kept = KeptAssessment(self._store)
        if self._assessing is None and (self._store.history.last_seq - kept.seq < lag or kept.is_current):
            return False
        self._report({"state": "assessing"})
        self._assessing = self._assessing or self._working.assess()
        began = time.monotonic()
        try:
            next(self._assessing)
        except StopIteration:
            self._assessing = None
        if (taken := time.monotonic() - began) > SLOW_SECONDS:
            self._rests_until = time.monotonic() + REST * taken
        return True

    def _encode_more(self) -> bool:
        working = self._working
        if working.is_exhausted or working.size >= working.sizes.most:
            return False
        self._report({"state": "encoding"})
        return working.grow(working.size + working.sizes.first // SLICES)

    def _dream_on(self) -> bool:
        learner = self._working.learner
        assert learner is not None
        if self._dream is None and not learner.is_dream_due():
            return False
        self._report({"state": "dreaming"})
        self._dream = self._dream or learner.dream()
        try:
            next(self._dream)
        except StopIteration:
            self._dream = self._ranked_for = None
            self._working.keep_dreams()
        return True


def main(folder: Path) -> None:
    # Keep the reports apart from whatever a library prints.
    reports = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    if hasattr(os, "nice"):
        os.nice(10)

    def report(message: dict[str, Any]) -> None:
        reports.write(json.dumps(message) + "\n")

    try:
        _serve(Trainer(Store.open(folder), report), report)
    except BrokenPipeError:
        os._exit(0)
    except Exception as error:
        with suppress(BrokenPipeError):
            report({"error": str(error) if isinstance(error, DreamlabelError) else repr(error)})
        if isinstance(error, DreamlabelError):
            print(
                f"The trainer has stopped, but answers are still saved: {error}", file=sys.stderr, flush=True
            )
        else:
            sys.excepthook(type(error), error, error.__traceback__)
        os._exit(1)  # a plain exit would wait for the thread that is reading our input


def _serve(trainer: Trainer, report: Callable[[dict[str, Any]], None]) -> None:
    woken = threading.Event()

    def listen() -> None:
        for line in sys.stdin:
            if "call" in (message := json.loads(line)):
                trainer.calls.append(message)
            else:
                trainer.showing = [tuple(place) for place in message["showing"]]
            woken.set()
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        woken.clear()
        try:
            if not trainer.step():
                report({"state": "idle"})
                woken.wait(POLL_SECONDS)
        except StorageError:  # a full disk or a long import will pass, and the page tells of it
            report({"state": "waiting"})
            woken.wait(RETRY_SECONDS)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
