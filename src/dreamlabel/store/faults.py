"""What to tell a person when a project's file fails."""

import sqlite3
from pathlib import Path
from shlex import quote

from dreamlabel.core.errors import DreamlabelError, StorageError, shorten
from dreamlabel.store.folder import FILE_NAME

_NO_ROOM = "the disk is full or failing ({}). What was saved before is safe. Make room on it, and try again."
_NO_ACCESS = (
    "it cannot be opened for writing ({}). Check the folder's permissions, and that the disk has room."
)
_PASSING = {
    sqlite3.SQLITE_FULL: _NO_ROOM,
    sqlite3.SQLITE_IOERR: _NO_ROOM,
    sqlite3.SQLITE_BUSY: "another command is writing to it, such as a long import. Let that finish.",
    sqlite3.SQLITE_READONLY: _NO_ACCESS,
    sqlite3.SQLITE_CANTOPEN: _NO_ACCESS,
}


def damaged(file: Path, sign: str) -> StorageError:
    folder = file.parent if file.name == FILE_NAME else file
    return StorageError(
        f"{file} is damaged: {sign}. Keep the folder as it is. To get out what is readable, there and in "
        f"its backups: dreamlabel recover {quote(str(folder))} -o NEW"
    )


def storage_error(file: Path, error: Exception) -> DreamlabelError:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in _PASSING:
        return StorageError(f"{file}: {_PASSING[code].format(error)}")
    if isinstance(error, sqlite3.ProgrammingError | sqlite3.IntegrityError | sqlite3.DataError):
        return DreamlabelError(f"{file}: {error}.")  # it would fail again, wherever it was sent
    return damaged(file, f"SQLite says {shorten(str(error))}")
