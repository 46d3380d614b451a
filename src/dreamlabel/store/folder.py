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
LINKS_FILE = "links.json"  # apart from the answers, so that a shared copy of those lets nobody in
SCREENS_FILE = "screens.json"
LOCK_FILE = "server.lock"
UNTAKEN = "untaken"  # annotations that another tool sent, and that did not fit
_DATABASE = (FILE_NAME, f"{FILE_NAME}-wal", f"{FILE_NAME}-shm")
_OWN = (*_DATABASE, BACKUPS, LINKS_FILE, SCREENS_FILE, LOCK_FILE, UNTAKEN)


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
    """A draft of a project's file, which only its owner can read."""
    with staged(folder / FILE_NAME, is_private=True) as draft:
        draft.touch(0o600)  # SQLite gives its log the same mode
        yield draft
    make_private(folder)


def make_private(folder: Path) -> None:
    """A folder that also holds other things, as a home folder does, keeps its mode."""
    with suppress(OSError):
        if all(path.name in _OWN for path in folder.iterdir()):
            folder.chmod(0o700)
    for name in _DATABASE:
        with suppress(OSError):
            (folder / name).chmod(0o600)


def refuse_as_output(file: Path) -> None:
    target = Path(os.path.realpath(file))
    if target.name.lower() in _DATABASE:
        raise DreamlabelError(f"{file} is where a project keeps its answers. Name another file to write.")
    if target.name.lower() in _OWN and is_project(target.parent):
        raise DreamlabelError(f"{file} is a project's own file. Name another file to write.")


def refuse_to_replace(folder: Path, advice: str) -> None:
    if (folder / FILE_NAME).exists():
        raise DreamlabelError(f"{folder} is a project already. {advice}")
    if (log := folder / f"{FILE_NAME}-wal").exists():  # SQLite would play it into the new file
        raise DreamlabelError(f"{log} is part of an earlier project. Name a new folder.")
