"""The tables of a project's file.

To change them after a release, raise FORMAT_VERSION and add a step to `migrations.py`.
"""

import sqlite3
from contextlib import closing
from functools import cache

FORMAT_VERSION = 2
APPLICATION_ID = 0x44524C42  # "DRLB"
COLUMNS_QUERY = "SELECT tbl_name, each.name FROM sqlite_master, pragma_table_info(sqlite_master.name) AS each"
JSON_COLUMNS = {
    "settings": ("value",),
    "items": ("tokens", "columns"),
    "history": ("value", "ranges"),
    "guesses": ("value", "ranges"),
    "vocabularies": ("labels",),
    "imports": ("path", "labels"),
    "states": ("value", "ranges", "skipped"),
}

SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
PRAGMA journal_mode = WAL;

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);  -- values are JSON
CREATE TABLE weights (name TEXT PRIMARY KEY, content BLOB NOT NULL);  -- policies and models, as their files

CREATE TABLE items (
    row INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    original INTEGER NOT NULL,  -- the first row with this text, removed or not. Repeats are asked once
    shuffle INTEGER NOT NULL,   -- a seeded hash of the text: a random order that new items fall into
    removed INTEGER,            -- the seq of the drop that took it out
    tokens TEXT,                -- JSON [[start, end], ...], if the file had tokens
    columns TEXT,               -- JSON, the file's other columns
    text TEXT NOT NULL
);
CREATE UNIQUE INDEX ids ON items (id) WHERE removed IS NULL;
CREATE INDEX originals ON items (shuffle) WHERE original = row;
CREATE INDEX repeats ON items (original) WHERE original != row AND removed IS NULL;
CREATE INDEX removed ON items (id) WHERE removed IS NOT NULL;

-- Each file or list that brought items or answers.
CREATE TABLE imports (
    number INTEGER PRIMARY KEY,
    path TEXT,                  -- JSON, since a path need not be Unicode; NULL for a list
    digest TEXT,                -- of the answers that it held
    annotator TEXT NOT NULL,
    time REAL NOT NULL,
    first_row INTEGER NOT NULL, -- its items are the rows from here on
    items INTEGER NOT NULL,
    answers INTEGER NOT NULL,
    labels TEXT,                -- JSON, those that it brought
    undone INTEGER              -- the seq of the drop that took it back
);

-- Every decision, in one order, with labels as they were then called. No row is ever deleted.
CREATE TABLE history (
    seq INTEGER PRIMARY KEY,
    item INTEGER REFERENCES items,      -- NULL for a change to the whole project
    original INTEGER REFERENCES items,
    kind TEXT NOT NULL,         -- answer, skip, note; rename, merge or remove of labels; drop of items; undo
    value TEXT,                 -- JSON: a label, labels, [[start, end, label], ...], or the change
    ranges TEXT,                -- JSON [[start, end], ...]; NULL for the whole text
    undoes INTEGER REFERENCES history,
    checks INTEGER REFERENCES history,  -- the answer beside which this is a second opinion
    chosen_by TEXT,             -- a strategy's name, audit, random, or one of those in origins.py
    annotator TEXT NOT NULL,
    time REAL NOT NULL,
    seconds REAL,
    words INTEGER,              -- how many were judged in those seconds
    request TEXT UNIQUE,        -- the sender's token, so that a resent action is stored once
    seen INTEGER,               -- the last seq that its author could know of; NULL for all before it
    is_late INTEGER NOT NULL DEFAULT 0,  -- a decision had come since, and stands
    source INTEGER REFERENCES imports,
    undone INTEGER,             -- the seq of the undo or the drop that took it back
    restored INTEGER            -- the seq of the last undo of such a drop
);
CREATE INDEX history_by_text ON history (original);
CREATE INDEX history_by_item ON history (item);
CREATE INDEX by_people ON history (original) WHERE chosen_by != 'import';
CREATE INDEX undoable ON history (annotator, seq) WHERE chosen_by != 'import' AND undone IS NULL;
CREATE INDEX skips ON history (chosen_by) WHERE kind = 'skip';
CREATE INDEX audits ON history (original) WHERE chosen_by = 'audit';
CREATE INDEX timed ON history (seq) WHERE words IS NOT NULL;
CREATE INDEX second_opinions ON history (checks) WHERE checks IS NOT NULL;
CREATE INDEX undone ON history (undone) WHERE undone IS NOT NULL;
CREATE INDEX notes ON history (original) WHERE kind = 'note';
CREATE VIEW live AS SELECT * FROM history WHERE undone IS NULL AND kind IN ('answer', 'skip');

-- Where each text stands. It follows from the history, and changes in the same transaction.
CREATE TABLE states (
    original INTEGER PRIMARY KEY REFERENCES items,
    seq INTEGER NOT NULL,       -- of its last change
    is_open INTEGER NOT NULL,   -- whether a passage is left to ask
    is_removed INTEGER NOT NULL,
    skipped TEXT,               -- JSON ranges
    ranges TEXT,
    value TEXT
);
CREATE INDEX states_by_change ON states (seq);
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

-- What other annotators than people say. It never enters the history.
CREATE TABLE sources (
    name TEXT PRIMARY KEY,
    kind TEXT NOT NULL,         -- file, patterns or llm
    is_removed INTEGER NOT NULL,
    seq INTEGER NOT NULL,       -- the point in the history whose labels the patterns have
    recipe BLOB,                -- the patterns, or the language model's name
    vocabulary INTEGER REFERENCES vocabularies  -- of the patterns, or of its latest guesses
);
CREATE TABLE guesses (
    original INTEGER NOT NULL REFERENCES items,
    source TEXT NOT NULL,
    start INTEGER NOT NULL,     -- of the passage; -1 for the whole text
    seq INTEGER NOT NULL,       -- the point in the history whose labels it has
    ranges TEXT,
    value TEXT,                 -- NULL for an abstention
    import INTEGER NOT NULL DEFAULT 0,  -- the number of the `add` that brought it, if one did
    vocabulary INTEGER REFERENCES vocabularies,
    PRIMARY KEY (original, source, start, import)
);
CREATE INDEX guesses_by_source ON guesses (source, import);

-- The labels that a source could choose from.
CREATE TABLE vocabularies (
    number INTEGER PRIMARY KEY,
    labels TEXT NOT NULL UNIQUE -- JSON, each name to null; a former one to the last seq that had it
);
"""


@cache
def columns() -> frozenset[tuple[str, str]]:
    """What COLUMNS_QUERY finds in a new file."""
    with closing(sqlite3.connect(":memory:")) as blank:
        blank.executescript(SCHEMA)
        return frozenset(blank.execute(COLUMNS_QUERY))
