"""Running totals, kept beside the items and the history so that no reply has to scan them."""

from collections.abc import Mapping
from typing import NamedTuple

from dreamlabel.store.database import Database


class Totals(NamedTuple):
    answers: int = 0  # that stand
    imported: int = 0  # of those
    answered: int = 0  # items with an answer of their own
    closed: int = 0  # texts with nothing left to ask
    skipped: int = 0  # texts with a skipped part


class Counts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def totals(self) -> Totals:
        return Totals(**self._read("total"))

    def of_items(self) -> dict[str, int]:
        """How many rows are "removed", and how many items are "repeats" of an earlier one's text."""
        return self._read("items")

    def label_uses(self) -> dict[str, int]:
        return self._read("label")

    def change(self, kind: str, steps: Mapping[str, int]) -> None:
        for name, step in steps.items():
            if step:
                self._database.run(
                    "INSERT INTO counts VALUES (?, ?, ?) "
                    "ON CONFLICT (kind, name) DO UPDATE SET count = count + excluded.count",
                    *(kind, name, step),
                )

    def _read(self, kind: str) -> dict[str, int]:
        rows = self._database.rows("SELECT name, count FROM counts WHERE kind = ? AND count > 0", kind)
        return {row[0]: row[1] for row in rows}
