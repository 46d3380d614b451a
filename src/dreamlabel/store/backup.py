"""Checked copies of a project, made while others may be writing to it: when asked, and unasked."""

import shutil
import time
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.files import is_vacant
from dreamlabel.core.progress import Progress, silent
from dreamlabel.store.database import Database
from dreamlabel.store.faults import damaged
from dreamlabel.store.folder import BACKUPS, FILE_NAME, is_project, make_private, new_file, refuse_to_replace

KEPT = 3
MOST_BYTES = 2**30  # of them all. The newest stays, whatever its size
APART = 3600  # seconds between those before the newest
# A larger project waits so long between copies that they take about a hundredth of the time.
_SMALL, _BYTES_A_SECOND = 2_000_000, 500_000


def back_up(file: Path, folder: Path, progress: Progress) -> None:
    """The database is the whole project. The links' secrets lie beside it, and stay behind."""
    check_destination(folder)
    with new_file(folder) as draft:
        with closing(Database(file)) as source:  # a connection of its own, so that no thread waits for it
            source.copy_to(draft, folder, partial(progress, "Copying"))
        progress("Checking", 0, None)
        with closing(Database(draft, name=file)) as copy:
            if not copy.is_sound():
                raise damaged(file, "its copy failed the check, and was not kept")
        check_destination(folder)  # another command may have taken it meanwhile


def check_destination(folder: Path) -> None:
    refuse_to_replace(folder, "A copy never replaces one: name a new folder.")
    if not is_vacant(folder):
        raise DreamlabelError(f"{folder} is there already. A copy goes to a new or empty folder.")


def keep_format(folder: Path, version: int) -> None:
    """Before a migration: the copy that the earlier release still opens."""
    (folder / BACKUPS).mkdir(0o700, exist_ok=True)
    kept = folder / BACKUPS / f"format-{version}"
    with new_file(kept) as draft, closing(Database(folder / FILE_NAME)) as source:
        source.copy_to(draft, kept, lambda done, total: None)
    make_private(folder)  # the first release let every account read it


def every_backup(folder: Path, pattern: str = "*") -> list[Path]:
    """The files of a project's own backups, newest first."""
    return sorted(folder.glob(f"{BACKUPS}/{pattern}/{FILE_NAME}"), key=_made, reverse=True)


def roll(folder: Path, stamp: str, began: float) -> None:
    """Make a backup if one is due, and let old ones go. `stamp` differs once the project has changed."""
    if folder.parent.name == BACKUPS and is_project(folder.parent.parent):
        return
    with suppress(DreamlabelError, OSError):  # the work is saved, and must not seem to have failed
        size, earlier = (folder / FILE_NAME).stat().st_size, every_backup(folder, "auto-*")
        age = time.time() - (_made(earlier[0]) if earlier else began)
        is_known = earlier and earlier[0].parent.name.endswith(f"-{stamp}")
        if (
            is_known
            or abs(age) < (size - _SMALL) / _BYTES_A_SECOND
            or shutil.disk_usage(folder).free < 3 * size
        ):
            return
        (folder / BACKUPS).mkdir(0o700, exist_ok=True)
        back_up(
            folder / FILE_NAME, folder / BACKUPS / f"auto-{time.strftime('%Y%m%d-%H%M%S')}-{stamp}", silent
        )
        is_close = earlier[1:] and _made(earlier[0]) - _made(earlier[1]) < APART
        for number, file in enumerate(earlier[1:] if is_close else earlier, 2):
            if number > KEPT or (size := size + file.stat().st_size) > MOST_BYTES:
                shutil.rmtree(file.parent)
        if is_close:
            shutil.rmtree(earlier[0].parent)


def _made(file: Path) -> float:
    return file.stat().st_mtime
