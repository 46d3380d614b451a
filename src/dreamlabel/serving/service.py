"""A project that is being served: one store and one trainer, and a session for each annotator."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Self

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.project import search
from dreamlabel.project.listings import ListedPassage
from dreamlabel.project.project import Project
from dreamlabel.serving.messages import Search
from dreamlabel.serving.session import Session
from dreamlabel.serving.showing import Showing
from dreamlabel.serving.trainer_client import TrainerClient
from dreamlabel.store.origins import OWNER
from dreamlabel.store.store import Store

BACKUP_SECONDS = 60  # between looks at whether a backup is due
PATIENCE = 1  # seconds to wait for another writer. Every session waits meanwhile, and the page tries again


class Service:
    """Any thread may call it."""

    def __init__(self, project: Project) -> None:
        self.folder = project.folder.resolve()
        self.store, self.trainer = Store.open(self.folder, PATIENCE), TrainerClient(self.folder)
        self._sessions: dict[str, Session] = {}
        self._showing = Showing(self.folder, self.store.settings.nonce)
        self._lock, self._is_closing = threading.Lock(), threading.Event()
        self._backups = threading.Thread(target=self._keep_backups, daemon=True)
        self._backups.start()

    def close(self) -> None:
        self._is_closing.set()
        self.trainer.close()
        self._backups.join()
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
            self._showing.hear_from(annotator)
            if (session := self._sessions.get(annotator)) is None:
                session = self._sessions[annotator] = Session(
                    self.store, self.trainer, annotator, self._showing
                )
            yield session

    def connection(self) -> Store:
        """A connection of its own, for long work that must not hold up the sessions."""
        return Store.open(self.folder)

    def search(self, annotator: str, query: str, by_meaning: bool, count: int) -> list[ListedPassage]:
        query = search.check_query(query)
        with self._lock:
            held = set(self._showing.places(but=annotator))
            held.update(self.store.history.handouts.reserved())
        with self.connection() as store:
            places: Iterator[tuple[int, int]]
            if by_meaning:
                places = self.trainer.call(Search(query, count + len(held)))
            else:
                places = search.by_word(store, query)
            free = (place for place in places if place not in held)
            return list(islice(search.open_entries(store, free, query), count))

    def _keep_backups(self) -> None:
        while not self._is_closing.wait(BACKUP_SECONDS):
            with suppress(DreamlabelError), self.connection() as store:
                store.back_up_if_due()
