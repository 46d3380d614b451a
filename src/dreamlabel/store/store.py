"""An open project file, with its parts."""

import time
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from dreamlabel.core.errors import DreamlabelError, StorageError
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.tasks import get_task
from dreamlabel.store import backup
from dreamlabel.store.database import PATIENCE, Database
from dreamlabel.store.faults import damaged
from dreamlabel.store.folder import FILE_NAME, copy_files, is_project, is_read_only
from dreamlabel.store.guesses import Guesses
from dreamlabel.store.history import History
from dreamlabel.store.imports import Imports
from dreamlabel.store.items import Items
from dreamlabel.store.label_changes import LabelChanges
from dreamlabel.store.notes import Notes
from dreamlabel.store.recorder import Recorder
from dreamlabel.store.reports import Reports
from dreamlabel.store.settings import Settings
from dreamlabel.store.subsets import Subsets


class Store:
    def __init__(self, database: Database, folder: Path, held: ExitStack | None = None) -> None:
        """`held` is closed with it, and has the private copy through which a read-only project is read."""
        self.database, self.folder, self._held = database, folder.absolute(), held
        self.settings = Settings(database)
        self.task = get_task(self.settings.task)
        self.items, self.imports = Items(database, self.settings.seed), Imports(database)
        self.label_changes, self.notes = LabelChanges(database, self.task), Notes(database)
        self.reports, self.subsets = Reports(database), Subsets(database, self.items, self.label_changes)
        self.history = History(database, self.items, self.label_changes, self.task)
        self.guesses = Guesses(database, self.history, self.label_changes, self.task)
        self.recorder = Recorder(database, self.history, self.items, self.label_changes, self.task)

    def close(self) -> None:
        self.database.close()
        if self._held:
            self._held.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def transaction(self) -> AbstractContextManager[None]:
        """For a decision, which must be kept."""
        self.refuse_if_read_only()
        return self.database.transaction()

    def caching(self) -> AbstractContextManager[None]:
        """A transaction for what can be worked out again. A read-only project forgets it."""
        return self.database.transaction()

    def refuse_if_read_only(self) -> None:
        if self._held:
            raise StorageError(
                f"{self.folder} is read-only, so it cannot be changed. Check the permissions of the folder "
                f"and its {FILE_NAME}, or work on a copy from `dreamlabel backup`."
            )

    def stamp(self) -> str:
        """It differs after each decision, after new items, and after a change of settings."""
        return f"{self.history.last_seq}.{self.items.last_row}.{self.settings.digest()}"

    def back_up_if_due(self) -> None:
        if not self._held:
            backup.roll(self.folder, self.stamp(), self.imports.first_time() or time.time() - backup.APART)

    def label_set(self) -> LabelSet:
        """The labels. If none were declared at the start, answers may bring new ones."""
        labels = LabelSet(self.settings.described_labels(), is_open=not self.settings.labels_declared)
        for old, new in self.label_changes.former_names():
            labels.remember(old, new)
        return labels

    def label_uses(self) -> dict[str, int]:
        """Of every label, in order."""
        uses = self.history.counts.label_uses()
        return {label: uses.get(label, 0) for label in self.settings.labels}

    def no_model(self) -> str | None:
        """Why there is no useful model yet. A label that the earlier model knows counts as used."""
        taught = set(self.history.counts.label_uses())
        if earlier := self.settings.model:
            known = LabelSet(self.label_changes.renamed(earlier["labels"]))
            taught.update(filter(known.find, self.settings.labels))
        return self.task.lacking(taught)

    @classmethod
    def create(cls, file: Path, shown_as: Path, settings: dict[str, Any]) -> Self:
        database = Database(file, create=True, name=shown_as)
        with database.transaction():
            for name, value in settings.items():
                setattr(Settings(database), name, value)
        return cls(database, shown_as)

    @classmethod
    def open(cls, folder: Path, patience: float = PATIENCE) -> Self:
        """An earlier format is brought up to date."""
        if not is_project(folder):
            raise DreamlabelError(f"{folder} is not a dreamlabel project. Make one with `dreamlabel init`.")
        file = name = (folder / FILE_NAME).absolute()
        with ExitStack() as stack:
            if is_copied := is_read_only(folder):  # SQLite needs to write beside a file, even to read its log
                file = copy_files(file, Path(stack.enter_context(TemporaryDirectory())))
            stack.callback((database := Database(file, patience=patience, name=name)).close)
            database.bring_up_to_date(None if is_copied else partial(backup.keep_format, folder))
            try:
                get_task(Settings(database).task)
            except (DreamlabelError, TypeError) as error:
                raise damaged(name, "its settings cannot be read") from error
            if Settings(database).miscounted:
                with database.transaction():
                    cls(database, folder).recorder.recount()
                    Settings(database).miscounted = None
            held = stack.pop_all()
        return cls(database, folder, held if is_copied else None)
