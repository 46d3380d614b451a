"""Getting out of a damaged project all that can still be read, there and in its backups."""

import json
import sqlite3
import struct
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.progress import Progress
from dreamlabel.store import schema
from dreamlabel.store.action import Action
from dreamlabel.store.backup import check_destination, every_backup
from dreamlabel.store.database import Database
from dreamlabel.store.folder import FILE_NAME, copy_files, is_project, new_file
from dreamlabel.store.kept_assessment import KeptAssessment
from dreamlabel.store.origins import OWNER, UNASKED
from dreamlabel.store.store import Store

_DERIVED = ("counts", "names")
_LABELS = "SELECT 1 FROM settings WHERE name = 'labels'"
_HEADER, _HAS_CHILDREN = 100, b"\x05"  # bytes before the first page's content, and how that begins
_MOST_MISSES = 200_000  # row numbers tried in vain, after which the rest of a table is given up


@dataclass(frozen=True)
class Recovered:
    items: int
    answered: int
    from_backups: int  # rows of items and of the history that only a backup had
    lost_items: int  # those that are known to be missing
    gaps: int  # stretches of the damaged file that could not be read
    has_old_settings: bool  # they are a backup's


def recover(folder: Path, target: Path, progress: Progress) -> Recovered:
    """Make a new project in `target`. The damaged one is only read."""
    if not is_project(folder):
        raise DreamlabelError(f"{folder} is not a dreamlabel project: it has no {FILE_NAME}.")
    check_destination(target)
    with new_file(target) as draft, TemporaryDirectory(dir=draft.parent) as scratch:
        taken, gaps, backups = [], 0, every_backup(folder)
        settled_at = None  # the seq of the backup that gave the labels, if one did
        with closing(sqlite3.connect(draft)) as new:
            for number, file in enumerate([folder / FILE_NAME, *backups]):
                progress("Reading", number, None)
                (place := Path(scratch, str(number))).mkdir()
                copy, had_labels = copy_files(file, place), _value(new, _LABELS)
                if not number:
                    _mend_schema(copy, [*backups, _blank(Path(scratch, "blank"))])
                with closing(sqlite3.connect(copy)) as old, new:
                    # A backup's states follow from its history, and may have been overtaken.
                    rows, missed = _take(old, new, (*_DERIVED, "states") if number else _DERIVED)
                    if number and not had_labels and _value(new, _LABELS):
                        settled_at = _value(old, "SELECT max(seq) FROM history") or 0
                taken.append(rows)
                gaps = gaps if number else missed
        try:
            with closing(Database(draft, name=target)) as database:
                database.bring_up_to_date()
                progress("Rebuilding", 0, None)
                lost = _mend(store := Store(database, target), settled_at)
                answered = store.history.counts.totals().answered
                is_old = settled_at is not None
                recovered = Recovered(len(store.items), answered, sum(taken[1:]), lost, gaps, is_old)
                database.settle()
        except (DreamlabelError, TypeError, KeyError) as error:
            raise DreamlabelError(
                f"{folder} cannot be recovered: its first pages or its settings are unreadable, and no "
                "backup in it has them. Make a new project from your last export."
            ) from error
    return recovered


def _value(connection: sqlite3.Connection, query: str) -> Any:
    """None if it cannot be read."""
    with suppress(sqlite3.Error, ValueError):
        return (connection.execute(query).fetchone() or [None])[0]
    return None


def _blank(file: Path) -> Path:
    with closing(sqlite3.connect(file)) as blank:
        blank.executescript(f"PRAGMA synchronous = OFF; {schema.SCHEMA}")
    return file


def _mend_schema(copy: Path, others: Sequence[Path]) -> None:
    """The pages that list a file's tables never change, so a file in which most are the same has the rest."""
    with closing(sqlite3.connect(copy)) as damaged:
        if _value(damaged, "SELECT count(sql) FROM sqlite_master"):
            return
    with copy.open("r+b") as file:
        for pages in map(_schema_pages, others):
            same = sum(_read(file, at, len(page))[_HEADER:] == page[_HEADER:] for at, page in pages.items())
            if 2 * same > len(pages):
                for at, page in pages.items():
                    file.seek(at)
                    # With no size in its header, SQLite goes by the file's.
                    file.write(page if at else page[:28] + bytes(4) + page[32:])
                return


def _schema_pages(path: Path) -> dict[int, bytes]:
    """By offset: the first page and those under it, as sqlite.org/fileformat.html lays them out."""
    with path.open("rb") as file:
        first = _read(file, 0, size := int.from_bytes(_read(file, 16, 2)))
        if first[_HEADER : _HEADER + 1] != _HAS_CHILDREN:
            return {}
        with suppress(struct.error):
            count, last = struct.unpack_from(">3xH3xI", first, _HEADER)
            cells = struct.unpack_from(f">{count}H", first, _HEADER + 12)
            numbers = [1, last, *(struct.unpack_from(">I", first, cell)[0] for cell in cells)]
            return {(at := (each - 1) * size): _read(file, at, size) for each in numbers if each}
    return {}


def _read(file: BinaryIO, at: int, size: int) -> bytes:
    file.seek(at)
    return file.read(size)


