"""A checked copy of a project, made while others may be writing to it."""

from contextlib import closing
from functools import partial
from pathlib import Path

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.files import is_vacant, staged
from dreamlabel.core.progress import Progress
from dreamlabel.store.database import Database
from dreamlabel.store.faults import damaged
from dreamlabel.store.folder import FILE_NAME, refuse_to_replace


def back_up(file: Path, folder: Path, progress: Progress) -> None:
    """The database is the whole project. The links' secrets lie beside it, and stay behind."""
    _check_destination(folder)
    with staged(folder / FILE_NAME) as draft:
        with closing(Database(file)) as source:  # a connection of its own, so that no thread waits for it
            source.copy_to(draft, folder, partial(progress, "Copying"))
        progress("Checking", 0, None)
        with closing(Database(draft, name=file)) as copy:
            if not copy.is_sound():
                raise damaged(file, "its copy failed the check, and was not kept")
        _check_destination(folder)  # another command may have taken it meanwhile


def _check_destination(folder: Path) -> None:
    refuse_to_replace(folder, "A backup never replaces one: name a new folder.")
    if not is_vacant(folder):
        raise DreamlabelError(f"{folder} is there already. A backup goes to a new or empty folder.")
