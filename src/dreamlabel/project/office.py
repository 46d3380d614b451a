"""A project that is being served: one store and one trainer, and a desk for each annotator."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import Self

from dreamlabel.project import search
from dreamlabel.project.desk import Desk, Room
from dreamlabel.project.entries import Entry
from dreamlabel.project.marks import OWNER
from dreamlabel.project.project import Project
from dreamlabel.project.store import Store
from dreamlabel.project.trainer_link import TrainerLink

PATIENCE = 1  # seconds to wait for another writer. Every desk waits meanwhile, and the page tries again


class Office:
    """Any thread may call it."""

    def __init__(self, project: Project) -> None:
        self.folder = project.folder.resolve()
        store = Store.open(self.folder, PATIENCE)
        self.trainer = TrainerLink(self.folder)
        self._room, self._lock = Room(store, self.trainer), threading.Lock()

    def close(self) -> None:
        self.trainer.close()
        with self._lock:
            self._room.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @contextmanager
    def desk(self, annotator: str = OWNER) -> Iterator[Desk]:
        """One person at a time, so that no two are handed the same question."""
        with self._lock:
            yield self._room.desk(annotator)

    def connection(self) -> closing[Store]:
        """A connection of its own, for long work that must not hold up the desks."""
        return closing(Store.open(self.folder))

    def search(self, annotator: str, query: str, by_meaning: bool, count: int) -> list[Entry]:
        query = search.check_query(query)
        with self._lock:
            held = {*self._room.held(but=annotator), *self._room.store.history.handouts.reserved()}
        with self.connection() as store:
            places: Iterator[tuple[int, int]]
            if by_meaning:
                places = map(tuple, self.trainer.call("search", query=query, count=count + len(held)))
            else:
                places = search.by_word(store, query)
            free = (place for place in places if place not in held)
            return list(islice(search.open_entries(store, free, query), count))
