"""The tables of a project's file.

To change them, raise FORMAT_VERSION, and have `Database._check_format` bring an older file up to it.
"""

import sqlite3
from contextlib import closing
from functools import cache

FORMAT_VERSION = 1
APPLICATION_ID = 0x44524C42  # "DRLB"
COLUMNS_QUERY = "SELECT tbl_name, each.name FROM sqlite_master, pragma_table_info(sqlite_master.name) AS each"
JSON_COLUMNS = {
    "settings": ("value",),
    "items": ("tokens", "columns"),
    "history": ("value", "ranges"),
    "standing": ("value", "ranges", "skipped"),
}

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
CREATE TABLE handouts (
    original INTEGER NOT NULL REFERENCES items,
    start INTEGER NOT NULL,     -- of the passage
    chosen_by TEXT NOT NULL,
    annotator TEXT,             -- for whom it is set aside, until it is dealt with
    time REAL NOT NULL,
    PRIMARY KEY (original, start)
);
CREATE INDEX reserved ON handouts (original, start) WHERE annotator IS NOT NULL;
"""


@cache
def columns() -> frozenset[tuple[str, str]]:
    """What COLUMNS_QUERY finds in a new file."""
    with closing(sqlite3.connect(":memory:")) as blank:
        blank.executescript(SCHEMA)
        return frozenset(blank.execute(COLUMNS_QUERY))
