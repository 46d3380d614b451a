"""The SQLite file of a project: its tables, its version and its transactions."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dreamlabel.core.errors import DreamlabelError

FILE_NAME = "project.sqlite"
FORMAT_VERSION = 1
APPLICATION_ID = 0x44524C42  # "DRLB"
PATIENCE = 30  # seconds to wait for another writer
_PAGE = 32  # rows

SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
PRAGMA journal_mode = WAL;

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);  -- values are JSON
CREATE TABLE weights (name TEXT PRIMARY KEY, content BLOB NOT NULL);  -- policies and models, as their files

CREATE TABLE items (
    row INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    original INTEGER NOT NULL,  -- the first row with this text; repeats are asked once, as that row
    shuffle INTEGER NOT NULL,   -- a seeded hash of the text: a random order that new items fall into
    tokens TEXT,                -- JSON [[start, end], ...], if the file had tokens
    columns TEXT,               -- JSON, the file's other columns
    text TEXT NOT NULL
);
CREATE INDEX originals ON items (shuffle) WHERE original = row;

-- Everything that annotators did. Rows are only ever added.
CREATE TABLE history (
    seq INTEGER PRIMARY KEY,
    item INTEGER NOT NULL REFERENCES items,
    original INTEGER NOT NULL REFERENCES items,
    kind TEXT NOT NULL,         -- answer, skip or undo
    value TEXT,                 -- JSON: a label, labels, or [[start, end, label], ...]
    ranges TEXT,                -- JSON [[start, end], ...]; NULL for the whole text
    undoes INTEGER REFERENCES history,
    checks INTEGER REFERENCES history,  -- the colleague's answer on which this is a second opinion
    chosen_by TEXT,             -- a strategy's name, audit, random, or one of those in marks.py
    annotator TEXT NOT NULL,
    time REAL NOT NULL,
    seconds REAL,
    words INTEGER,              -- how many were judged in those seconds
    request TEXT UNIQUE         -- the sender's token, so that a resent action is stored once
);
CREATE INDEX history_by_text ON history (original);
CREATE INDEX history_by_item ON history (item);
CREATE INDEX undoable ON history (annotator, seq) WHERE chosen_by != 'import';
CREATE INDEX skips ON history (chosen_by) WHERE kind = 'skip';
CREATE INDEX timed ON history (seq) WHERE words IS NOT NULL;
CREATE INDEX second_opinions ON history (checks) WHERE checks IS NOT NULL;
CREATE UNIQUE INDEX undone ON history (undoes) WHERE undoes IS NOT NULL;
CREATE VIEW live AS SELECT * FROM history AS done
    WHERE kind != 'undo' AND NOT EXISTS (SELECT 1 FROM history WHERE undoes = done.seq);

-- The history keeps each label as it was then called. Rows are only ever added.
CREATE TABLE label_changes (
    number INTEGER PRIMARY KEY,
    after INTEGER NOT NULL,     -- the last seq in the history at the time
    kind TEXT NOT NULL,         -- rename, merge or remove
    old TEXT NOT NULL,
    new TEXT,
    annotator TEXT NOT NULL,
    time REAL NOT NULL,
    request TEXT UNIQUE
);

-- Where each text stands. It follows from those two, and changes in the same transaction.
CREATE TABLE standing (
    original INTEGER PRIMARY KEY REFERENCES items,
    seq INTEGER NOT NULL,       -- of its last change
    is_open INTEGER NOT NULL,   -- whether a passage is left to ask
    skipped TEXT,               -- JSON ranges
    ranges TEXT,
    value TEXT
);
CREATE INDEX standing_by_change ON standing (seq);
CREATE TABLE counts (kind TEXT, name TEXT, count INTEGER NOT NULL, PRIMARY KEY (kind, name)) WITHOUT ROWID;

-- How often each entity's text has each label; with the label '', how often it was then left unmarked.
CREATE TABLE names (name TEXT, label TEXT, count INTEGER NOT NULL, PRIMARY KEY (name, label)) WITHOUT ROWID;

-- How the questions that `ask` handed out were chosen, for when their answers come back.
CREATE TABLE asked (
    original INTEGER NOT NULL REFERENCES items,
    start INTEGER NOT NULL,     -- of the passage
    chosen_by TEXT NOT NULL,
    annotator TEXT,             -- for whom it is set aside, until it is dealt with
    time REAL NOT NULL,
    PRIMARY KEY (original, start)
);
CREATE INDEX reserved ON asked (original, start) WHERE annotator IS NOT NULL;
"""


def refuse_as_output(file: Path) -> None:
    if Path(os.path.realpath(file)).name.lower() in (FILE_NAME, f"{FILE_NAME}-wal", f"{FILE_NAME}-shm"):
        raise DreamlabelError(f"{file} is where a project keeps its answers. Name another file to write.")


class Database:
    """One connection. Threads take turns, a whole transaction at a time."""

    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path, self._turn = path.absolute(), threading.RLock()
        with self._explained():
            self._connection = sqlite3.connect(path, PATIENCE, isolation_level=None, check_same_thread=False)
        try:
            with self._explained():
                self._connection.execute("PRAGMA synchronous = FULL")
                if create:
                    self._connection.executescript(SCHEMA)
            self._check_version()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        with self._turn:
            self._connection.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and on disk when the block ends. Inside another, it is part of that one."""
        with self._turn:
            if self._in_transaction():
                yield
                return
            self.run("BEGIN IMMEDIATE")
            try:
                yield
                self.run("COMMIT")
            finally:
                self._connection.rollback()

    def run(self, sql: str, *values: Any) -> int:
        """Execute a statement. Returns the row id that an INSERT made."""
        with self._explained():
            return self._connection.execute(sql, values).lastrowid or 0

    def rows(self, sql: str, *values: Any) -> Iterator[Sequence[Any]]:
        """Stream a query's rows, from one snapshot."""
        with self._explained():
            cursor = self._connection.execute(sql, values)
        while True:
            with self._explained():
                page = cursor.fetchmany(_PAGE)
            yield from page
            if len(page) < _PAGE:
                return

    def row(self, sql: str, *values: Any) -> Sequence[Any] | None:
        with self._explained():
            return self._connection.execute(sql, values).fetchone()

    def value(self, sql: str, *values: Any) -> Any:
        row = self.row(sql, *values)
        return None if row is None else row[0]

    def _in_transaction(self) -> bool:
        with self._explained():
            return self._connection.in_transaction

    def _check_version(self) -> None:
        if self.value("PRAGMA application_id") != APPLICATION_ID:
            raise DreamlabelError(f"{self.path} is not a dreamlabel project, or is damaged.")
        if self.value("PRAGMA user_version") > FORMAT_VERSION:
            raise DreamlabelError(f"{self.path} was made by a newer dreamlabel. Upgrade to open it.")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with self._turn:
                yield
        except UnicodeEncodeError:
            raise DreamlabelError("a text or id holds half a character (a lone surrogate).") from None
        except sqlite3.Error as error:
            raise DreamlabelError(f"{self.path}: {error}.") from error
