"""The folder that holds a project."""

import os
from pathlib import Path

from dreamlabel.core.errors import DreamlabelError

FILE_NAME = "project.sqlite"


def is_project(folder: Path) -> bool:
    return (folder / FILE_NAME).is_file()


def refuse_as_output(file: Path) -> None:
    if Path(os.path.realpath(file)).name.lower() in (FILE_NAME, f"{FILE_NAME}-wal", f"{FILE_NAME}-shm"):
        raise DreamlabelError(f"{file} is where a project keeps its answers. Name another file to write.")


def refuse_to_replace(folder: Path, advice: str) -> None:
    if (folder / FILE_NAME).exists():
        raise DreamlabelError(f"{folder} is a project already. {advice}")
    if (log := folder / f"{FILE_NAME}-wal").exists():  # SQLite would play it into the new file
        raise DreamlabelError(f"{log} is part of an earlier project. Name a new folder.")
