"""The folder that holds a project."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.files import staged

FILE_NAME = "project.sqlite"
BACKUPS = "backups"


def is_project(folder: Path) -> bool:
    return (folder / FILE_NAME).is_file()


def is_read_only(folder: Path) -> bool:
    return not all(os.access(path, os.W_OK) for path in (folder, folder / FILE_NAME))


def copy_files(file: Path, folder: Path) -> Path:
    """A plain copy, with the log that may hold the latest answers. Nobody may be writing to it."""
    with suppress(FileNotFoundError):
        shutil.copyfile(f"{file}-wal", folder / f"{FILE_NAME}-wal")
    return Path(shutil.copyfile(file, folder / FILE_NAME))


@contextmanager
def new_file(folder: Path) -> Iterator[Path]:
    """A draft of a project's file, which only its owner can read. So is its folder, if that is new."""
    with staged(folder / FILE_NAME, is_private=True) as draft:
        draft.touch(0o600)  # SQLite gives its log the same mode
        yield draft


def refuse_as_output(file: Path) -> None:
    if Path(os.path.realpath(file)).name.lower() in (FILE_NAME, f"{FILE_NAME}-wal", f"{FILE_NAME}-shm"):
        raise DreamlabelError(f"{file} is where a project keeps its answers. Name another file to write.")


def refuse_to_replace(folder: Path, advice: str) -> None:
    if (folder / FILE_NAME).exists():
        raise DreamlabelError(f"{folder} is a project already. {advice}")
    if (log := folder / f"{FILE_NAME}-wal").exists():  # SQLite would play it into the new file
        raise DreamlabelError(f"{log} is part of an earlier project. Name a new folder.")
