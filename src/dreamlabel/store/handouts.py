"""The questions that `ask` has handed out: how each was chosen, and for whom it is set aside."""

import time
from collections.abc import Sequence

from dreamlabel.core.items import Range
from dreamlabel.loop.audit import AUDIT
from dreamlabel.store.database import Database
from dreamlabel.store.origins import NEW_LABEL

RESERVED_DAYS = 7


class Handouts:
    """A question is known by its text's first row and its passage's start."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def note(self, original: int, start: int, chosen_by: str, annotator: str | None) -> None:
        """Once a strategy has picked it, it is no random draw: that batch may be the one that is answered."""
        self._database.run(
            f"""INSERT INTO handouts VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
            chosen_by = iif(chosen_by IN {AUDIT, NEW_LABEL} OR excluded.chosen_by = '{NEW_LABEL}',
                excluded.chosen_by, chosen_by),
            annotator = ifnull(excluded.annotator, annotator), time = excluded.time""",
            *(original, start, chosen_by, annotator, time.time()),
        )

    def take_back(self, original: int, starts: Sequence[int]) -> str | None:
        """The questions in this stretch have been dealt with. Returns how the first had been chosen."""
        if not starts:
            return None
        these, values = "original = ? AND start BETWEEN ? AND ?", (original, min(starts), max(starts))
        self._database.run(f"UPDATE handouts SET annotator = NULL WHERE {these}", *values)
        chosen_by = self._database.value(f"SELECT chosen_by FROM handouts WHERE {these}", *values)
        if chosen_by == NEW_LABEL:
            self._database.run(f"DELETE FROM handouts WHERE {these}", *values)
        return chosen_by

    def asks_again(self, original: int, ranges: Sequence[Range] | None) -> bool:
        """Whether the passage in which these begin was handed out again, for a new label."""
        query = "SELECT chosen_by FROM handouts WHERE original = ? AND start <= ? ORDER BY start DESC"
        return self._database.value(query, original, ranges[0][0] if ranges else 0) == NEW_LABEL

    def reserved(self, but: str | None = None) -> list[tuple[int, int]]:
        query = """SELECT original, start FROM handouts LEFT JOIN states USING (original)
            WHERE annotator != ? AND time > ? AND is_removed IS NOT 1 ORDER BY 1, 2"""
        since = time.time() - RESERVED_DAYS * 24 * 3600
        return [(original, start) for original, start in self._database.rows(query, but or "", since)]

    def holder(self, original: int) -> str | None:
        query = "SELECT annotator FROM handouts WHERE original = ? AND annotator IS NOT NULL"
        return self._database.value(query, original)

    def release(self, annotator: str) -> None:
        self._database.run("UPDATE handouts SET annotator = NULL WHERE annotator = ?", annotator)

    def count_done(self) -> int:
        return self._database.value("SELECT count(*) FROM handouts JOIN states USING (original)")
