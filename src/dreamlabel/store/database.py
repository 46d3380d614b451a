"""The SQLite file of a project: opening it, its transactions and its checks."""

import json
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from dreamlabel.core.errors import DreamlabelError, StorageError
from dreamlabel.store import migrations, schema
from dreamlabel.store.faults import damaged, storage_error

PATIENCE = 30  # seconds to wait for another writer
_NAP = 0.1  # seconds of that wait at a time, since SQLite's own waiting is deaf to Ctrl-C
_PAGE = 32  # rows
_CACHE = 64 * 1024  # KiB; it holds the indexes of a million items, which an import writes all over
_COPY_STEP = 1000  # pages of the file


class Database:
    """One connection. Threads take turns, a whole transaction at a time."""

    def __init__(
        self, path: Path, *, create: bool = False, patience: float = PATIENCE, name: Path | None = None
    ) -> None:
        """Messages call a draft or a copy by its `name`. Call `bring_up_to_date` before any query."""
        self._name, self._is_closed = name or path.absolute(), False
        self.path, self._turn, self._patience = path.absolute(), threading.RLock(), patience
        with self._explained():
            self._connection = sqlite3.connect(path, _NAP, isolation_level=None, check_same_thread=False)
        try:
            with self._explained():
                self._execute("PRAGMA synchronous = FULL")
                self._execute("PRAGMA fullfsync = ON")  # or macOS leaves a commit in the drive's cache
                self._execute(f"PRAGMA cache_size = -{_CACHE}")
                if create:
                    self._connection.executescript(schema.SCHEMA)
            if self.value("PRAGMA application_id") != schema.APPLICATION_ID:
                raise damaged(self._name, "it does not begin as a dreamlabel project does")
            if self.version > schema.FORMAT_VERSION:
                raise DreamlabelError(f"{self._name} was made by a newer dreamlabel. Upgrade to open it.")
            self._files = self._files_now()
        except BaseException:
            self.close()
            raise

    @property
    def version(self) -> int:
        return self.value("PRAGMA user_version")

    def bring_up_to_date(self, keep_copy: Callable[[int], None] | None = None) -> None:
        """Migrate an older format, whole or not at all. `keep_copy` runs first, while nobody can write."""
        if self.version in migrations.STEPS:
            with self.transaction():
                if (version := self.version) in migrations.STEPS:  # another command may have been first
                    if keep_copy:
                        keep_copy(version)
                    migrations.migrate(self.run, version)
        if not schema.columns().issubset(self.rows(schema.COLUMNS_QUERY)):
            raise damaged(self._name, "its tables differ from a project's")

    def close(self) -> None:
        with self._turn:
            if not self._is_closed:
                self._connection.rollback()  # an unfinished query would keep it, and its lock, past `close`
            self._connection.close()
            self._is_closed = True

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and on disk when the block ends. They do not nest."""
        with self._turn:
            if self._in_transaction():  # Ctrl-C at the very edge of a `with` leaves it open
                raise StorageError(
                    "another change to this project is unfinished. If that one is an `add`, what it reads "
                    "must not change the project. If it was interrupted, close the project and open it again."
                )
            try:
                self.run("BEGIN IMMEDIATE")
                yield
                if self._files_now() != self._files:  # SQLite would write on, to a file that has no name
                    raise StorageError(f"{self.path} was moved, replaced or deleted. Open the project again.")
                self.run("COMMIT")
            finally:
                if not self._is_closed:
                    self._connection.rollback()

    def run(self, sql: str, *values: Any) -> int:
        """Execute a statement. Returns the row id that an INSERT made."""
        with self._explained():
            return self._execute(sql, values).lastrowid or 0

    def rows(self, sql: str, *values: Any) -> Iterator[Sequence[Any]]:
        """Stream a query's rows, from one snapshot."""
        with self._explained():
            cursor = self._execute(sql, values)
        while True:
            with self._explained():
                page = cursor.fetchmany(_PAGE)
            yield from page
            if len(page) < _PAGE:
                return

    def row(self, sql: str, *values: Any) -> Sequence[Any] | None:
        with self._explained():
            return self._execute(sql, values).fetchone()

    def value(self, sql: str, *values: Any) -> Any:
        row = self.row(sql, *values)
        return None if row is None else row[0]

    def copy_to(self, file: Path, name: Path, progress: Callable[[int, int], None]) -> None:
        """Copy the file as it is at this moment. Other connections may go on writing."""
        with self._explained(name), closing(sqlite3.connect(file)) as copy:
            try:
                self.run("BEGIN")
                self.row("SELECT 1 FROM settings")  # fixes the snapshot, or each write would restart the copy
                self._connection.backup(
                    copy, pages=_COPY_STEP, progress=lambda _, left, pages: progress(pages - left, pages)
                )
            finally:
                self._connection.rollback()

    def is_sound(self) -> bool:
        """Read the whole file for damage. A text or a number that changed into another goes unseen."""
        queries = ["SELECT 1 FROM pragma_integrity_check(1) WHERE integrity_check != 'ok'"]
        queries += ["PRAGMA foreign_key_check"] + [
            f"SELECT 1 FROM {table} WHERE {column} IS NOT NULL AND NOT json_valid({column})"
            for table, columns in schema.JSON_COLUMNS.items()
            for column in columns
        ]
        # Only reading a text shows whether it is still UTF-8.
        texts = (
            text
            for table in schema.JSON_COLUMNS
            for row in self.rows(f"SELECT * FROM {table}")
            for text in row
        )
        return not any(map(self.row, queries)) and not any(isinstance(text, bytes) for text in texts)

    def parsed(self, stored: str | None) -> Any:
        """A JSON column's value. SQLite does not look inside those."""
        try:
            return json.loads(stored or "null")
        except ValueError:
            raise damaged(self._name, "it holds values that cannot be read") from None

    def settle(self) -> None:
        """Empty the log, so that the main file alone can be moved."""
        self.run("PRAGMA wal_checkpoint(TRUNCATE)")

    def _execute(self, sql: str, values: Sequence[Any] = ()) -> sqlite3.Cursor:
        deadline = time.monotonic() + self._patience
        while True:
            try:
                return self._connection.execute(sql, values)
            except sqlite3.OperationalError as error:
                is_busy = getattr(error, "sqlite_errorname", "") in ("SQLITE_BUSY", "SQLITE_BUSY_RECOVERY")
                if not is_busy or time.monotonic() > deadline:
                    raise
            time.sleep(_NAP / 10)

    def _files_now(self) -> list[int]:
        found = []
        for name in self.path, f"{self.path}-wal":
            with suppress(OSError):
                found.append(Path(name).stat().st_ino)
        return found

    def _in_transaction(self) -> bool:
        with self._explained():
            return self._connection.in_transaction

    @contextmanager
    def _explained(self, file: Path | None = None) -> Iterator[None]:
        try:
            with self._turn:
                yield
        except UnicodeEncodeError:
            raise DreamlabelError("a text or id holds half a character (a lone surrogate).") from None
        except (sqlite3.Error, UnicodeDecodeError) as error:  # SQLite's complaint may quote the damage
            raise storage_error(file or self._name, error) from error
