"""A project that is being served: one store and one trainer, and a session for each annotator."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Self

from dreamlabel.project import search
from dreamlabel.project.listings import ListedPassage
from dreamlabel.project.project import Project
from dreamlabel.project.questions import Candidate
from dreamlabel.serving.messages import Search
from dreamlabel.serving.session import Session
from dreamlabel.serving.trainer_client import TrainerClient
from dreamlabel.store.origins import OWNER
from dreamlabel.store.store import Store

HOLD_SECONDS = 300  # after so long without a sign from someone's page, their question may go to a colleague
PATIENCE = 1  # seconds to wait for another writer. Every session waits meanwhile, and the page tries again


class Service:
    """Any thread may call it."""

    def __init__(self, project: Project) -> None:
        self.folder = project.folder.resolve()
        self.store, self.trainer = Store.open(self.folder, PATIENCE), TrainerClient(self.folder)
        self._sessions: dict[str, Session] = {}
        self._showing: dict[str, Candidate] = {}
        self._lock = threading.Lock()

    def close(self) -> None:
        self.trainer.close()
        with self._lock:
            self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @contextmanager
    def session(self, annotator: str = OWNER) -> Iterator[Session]:
        """One person at a time, so that no two are handed the same question."""
        with self._lock:
            for name, other in self._sessions.items():
                if name != annotator and time.monotonic() - other.seen > HOLD_SECONDS:
                    self._showing.pop(name, None)
            if (session := self._sessions.get(annotator)) is None:
                session = self._sessions[annotator] = Session(
                    self.store, self.trainer, annotator, self._showing
                )
            session.seen = time.monotonic()
            yield session

    def connection(self) -> Store:
        """A connection of its own, for long work that must not hold up the sessions."""
        return Store.open(self.folder)

    def search(self, annotator: str, query: str, by_meaning: bool, count: int) -> list[ListedPassage]:
        query = search.check_query(query)
        with self._lock:
            held = {each.place for name, each in self._showing.items() if name != annotator}
            held.update(self.store.history.handouts.reserved())
        with self.connection() as store:
            places: Iterator[tuple[int, int]]
            if by_meaning:
                places = self.trainer.call(Search(query, count + len(held)))
            else:
                places = search.by_word(store, query)
            free = (place for place in places if place not in held)
            return list(islice(search.open_entries(store, free, query), count))
