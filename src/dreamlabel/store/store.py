"""An open project file, with its parts."""

from pathlib import Path
from typing import Any, Self

from dreamlabel.core.errors import DreamlabelError, StorageError
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.tasks import get_task
from dreamlabel.store.database import PATIENCE, Database
from dreamlabel.store.faults import damaged
from dreamlabel.store.folder import FILE_NAME
from dreamlabel.store.history import History
from dreamlabel.store.items import Items
from dreamlabel.store.label_changes import LabelChanges
from dreamlabel.store.reports import Reports
from dreamlabel.store.settings import Settings


class Store:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.transaction, self.close = database.transaction, database.close
        self.settings = Settings(database)
        self.task = get_task(self.settings.task)
        self.items = Items(database, self.settings.seed)
        self.reports = Reports(database)
        self.label_changes = LabelChanges(database, self.task)
        self.history = History(database, self.items, self.label_changes, self.task)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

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
        return cls(database)

    @classmethod
    def open(cls, folder: Path, patience: float = PATIENCE) -> Self:
        if not (folder / FILE_NAME).is_file():
            raise DreamlabelError(f"{folder} is not a dreamlabel project. Make one with `dreamlabel init`.")
        database = Database(folder / FILE_NAME, patience=patience)
        try:
            return cls(database)
        except BaseException as error:
            database.close()
            if isinstance(error, ValueError | TypeError) and not isinstance(error, StorageError):
                raise damaged(database.path, "its settings cannot be read") from error
            raise