def _take(old: sqlite3.Connection, new: sqlite3.Connection, without: Sequence[str]) -> tuple[int, int]:
    """Add the rows that `new` lacks. The first readable file gives it its tables. Returns rows and gaps."""
    try:
        (version,) = old.execute("PRAGMA user_version").fetchone()
        parts = old.execute("SELECT type, name, sql FROM sqlite_master WHERE sql NOTNULL").fetchall()
    except (sqlite3.Error, ValueError):
        return 0, 1
    if parts and not new.execute("SELECT 1 FROM sqlite_master").fetchone():
        new.execute("PRAGMA journal_mode = WAL")
        new.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
        new.execute(f"PRAGMA user_version = {version}")
        for *_, sql in sorted(parts, key=lambda part: part[0] != "table"):
            new.execute(sql)
    rows = gaps = 0
    if (version,) == new.execute("PRAGMA user_version").fetchone():
        for table in (name for kind, name, _ in parts if kind == "table" and name not in without):
            for row in _readable(old, table):
                if row is None:
                    gaps += 1
                else:
                    query = f'INSERT OR IGNORE INTO "{table}" VALUES ({", ".join("?" * len(row))})'
                    rows += new.execute(query, row).rowcount and table in ("items", "history")
    return rows, gaps


def _readable(old: sqlite3.Connection, table: str) -> Iterator[Sequence[Any] | None]:
    """A table's rows, with None for each stretch that is lost. SQLite finds its way round a bad page."""
    at = misses = 0
    while misses < _MOST_MISSES:
        try:
            cursor = old.execute(f'SELECT rowid, * FROM "{table}" WHERE rowid >= ? LIMIT 1', [at])
            if (row := cursor.fetchone()) is None:
                return
            for (column, *_), value in zip(cursor.description, row, strict=True):
                if value is not None and column in schema.JSON_COLUMNS.get(table, ()):
                    json.loads(value)
        except (sqlite3.Error, ValueError, TypeError):
            at, misses = at + 1, misses + 1
            if misses == 1:
                yield None
        else:
            at, misses = max(at, row[0]) + 1, 0
            yield row[1:]


def _mend(store: Store, settled_at: int | None) -> int:
    """Make the rows agree with each other again. Returns how many items are missing."""
    database, history = store.database, store.history
    with store.transaction():
        items = database.value("SELECT count(*) FROM items")
        lost = max(store.items.last_row, database.value("SELECT max(item) FROM history") or 0) - items
        for sql in _MENDING:
            database.run(sql)
        # Where the history has a hole, a text's state may still say what it led to.
        query = "SELECT original FROM states"
        stood = {original: history.state(original).answer for (original,) in list(database.rows(query))}
        store.recorder.rebuild()
        for original, answer in stood.items():
            if answer == history.state(original).answer:
                continue
            if answer is None:
                for row in list(history.answers_on(original)):
                    store.recorder.undo(row, OWNER)
            else:
                store.recorder.record(
                    Action(store.items.first(original), answer.value, answer.ranges, UNASKED)
                )
        if settled_at is not None:
            _follow_label_changes(store, settled_at)
        known = store.settings.labels
        store.settings.labels = known + [label for label in history.counts.label_uses() if label not in known]
        KeptAssessment(store).discard()
    return lost


def _follow_label_changes(store: Store, seq: int) -> None:
    """Bring the labels of that point up to date."""
    changes = store.label_changes
    labels = [
        (changes.name_today(name, seq), text) for name, text in store.settings.described_labels().items()
    ]
    labels += [
        (changes.name_today(one.old, one.undone or 0), one.description) for one in changes.undone_since(seq)
    ]
    labels += [
        (changes.name_today(one.new, one.seq), None) for one in changes.every() if one.seq > seq and one.new
    ]
    described: dict[str, str | None] = {}
    for name, text in labels:
        if name is not None:
            described.setdefault(name, text)
    store.settings.keep_labels(LabelSet(described))


_MENDING = [
    # A repeat stands in for a lost first row.
    """UPDATE items SET original = (SELECT min(row) FROM items AS alike WHERE alike.original = items.original)
        WHERE original NOT IN (SELECT row FROM items)""",
    "DELETE FROM history WHERE item NOTNULL AND item NOT IN (SELECT row FROM items)",
    "UPDATE history SET original = (SELECT original FROM items WHERE row = item) WHERE item NOTNULL",
    "DELETE FROM states WHERE original NOT IN (SELECT row FROM items)",
    "DELETE FROM guesses WHERE original NOT IN (SELECT row FROM items)",
    """INSERT OR IGNORE INTO sources
        SELECT source, iif(min(start) < 0, 'file', 'llm'), 0, 0, NULL, NULL FROM guesses GROUP BY source""",
    "UPDATE sources SET vocabulary = NULL WHERE vocabulary NOT IN (SELECT number FROM vocabularies)",
    "UPDATE guesses SET vocabulary = NULL WHERE vocabulary NOT IN (SELECT number FROM vocabularies)",
    "UPDATE OR REPLACE guesses SET import = 0 WHERE import AND import NOT IN (SELECT number FROM imports)",
    "DELETE FROM handouts WHERE original NOT IN (SELECT row FROM items)",
    "UPDATE history SET checks = NULL WHERE checks NOT IN (SELECT seq FROM history)",
    "UPDATE history SET undoes = NULL WHERE undoes NOT IN (SELECT seq FROM history)",
    "UPDATE history SET source = NULL WHERE source NOT IN (SELECT number FROM imports)",
    # A backup's row knows nothing of a later undo.
    "UPDATE history SET undone = undo.seq FROM history AS undo WHERE undo.undoes = history.seq",
]
