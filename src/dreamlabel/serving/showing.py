"""The question on each person's screen. A file keeps it, so that a restart gives nobody a colleague's."""

import json
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from dreamlabel.project.questions import Candidate
from dreamlabel.store.folder import SCREENS_FILE
from dreamlabel.store.items import Place
from dreamlabel.store.origins import READ

HOLD_SECONDS = 300  # after so long without a sign from someone's page, their question may go to a colleague


class Showing:
    def __init__(self, folder: Path, nonce: str) -> None:
        self._file, self._nonce = folder / SCREENS_FILE, nonce
        self._questions: dict[str, Candidate] = {}
        # Without the file two people may answer one question, and both answers are kept.
        with suppress(OSError, ValueError, TypeError, KeyError):
            for name, (place, ranges, how, why, checks) in json.loads(self._file.read_bytes())[nonce].items():
                self._questions[name] = Candidate(
                    tuple(place), list(map(tuple, ranges)), how, why, checks=checks
                )
        self._signs = dict.fromkeys(self._questions, time.monotonic())

    def of(self, annotator: str) -> Candidate | None:
        return self._questions.get(annotator)

    def places(self, but: str | None = None) -> list[Place]:
        return [each.place for name, each in self._questions.items() if name != but]

    def being_read(self) -> list[Place]:
        return [each.place for each in self._questions.values() if each.chosen_by == READ]

    def keep_only(self, annotators: Collection[str]) -> None:
        """The question of someone who has left the team comes free."""
        for name in self._questions.keys() - set(annotators):
            self.show(name, None)

    def hear_from(self, annotator: str) -> None:
        self._signs[annotator] = now = time.monotonic()
        for name, sign in self._signs.items():
            if name != annotator and now - sign > HOLD_SECONDS:
                self._questions.pop(name, None)

    def show(self, annotator: str, question: Candidate | None) -> None:
        if self._questions.pop(annotator, None) is None and question is None:
            return
        self._questions |= {annotator: question} if question else {}
        kept = {
            name: [each.place, each.ranges, each.chosen_by, each.why, each.checks]
            for name, each in self._questions.items()
        }
        with suppress(OSError):
            self._file.touch(0o600)
            self._file.write_text(json.dumps({self._nonce: kept}))
