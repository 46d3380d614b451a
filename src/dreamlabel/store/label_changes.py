"""The renames, merges and removals of labels, and what they make of an earlier answer."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from dreamlabel.core.items import Answer
from dreamlabel.core.tasks import Task
from dreamlabel.store.database import Database


class LabelChange(NamedTuple):
    after: int  # the last seq in the history at the time
    kind: str
    old: str
    new: str | None
    annotator: str
    time: float


class LabelChanges:
    def __init__(self, database: Database, task: Task) -> None:
        self._database, self._task = database, task

    @property
    def version(self) -> int:
        """How many there have been."""
        return self._database.value("SELECT count(*) FROM label_changes")

    def every(self) -> list[LabelChange]:
        query = f"SELECT {', '.join(LabelChange._fields)} FROM label_changes ORDER BY number"
        return [LabelChange(*row) for row in self._database.rows(query)]

    def has_request(self, request: str | None) -> bool:
        return self._database.row("SELECT 1 FROM label_changes WHERE request = ?", request) is not None

    def add(self, kind: str, old: str, new: str | None, annotator: str, request: str | None) -> None:
        self._database.run(
            "INSERT INTO label_changes SELECT NULL, ifnull(max(seq), 0), ?, ?, ?, ?, ?, ? FROM history",
            *(kind, old, new, annotator, time.time(), request),
        )

    def since_version(self, value: Any, version: int) -> Any:
        """A value from when there had been so many changes, in today's labels; None if nothing is left."""
        return self._follow(value, self.every()[version:])

    def since_action(self, value: Any, seq: int) -> Any:
        """The same, for the value of a row in the history."""
        return self._follow(value, [change for change in self.every() if change.after >= seq])

    def renamed(self, labels: Sequence[str]) -> list[str]:
        """An earlier model's labels, under the names that the project has since given them."""
        names = list(labels)
        for change in self.every():
            if change.kind == "rename" and change.new is not None and change.new not in names:
                names = [change.new if name == change.old else name for name in names]
        return names

    def _follow(self, value: Any, changes: list[LabelChange]) -> Any:
        answer = None if value is None else Answer(value)
        for change in changes:
            answer = answer and self._task.relabel(answer, change.old, change.new)
        return answer and answer.value
