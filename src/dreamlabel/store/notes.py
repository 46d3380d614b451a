"""What people remark on a text: a note and a flag. Each change is a row of the history."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from dreamlabel.store.database import Database
from dreamlabel.store.items import Stored, to_json

NOTE = "note"  # the kind of row
OF_UNDONE_IMPORT = "EXISTS (SELECT 1 FROM imports WHERE number = source AND imports.undone IS NOT NULL)"


@dataclass(frozen=True)
class Note:
    """A text has one, which its repeats and all annotators share. It is false while it says nothing."""

    text: str = ""
    is_flagged: bool = False
    start: int = 0  # of the passage that was on show
    annotator: str = ""  # who changed it last, and when
    time: float = 0
    seq: int = 0

    def __bool__(self) -> bool:
        return bool(self.text or self.is_flagged)


class Notes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def on(self, original: int) -> Note:
        return self.versions(original)[-1]

    def versions(self, original: int, since: int = 0) -> list[Note]:
        """The note as it stood at that point, and after each change since."""
        query = f"""SELECT value, annotator, time, seq FROM history
            WHERE original = ? AND kind = '{NOTE}' AND NOT {OF_UNDONE_IMPORT} ORDER BY seq"""
        found = [Note()]
        for change, annotator, when, seq in self._database.rows(query, original):
            note = replace(
                found[-1], **self._database.parsed(change), annotator=annotator, time=when, seq=seq
            )
            found = [note] if seq <= since else [*found, note]
        return found

    def every(self) -> Iterator[tuple[int, Note]]:
        """By text, the latest first, without those that say nothing or whose text was removed."""
        query = f"""SELECT original FROM history WHERE kind = '{NOTE}'
            AND NOT EXISTS (SELECT 1 FROM states WHERE original = history.original AND is_removed)
            GROUP BY original ORDER BY max(seq) DESC"""
        for (original,) in self._database.rows(query):
            if note := self.on(original):
                yield original, note

    def change(
        self,
        stored: Stored,
        change: dict[str, Any],
        annotator: str,
        *,
        request: str | None = None,
        source: int | None = None,
    ) -> None:
        """Call it in a transaction. `change` has new values for some of text, is_flagged and start."""
        self._database.run(
            f"""INSERT INTO history (kind, item, original, value, annotator, time, request, source)
            VALUES ('{NOTE}', ?, ?, ?, ?, ?, ?, ?)""",
            *(stored.row, stored.original, to_json(change), annotator, time.time(), request, source),
        )
