"""The items of a project, as stored."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Item, Range, Span
from dreamlabel.store.counts import Counts
from dreamlabel.store.database import Database

Place = tuple[int, int]  # a passage: its text's first row, and its start

SHUFFLE_BITS = 63
_COLUMNS = "row, original, id, tokens, columns, text"
_PAGE = 32
_FIELDS = "dreamlabel_fields"  # among an item's columns, the key of its `fields`
_encode = json.JSONEncoder(separators=(",", ":"), default=str, check_circular=False).encode


@dataclass(frozen=True)
class Stored:
    row: int
    original: int  # the first row with the same text, by which the text is known
    id: str
    item: Item


class Items:
    def __init__(self, database: Database, seed: int) -> None:
        self._database, self._salt = database, f"{seed}\n".encode()
        self._counts = Counts(database)

    def __len__(self) -> int:
        return self.last_row - self._counts.of_items().get("removed", 0)

    @property
    def last_row(self) -> int:
        return self._database.value("SELECT max(row) FROM items") or 0

    def every(self, first: int = 1, last: int | None = None) -> Iterator[Stored]:
        return self._select(
            "row BETWEEN ? AND ? ORDER BY row", first, self.last_row if last is None else last
        )

    def answered(self) -> Iterator[Stored]:
        """The items whose text has an answer, repeats included."""
        return self._select("original IN (SELECT original FROM states WHERE value IS NOT NULL) ORDER BY row")

    def texts(self) -> Iterator[Sequence[Any]]:
        """(original, text) for each text, removed or not, in the order of the files."""
        return self._database.rows("SELECT row, text FROM items WHERE original = row ORDER BY row")

    def distinct(self) -> int:
        return len(self) - self._counts.of_items().get("repeats", 0)

    def rows_of(self, original: int, most: int = -1) -> list[int]:
        """The items that have this text."""
        query = """SELECT row FROM items WHERE row = ?1 AND removed IS NULL UNION ALL
            SELECT row FROM items WHERE original = ?1 AND original != row AND removed IS NULL LIMIT ?2"""
        return [row for (row,) in self._database.rows(query, original, most)]

    def first(self, original: int) -> Stored:
        """The item as which a text is asked."""
        return self.at((self.rows_of(original, 1) or [original])[0])

    def at(self, row: int) -> Stored:
        return _stored(self._database.row(f"SELECT {_COLUMNS} FROM items WHERE row = ?", row))

    def shuffle_key(self, row: int) -> int:
        return self._database.value("SELECT shuffle FROM items WHERE row = ?", row)

    def find(self, item_id: str) -> Stored | None:
        return next(self._select("id = ?", item_id), None)

    def was_removed(self, item_id: str) -> bool:
        query = "SELECT 1 FROM items WHERE id = ? AND removed IS NOT NULL"
        return self._database.row(query, item_id) is not None and self.find(item_id) is None

    def removed_after(self, item_id: str, seq: int) -> Stored | None:
        """The first item of this id that was removed after that point."""
        query = "SELECT row FROM items WHERE id = ? AND removed IS NOT NULL AND removed > ? ORDER BY removed"
        return None if (row := self._database.value(query, item_id, seq)) is None else self.at(row)

    def was_singled_out(self, item: Item) -> bool:
        """Whether it was removed by its id, and not with an import. One with no id is known by its text."""
        query = """SELECT 1 FROM items WHERE {} AND text = ?2 AND removed IS NOT NULL
            AND removed NOT IN (SELECT undone FROM imports WHERE undone IS NOT NULL)"""
        if item.id is not None:
            return self._database.row(query.format("id = ?1"), item.id, item.text) is not None
        first = query.format("original = row AND shuffle = ?1")
        return bool(self._database.row(first, self._shuffle(item.text), item.text)) and not self.with_text(
            item
        )

    def with_text(self, item: Item) -> Stored | None:
        """The first item that has this one's text."""
        query = "SELECT row FROM items WHERE original = row AND shuffle = ? AND text = ?"
        originals = list(self._database.rows(query, self._shuffle(item.text), item.text))
        return next((self.at(row) for (each,) in originals for row in self.rows_of(each, 1)), None)

    def named(self, item_id: object) -> Stored:
        if (stored := self.find(str(item_id))) is None:
            raise DreamlabelError(f"there is no item with the id {shorten(item_id)}.")
        return stored

    def column_names(self, *, of_all: bool = True) -> list[str]:
        """The files' other columns; those of each import's first item are quicker to find."""
        firsts = "row = 1 OR row IN (SELECT first_row FROM imports WHERE undone IS NULL)"
        rows = "removed IS NULL" if of_all else firsts
        query = f"SELECT DISTINCT key FROM items, json_each(columns) WHERE ({rows}) AND key != ?"
        return [name for (name,) in self._database.rows(query, _FIELDS)]

    def insert(self, item: Item) -> Stored:
        """Store an item whose id, if it has one, is new."""
        if _FIELDS in item.columns:
            raise DreamlabelError(f"the name {_FIELDS} is dreamlabel's own. Rename that column.")
        row, tokens = self.last_row + 1, to_json(item.tokens)
        columns = {**item.columns, _FIELDS: item.fields} if item.fields else dict(item.columns)
        shuffle = self._shuffle(item.text)
        original = self._database.value(
            "SELECT row FROM items WHERE original = row AND shuffle = ? AND text = ? AND tokens IS ?",
            *(shuffle, item.text, tokens),
        )
        if original and self.rows_of(original, 1):
            self._counts.change("items", {"repeats": 1})
        stored = Stored(row, original or row, self._free_id(row) if item.id is None else item.id, item)
        self._database.run(
            "INSERT INTO items VALUES (?, ?, ?, ?, NULL, ?, ?, ?)",
            *(row, stored.id, stored.original, shuffle, tokens, to_json(columns or None), item.text),
        )
        return stored

    def remove(self, rows: Sequence[int], seq: int) -> None:
        self._database.run(
            "UPDATE items SET removed = ? WHERE row IN (SELECT value FROM json_each(?))", seq, to_json(rows)
        )
        self.recount()

    def removed_by(self, seq: int) -> list[int]:
        """The texts of the items that a drop took out."""
        query = "SELECT DISTINCT original FROM items WHERE removed = ?"
        return [original for (original,) in self._database.rows(query, seq)]

    def restore(self, seq: int) -> None:
        query = """SELECT id FROM items AS gone WHERE removed = ?
            AND EXISTS (SELECT 1 FROM items WHERE id = gone.id AND removed IS NULL)"""
        if (taken := self._database.value(query, seq)) is not None:
            raise DreamlabelError(
                f"the removed items cannot come back, since another now has the id {shorten(taken)}."
            )
        self._database.run("UPDATE items SET removed = NULL WHERE removed = ?", seq)
        self.recount()

    def recount(self) -> None:
        query = "SELECT count(*), count(DISTINCT original) FROM items WHERE removed IS NULL"
        ((items, texts),), kept = self._database.rows(query), self._counts.of_items()
        now = {"removed": self.last_row - items, "repeats": items - texts}
        self._counts.change("items", {name: count - kept.get(name, 0) for name, count in now.items()})

    def closed(self, originals: Sequence[int]) -> set[int]:
        """Those of these texts that have nothing left to ask."""
        query = (
            "SELECT original FROM states WHERE NOT is_open AND original IN (SELECT value FROM json_each(?))"
        )
        return {row for (row,) in self._database.rows(query, to_json(originals))}

    def shuffled(self, start: int = 0) -> Iterator[Stored]:
        """Each text that has something left to ask, once, in random order from `start` round to it again.

        It reads a page at a time, so a paused reader holds no snapshot and blocks no checkpoint.
        """
        for first, stop in (start, 2**SHUFFLE_BITS - 1), (0, start):
            after = (first, 0)
            while page := list(self._page(after, stop)):
                after = (page[-1][0], page[-1][1])
                yield from (self.at(row) for _, row in page)

    def _select(self, condition: str, *values: Any) -> Iterator[Stored]:
        query = f"SELECT {_COLUMNS} FROM items WHERE removed IS NULL AND {condition}"
        return map(_stored, self._database.rows(query, *values))

    def _page(self, after: tuple[int, int], stop: int) -> Iterator[Sequence[Any]]:
        return self._database.rows(
            f"""SELECT shuffle, row FROM items LEFT JOIN states ON states.original = row
            WHERE items.original = row AND (shuffle, row) > (?, ?) AND shuffle < ? AND is_open IS NOT 0
            ORDER BY shuffle, row LIMIT {_PAGE}""",
            *(*after, stop),
        )

    def _shuffle(self, text: str) -> int:
        digest = blake2b(self._salt + text.encode(errors="replace"), digest_size=8).digest()
        return int.from_bytes(digest) >> (64 - SHUFFLE_BITS)

    def _free_id(self, row: int) -> str:
        # The prefix keeps these apart from the plain numbers that a later file may bring.
        item_id, copy = f"item-{row}", 1
        while self._database.row("SELECT 1 FROM items WHERE id = ? AND removed IS NULL", item_id):
            copy += 1
            item_id = f"item-{row}-{copy}"
        return item_id


def to_json(value: Any) -> str | None:
    return None if value is None else _encode(value)


def ranges_from_json(stored: str | None) -> tuple[Range, ...] | None:
    return None if stored is None else tuple((start, end) for start, end in json.loads(stored))


def _stored(found: Any) -> Stored:
    row, original, item_id, tokens, columns, text = found
    columns = json.loads(columns) if columns else {}
    fields = tuple(map(Span._make, columns.pop(_FIELDS, ())))
    return Stored(row, original, item_id, Item(text, item_id, ranges_from_json(tokens), columns, fields))
