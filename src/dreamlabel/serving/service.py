"""A project that is being served: one store, one trainer, its jobs, and a session for each annotator."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from typing import Self

from filelock import FileLock, Timeout

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Prediction
from dreamlabel.project import search
from dreamlabel.project.listings import ListedPassage
from dreamlabel.project.project import Project
from dreamlabel.project.team import Team
from dreamlabel.serving.jobs import Jobs
from dreamlabel.serving.messages import Predict, Search
from dreamlabel.serving.session import Session
from dreamlabel.serving.showing import Showing
from dreamlabel.serving.trainer_client import TrainerClient
from dreamlabel.store.folder import LOCK_FILE, is_read_only
from dreamlabel.store.items import Place
from dreamlabel.store.origins import OWNER
from dreamlabel.store.store import Store

BACKUP_SECONDS = 60  # between looks at whether a backup is due
PATIENCE = 1  # seconds to wait for another writer. Every session waits meanwhile, and the page tries again


class Service:
    """Any thread may call it."""

    def __init__(self, project: Project) -> None:
        self.folder = project.folder.resolve()
        self.store, self.trainer = Store.open(self.folder, PATIENCE), TrainerClient(self.folder)
        self.jobs = Jobs(self.folder)
        self._sessions: dict[str, Session] = {}
        self._showing = Showing(self.folder, self.store.settings.nonce)
        self._lock, self._is_closing = threading.Lock(), threading.Event()
        self._backups = threading.Thread(target=self._keep_backups, daemon=True)
        self._backups.start()

    def close(self) -> None:
        self._is_closing.set()
        self.jobs.close()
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
            self._showing.keep_only(Team(self.store).names)
            self._showing.hear_from(annotator)
            if (session := self._sessions.get(annotator)) is None:
                session = self._sessions[annotator] = Session(
                    self.store, self.trainer, annotator, self._showing
                )
            yield session

    def connection(self) -> Store:
        """A connection of its own, for long work that must not hold up the sessions."""
        return Store.open(self.folder)

    def held(self, annotator: str) -> set[Place]:
        """What this person's colleagues have on screen, or set aside."""
        with self._lock:
            return {*self._showing.places(but=annotator), *self.store.history.handouts.reserved()}

    def search(self, annotator: str, query: str, by_meaning: bool, count: int) -> list[ListedPassage]:
        query, held = search.check_query(query), self.held(annotator)
        with self.connection() as store:
            places: Iterator[tuple[int, int]]
            if by_meaning:
                places = self.trainer.call(Search(query, count + len(held)))
            else:
                places = search.by_word(store, query)
            free = (place for place in places if place not in held)
            return list(islice(search.open_entries(store, free, query), count))

    def predict(self, text: str) -> Prediction:
        """What the model of the answers so far says."""
        if not text.strip():
            raise DreamlabelError("there is no text to try.")
        with self.connection() as store:
            if reason := store.no_model():
                raise DreamlabelError(f"there is no model yet: {reason}.")
        if said := self.predictions([text]).get(text):
            return said
        raise DreamlabelError("the model is still learning from the answers. Try again in a moment.")

    def predictions(self, texts: list[str]) -> dict[str, Prediction]:
        """In today's labels. Blank texts are left out, and all while there is no model."""
        texts, found = [text for text in texts if text.strip()], {}
        with self.connection() as store:
            if texts and not store.no_model() and (reply := self.trainer.call(Predict(texts))):
                for text, said in zip(texts, reply[0], strict=True):
                    if (value := store.label_changes.since(said.value, reply[1])) is not None:
                        found[text] = replace(said, value=value)
        return found

    def _keep_backups(self) -> None:
        while not self._is_closing.wait(BACKUP_SECONDS):
            with suppress(DreamlabelError), self.connection() as store:
                store.back_up_if_due()


@contextmanager
def served(project: Project) -> Iterator[Service]:
    """Two servers would hand two people the same question, so it takes a lock that ends with the process."""
    if is_read_only(folder := project.folder):
        raise DreamlabelError(
            f"{folder} is read-only, so it cannot be labelled. `dreamlabel backup` makes a copy."
        )
    try:
        held = FileLock(folder / LOCK_FILE, thread_local=False).acquire(blocking=False)
    except Timeout:
        raise DreamlabelError(
            f"{folder} is being served already. Use the address that its server printed, or stop that one "
            "first. For several people, see `dreamlabel team`."
        ) from None
    with held, Service(project) as service:
        yield service
