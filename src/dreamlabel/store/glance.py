"""A look at a project that leaves it as it is."""

from contextlib import closing
from pathlib import Path

from dreamlabel.store.database import Database
from dreamlabel.store.folder import FILE_NAME
from dreamlabel.store.schema import FORMAT_VERSION


def is_current_format(folder: Path) -> bool:
    """Opening an earlier one would convert it."""
    with closing(Database(folder / FILE_NAME)) as database:
        return database.version == FORMAT_VERSION
