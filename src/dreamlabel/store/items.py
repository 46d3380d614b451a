"""The items of a project, as stored."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Item, Range
from dreamlabel.store.counts import Counts
from dreamlabel.store.database import Database

Place = tuple[int, int]  # a passage: its text's first row, and its start

SHUFFLE_BITS = 63
_COLUMNS = "row, original, id, tokens, columns, text"
_PAGE = 32


@dataclass(frozen=True)
class Stored:
    row: int
    original: int  # the first row with the same text
    id: str
    item: Item


class Items:
    def __init__(self, database: Database, seed: int) -> None:
        self._database, self._salt = database, f"{seed}\n".encode()
        self._counts = Counts(database)

    def __len__(self) -> int:
        return self._database.value("SELECT max(row) FROM items") or 0

    def every(self) -> Iterator[Stored]:
        return map(_stored, self._database.rows(f"SELECT {_COLUMNS} FROM items ORDER BY row"))

    def answered(self) -> Iterator[Stored]:
        """The items whose text has an answer, repeats included."""
        has_answer = "original IN (SELECT original FROM standing WHERE value IS NOT NULL)"
        return map(
            _stored, self._database.rows(f"SELECT {_COLUMNS} FROM items WHERE {has_answer} ORDER BY row")
        )

    def texts(self) -> Iterator[Sequence[Any]]:
        """(original, text) for each text, in the order of the files."""
        return self._database.rows("SELECT row, text FROM items WHERE original = row")

    def distinct(self) -> int:
        return len(self) - self._counts.repeats()

    def at(self, row: int) -> Stored:
        return _stored(self._database.row(f"SELECT {_COLUMNS} FROM items WHERE row = ?", row))

    def shuffle_key(self, row: int) -> int:
        return self._database.value("SELECT shuffle FROM items WHERE row = ?", row)

    def find(self, item_id: str) -> Stored | None:
        found = self._database.row(f"SELECT {_COLUMNS} FROM items WHERE id = ?", item_id)
        return None if found is None else _stored(found)

    def with_text(self, item: Item) -> Stored | None:
        """The first item that has this one's text."""
        query = f"SELECT {_COLUMNS} FROM items WHERE original = row AND shuffle = ? AND text = ?"
        found = self._database.row(query, self._shuffle(item.text), item.text)
        return None if found is None else _stored(found)

    def named(self, item_id: object) -> Stored:
        if (stored := self.find(str(item_id))) is None:
            raise DreamlabelError(f"there is no item with the id {shorten(item_id)}.")
        return stored

    def insert(self, item: Item) -> Stored:
        """Store an item whose id, if it has one, is new."""
        row, tokens = len(self) + 1, to_json(item.tokens)
        shuffle = self._shuffle(item.text)
        original = self._database.value(
            "SELECT row FROM items WHERE original = row AND shuffle = ? AND text = ? AND tokens IS ?",
            *(shuffle, item.text, tokens),
        )
        if original:
            self._counts.change("items", {"repeats": 1})
        stored = Stored(row, original or row, self._free_id(row) if item.id is None else item.id, item)
        self._database.run(
            "INSERT INTO items VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(
                row,
                stored.id,
                stored.original,
                shuffle,
                tokens,
                to_json(dict(item.columns) or None),
                item.text,
            ),
        )
        return stored

    def closed(self, originals: Sequence[int]) -> set[int]:
        """Those of these texts that have nothing left to ask."""
        query = (
            "SELECT original FROM standing WHERE NOT is_open AND original IN (SELECT value FROM json_each(?))"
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

    def _page(self, after: tuple[int, int], stop: int) -> Iterator[Sequence[Any]]:
        return self._database.rows(
            f"""SELECT shuffle, row FROM items LEFT JOIN standing ON standing.original = row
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
        while self._database.row("SELECT 1 FROM items WHERE id = ?", item_id):
            copy += 1
            item_id = f"item-{row}-{copy}"
        return item_id


def to_json(value: Any) -> str | None:
    return None if value is None else json.dumps(value, separators=(",", ":"), default=str)


def ranges_from_json(stored: str | None) -> tuple[Range, ...] | None:
    return None if stored is None else tuple((start, end) for start, end in json.loads(stored))


def _stored(found: Any) -> Stored:
    row, original, item_id, tokens, columns, text = found
    item = Item(text, item_id, ranges_from_json(tokens), json.loads(columns) if columns else {})
    return Stored(row, original, item_id, item)
