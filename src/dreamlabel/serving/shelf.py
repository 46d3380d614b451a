"""A folder of projects. Each is served from when someone comes to it until it has been left for a while."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from dreamlabel.core.errors import DreamlabelError, shorten, unknown
from dreamlabel.project.project import Project
from dreamlabel.project.team import Links, Team, holder_among
from dreamlabel.serving.jobs import Jobs
from dreamlabel.serving.service import Service, served
from dreamlabel.store.folder import FILE_NAME, is_project, is_read_only
from dreamlabel.store.glance import is_current_format
from dreamlabel.store.origins import OWNER

IDLE_SECONDS = 600  # after which a project's trainer gives its memory back
LOOK_SECONDS = 30
LONGEST_NAME = 60
_NOT_IN_NAMES = '/\\:*?"<>|'  # on some system


@dataclass(frozen=True)
class Listed:
    name: str
    time: float  # of its last change
    task: str | None = None
    items: int | None = None
    answered: int | None = None
    note: str | None = None  # why there are no figures


class _Seat:
    """One project's service, while it has one."""

    def __init__(self) -> None:
        self._turn, self._held = threading.Lock(), ExitStack()
        self._service: Service | None = None
        self._file = self._visitors = 0
        self._left_at = 0.0

    @contextmanager
    def visit(self, folder: Path) -> Iterator[Service]:
        with self._turn:
            file = (folder / FILE_NAME).stat().st_ino
            if self._service is None or file != self._file:  # another project may have taken the name
                self._close()
                with Project.open(folder) as project:
                    self._service, self._file = self._held.enter_context(served(project)), file
            service = self._service
            self._visitors += 1
        try:
            yield service
        finally:
            with self._turn:
                self._visitors, self._left_at = self._visitors - 1, time.monotonic()

    def close_if_idle(self) -> None:
        with self._turn:
            if self._service is None or self._visitors or self._service.jobs.running():
                self._left_at = time.monotonic()
            elif time.monotonic() - self._left_at >= IDLE_SECONDS:
                self._close()

    def close(self) -> None:
        with self._turn:
            self._close()

    def _close(self) -> None:
        if self._service is not None:
            with suppress(DreamlabelError):
                self._service.store.back_up_if_due()
        self._service = None
        self._held.close()


class Shelf:
    """Any thread may call it. `encoder` is that of new projects."""

    def __init__(self, folder: Path, encoder: str | None = None) -> None:
        self.folder, self.encoder, self.jobs = folder.resolve(), encoder, Jobs(folder)
        self._seats: defaultdict[str, _Seat] = defaultdict(_Seat)
        self._homes: dict[str, str] = {}  # of the secrets that have been used
        self._turn, self._is_closing = threading.Lock(), threading.Event()
        self._tidier = threading.Thread(target=self._close_idle, daemon=True)
        self._tidier.start()

    def close(self) -> None:
        self._is_closing.set()
        self._tidier.join()
        self.jobs.close()
        for seat in list(self._seats.values()):
            seat.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def names(self) -> list[str]:
        found = []
        for path in sorted(self.folder.iterdir()):
            with suppress(OSError):  # someone else's folder
                found += [path.name] if is_project(path) else []
        return found

    def projects(self) -> list[Listed]:
        """The latest first. None is converted by being listed."""
        return sorted((_listed(self.folder / name) for name in self.names()), key=lambda each: -each.time)

    def new_place(self, name: str) -> Path:
        """The folder for a new project."""
        is_plain = name.isprintable() and name == name.strip(" .") and not set(name) & set(_NOT_IN_NAMES)
        if not (is_plain and 0 < len(name) <= LONGEST_NAME):
            raise DreamlabelError(
                f"{shorten(name)} cannot name a folder. Use 1 to {LONGEST_NAME} characters, with none of "
                f"{' '.join(_NOT_IN_NAMES)} and no dot at either end."
            )
        if name.casefold() in (path.name.casefold() for path in self.folder.iterdir()):
            raise DreamlabelError(f"the name {name!r} is taken in this folder. Choose another.")
        return self.folder / name

    @contextmanager
    def visit(self, name: str) -> Iterator[Service]:
        with self._turn:
            seat = self._seats[name]
        with seat.visit(self.folder / name) as service:
            yield service

    def open(self, name: str) -> str:
        """Returns the secret of its owner's link."""
        if name not in (names := self.names()):
            raise unknown("project", name, names)
        with self.visit(name) as service:
            self._part_from_copies(name)
            self._homes[secret := Team(service.store).secrets()[OWNER]] = name
        return secret

    def home_of(self, secret: str) -> str | None:
        """The project that a link leads to. One that a plain copy of the folder has too leads to neither."""
        if (name := self._homes.get(secret)) is not None and self._knows(name, secret):
            return name
        if len(found := [name for name in self.names() if self._knows(name, secret)]) != 1:
            return None
        self._homes[secret] = found[0]
        return found[0]

    def _knows(self, name: str, secret: str) -> bool:
        return holder_among(self._links_of(name), secret) is not None

    def _links_of(self, name: str) -> dict[str, str]:
        with suppress(DreamlabelError, OSError):  # opening it says what is wrong
            if is_project(folder := self.folder / name) and not is_read_only(folder):
                return Links(folder).read()
        return {}

    def _part_from_copies(self, name: str) -> None:
        """Shared secrets stay only where they are in use, or a revoked link would lead on to the copy."""
        links = {other: self._links_of(other) for other in self.names()}
        elsewhere = {secret for other in links.keys() - {name} for secret in links[other].values()}
        shared = elsewhere.intersection(links[name].values())
        for other in links.keys() - {self._homes.get(secret) for secret in shared}:
            if (kept := {who: own for who, own in links[other].items() if own not in shared}) != links[other]:
                Links(self.folder / other).write(kept)

    def _close_idle(self) -> None:
        while not self._is_closing.wait(LOOK_SECONDS):
            for seat in list(self._seats.values()):
                seat.close_if_idle()


def _listed(folder: Path) -> Listed:
    times = [0.0]
    for name in FILE_NAME, f"{FILE_NAME}-wal":
        with suppress(OSError):  # the log comes and goes
            times += [found.st_mtime] if (found := (folder / name).stat()).st_size else []
    listed = Listed(folder.name, max(times))
    try:
        if is_read_only(folder):
            return replace(listed, note="It is read-only.")
        if not is_current_format(folder):
            return replace(
                listed, note="From an earlier dreamlabel. Opening it converts it, and keeps a copy."
            )
        with Project.open(folder) as project:
            summary = project.summary()
    except DreamlabelError as error:
        return replace(listed, note=str(error))
    return replace(listed, task=summary.task, items=summary.items, answered=summary.answered)
