"""A project that is being served: one store and one trainer, and a desk for each annotator."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Self

from dreamlabel.project import search
from dreamlabel.project.desk import Desk
from dreamlabel.project.entries import Entry
from dreamlabel.project.marks import OWNER
from dreamlabel.project.project import Project
from dreamlabel.project.store import Store
from dreamlabel.project.trainer_link import TrainerLink

HOLD_SECONDS = 300  # after so long without a sign from someone's page, their question may go to a colleague
PATIENCE = 1  # seconds to wait for another writer. Every desk waits meanwhile, and the page tries again


class Office:
    """Any thread may call it. `held` is for a desk that is in use."""

    def __init__(self, project: Project) -> None:
        self.folder = project.folder.resolve()
        self.store, self.trainer = Store.open(self.folder, PATIENCE), TrainerLink(self.folder)
        self._desks: dict[str, Desk] = {}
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
    def desk(self, annotator: str = OWNER) -> Iterator[Desk]:
        """One person at a time, so that no two are handed the same question."""
        with self._lock:
            for name, other in self._desks.items():
                if name != annotator and time.monotonic() - other.seen > HOLD_SECONDS:
                    other.showing = None
            if (desk := self._desks.get(annotator)) is None:
                desk = self._desks[annotator] = Desk(self, annotator)
            desk.seen = time.monotonic()
            yield desk

    def held(self, but: str | None = None) -> list[tuple[int, int]]:
        """The passages that are on someone's screen."""
        return [desk.showing.place for name, desk in self._desks.items() if desk.showing and name != but]

    def connection(self) -> Store:
        """A connection of its own, for long work that must not hold up the desks."""
        return Store.open(self.folder)

    def search(self, annotator: str, query: str, by_meaning: bool, count: int) -> list[Entry]:
        query = search.check_query(query)
        with self._lock:
            held = {*self.held(but=annotator), *self.store.history.handouts.reserved()}
        with self.connection() as store:
            places: Iterator[tuple[int, int]]
            if by_meaning:
                places = map(tuple, self.trainer.call("search", query=query, count=count + len(held)))
            else:
                places = search.by_word(store, query)
            free = (place for place in places if place not in held)
            return list(islice(search.open_entries(store, free, query), count))
