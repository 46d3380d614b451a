"""Bringing a project's file from an earlier format to the present one.

A step is written out in full and never changed after its release, since `schema.py` moves on.
"""

from collections.abc import Callable

Run = Callable[[str], object]


def _place(seq: str) -> str:
    """Make room for the changes of labels. Steps of 65,536 keep which answers are due a second opinion."""
    return f"{seq} + 65536 * (SELECT count(*) FROM label_changes WHERE after < {seq})"


_TO_2 = f"""
DROP VIEW live;
PRAGMA legacy_alter_table = ON;
ALTER TABLE items RENAME TO old_items;
ALTER TABLE history RENAME TO old_history;
CREATE TABLE items (row INTEGER PRIMARY KEY, id TEXT NOT NULL, original INTEGER NOT NULL,
    shuffle INTEGER NOT NULL, removed INTEGER, tokens TEXT, columns TEXT, text TEXT NOT NULL);
INSERT INTO items SELECT row, id, original, shuffle, NULL, tokens, columns, text FROM old_items;
CREATE TABLE imports (number INTEGER PRIMARY KEY, path TEXT, digest TEXT, annotator TEXT NOT NULL,
    time REAL NOT NULL, first_row INTEGER NOT NULL, items INTEGER NOT NULL, answers INTEGER NOT NULL,
    labels TEXT, undone INTEGER);
CREATE TABLE history (seq INTEGER PRIMARY KEY, item INTEGER REFERENCES items,
    original INTEGER REFERENCES items, kind TEXT NOT NULL, value TEXT, ranges TEXT,
    undoes INTEGER REFERENCES history, checks INTEGER REFERENCES history, chosen_by TEXT,
    annotator TEXT NOT NULL, time REAL NOT NULL, seconds REAL, words INTEGER, request TEXT UNIQUE,
    seen INTEGER, is_late INTEGER NOT NULL DEFAULT 0, source INTEGER REFERENCES imports, undone INTEGER,
    restored INTEGER);
INSERT INTO history SELECT {_place("seq")}, item, original, kind, value, ranges, {_place("undoes")},
    {_place("checks")}, chosen_by, annotator, time, seconds, words, request, NULL, 0, NULL,
    (SELECT {_place("seq")} FROM old_history WHERE undoes = done.seq), NULL FROM old_history AS done;
INSERT INTO history (seq, kind, value, chosen_by, annotator, time, request)
    SELECT after + 65536 * (number - 1) + 1, kind, json_object('old', json_array(old), 'new', new), 'user',
    annotator, time, nullif(request, (SELECT request FROM old_history WHERE request = change.request))
    FROM label_changes AS change;
CREATE TABLE states (original INTEGER PRIMARY KEY REFERENCES items, seq INTEGER NOT NULL,
    is_open INTEGER NOT NULL, is_removed INTEGER NOT NULL, skipped TEXT, ranges TEXT, value TEXT);
INSERT INTO states SELECT original, {_place("seq")}, is_open, 0, skipped, ranges, value FROM standing;
UPDATE settings SET value = json_set(value, '$.after', {_place("json_extract(value, '$.after')")})
    WHERE name = 'overlap' AND value != 'null';
DELETE FROM settings WHERE name IN ('assessed', 'assessment', 'suspects');
INSERT INTO settings SELECT 'miscounted', 'true' FROM label_changes WHERE kind = 'remove' LIMIT 1;
DROP TABLE old_items;
DROP TABLE old_history;
DROP TABLE label_changes;
DROP TABLE standing;
CREATE UNIQUE INDEX ids ON items (id) WHERE removed IS NULL;
CREATE INDEX originals ON items (shuffle) WHERE original = row;
CREATE INDEX repeats ON items (original) WHERE original != row AND removed IS NULL;
CREATE INDEX removed ON items (id) WHERE removed IS NOT NULL;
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
CREATE TABLE sources (name TEXT PRIMARY KEY, kind TEXT NOT NULL, is_removed INTEGER NOT NULL,
    seq INTEGER NOT NULL, recipe BLOB, vocabulary INTEGER REFERENCES vocabularies);
CREATE TABLE guesses (original INTEGER NOT NULL REFERENCES items, source TEXT NOT NULL,
    start INTEGER NOT NULL, seq INTEGER NOT NULL, ranges TEXT, value TEXT,
    import INTEGER NOT NULL DEFAULT 0, vocabulary INTEGER REFERENCES vocabularies,
    PRIMARY KEY (original, source, start, import));
CREATE INDEX guesses_by_source ON guesses (source, import);
CREATE TABLE vocabularies (number INTEGER PRIMARY KEY, labels TEXT NOT NULL UNIQUE);
CREATE INDEX states_by_change ON states (seq)
"""

STEPS = {1: _TO_2}  # by the format that each starts from


def migrate(run: Run, version: int) -> None:
    """Call it in a transaction. The version changes with the tables, or neither does."""
    while version in STEPS:
        for statement in STEPS[version].split(";"):
            run(statement.strip())
        run(f"PRAGMA user_version = {(version := version + 1)}")
