"""Answers, skips and undos: an append-only history, and where it leaves each text."""

import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from dreamlabel.core.items import Answer, Item, Passage, Range, Span
from dreamlabel.core.tasks import Task
from dreamlabel.project.counts import Counts
from dreamlabel.project.database import Database
from dreamlabel.project.items import Items, Stored, ranges_from_json, to_json
from dreamlabel.project.standing import Standing

IMPORTED, UNASKED = "import", "user"  # how an item was chosen, when no question led to it


@dataclass(frozen=True)
class Action:
    """An answer, or a skip if it has no value."""

    stored: Stored
    value: Any
    ranges: tuple[Range, ...] | None
    chosen_by: str | None = None
    seconds: float | None = None


class History:
    """Call whatever writes inside a transaction."""

    def __init__(self, database: Database, items: Items, task: Task) -> None:
        self._database, self._items, self._task = database, items, task
        self.counts = Counts(database)
        # Splitting a book takes seconds, and its passages are asked one after another.
        self._passages = lru_cache(maxsize=32)(lambda text, tokens: task.passages(Item(text, tokens=tokens)))

    def passages(self, item: Item) -> list[Passage]:
        return self._passages(item.text, item.tokens)

    def has_request(self, request: str | None) -> bool:
        return self._database.row("SELECT 1 FROM history WHERE request = ?", request) is not None

    def is_news(self, action: Action) -> bool:
        """False for an action that would change nothing, as when it is sent twice."""
        stored = action.stored
        standings = [self.standing(stored.original)]
        if action.value is not None and standings[0].answer is not None:
            standings.append(self._replay("item", stored))
        return any(
            now.after(action.value, action.ranges, stored.item, self._task) != now for now in standings
        )

    def record(self, action: Action, request: str | None = None) -> bool:
        """Store an action, if it is news."""
        if not self.is_news(action):
            return False
        stored, before = action.stored, self.standing(action.stored.original)
        if action.value is not None:
            self.counts.change("total", {"answers": 1, "answered": not self._has_own_answer(stored)})
        seq = self._database.run(
            """INSERT INTO history (item, original, kind, value, ranges, chosen_by, time, seconds, request)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)""",
            *(stored.row, stored.original, "skip" if action.value is None else "answer"),
            *(to_json(action.value), to_json(action.ranges), action.chosen_by or self._chosen_by(action)),
            *(time.time(), action.seconds, request),
        )
        self._stand(stored, before, before.after(action.value, action.ranges, stored.item, self._task), seq)
        return True

    def note_asked(self, original: int, start: int, chosen_by: str) -> None:
        """The first mark stays: a later, larger batch must not turn a strategy's pick into an audit."""
        self._database.run("INSERT OR IGNORE INTO asked VALUES (?, ?, ?)", original, start, chosen_by)

    def last_undoable(self) -> int | None:
        return self._database.value(
            f"SELECT seq FROM live WHERE chosen_by != '{IMPORTED}' ORDER BY seq DESC LIMIT 1"
        )

    def undo(self, seq: int, request: str | None = None) -> Action:
        """Take an action back, and return it."""
        found = self._database.row("SELECT item, value, ranges, chosen_by FROM history WHERE seq = ?", seq)
        assert found is not None
        stored = self._items.at(found[0])
        undo_seq = self._database.run(
            "INSERT INTO history (item, original, kind, undoes, time, request) VALUES (?, ?, ?, ?, ?, ?)",
            *(stored.row, stored.original, "undo", seq, time.time(), request),
        )
        self._stand(stored, self.standing(stored.original), self._replay("original", stored), undo_seq)
        if found[1] is not None:
            self.counts.change("total", {"answers": -1, "answered": self._has_own_answer(stored) - 1})
        return Action(stored, self._value(found[1]), ranges_from_json(found[2]), found[3])

    def undo_skips(self) -> None:
        for (seq,) in list(self._database.rows("SELECT seq FROM live WHERE kind = 'skip'")):
            self.undo(seq)

    def standing(self, original: int) -> Standing:
        found = self._database.row("SELECT value, ranges, skipped FROM standing WHERE original = ?", original)
        return Standing() if found is None else self._standing(*found)

    def changes(self, after: int) -> list[Sequence[int]]:
        """(seq, original) for the texts that changed after `after`, earliest first."""
        return list(
            self._database.rows("SELECT seq, original FROM standing WHERE seq > ? ORDER BY seq", after)
        )

    def own_answer(self, stored: Stored) -> Answer | None:
        """What was said of this very item, leaving its repeats aside."""
        return self._replay("item", stored).answer

    def answer_for(self, stored: Stored) -> Answer | None:
        """An item's own answer, if that is about the whole text; else all that was said of that text."""
        shared = self.standing(stored.original).answer
        own = self.own_answer(stored) if shared else None
        return own if own and own.ranges is None else shared

    def count_asked(self) -> int:
        """How many of the questions that `ask` handed out have been dealt with."""
        return self._database.value("SELECT count(*) FROM asked JOIN standing USING (original)")

    def _has_own_answer(self, stored: Stored) -> bool:
        return (
            self._database.row("SELECT 1 FROM live WHERE item = ? AND kind = 'answer'", stored.row)
            is not None
        )

    def _replay(self, column: str, stored: Stored) -> Standing:
        standing, key = Standing(), stored.row if column == "item" else stored.original
        for value, ranges in self._database.rows(
            f"SELECT value, ranges FROM live WHERE {column} = ? ORDER BY seq", key
        ):
            standing = standing.after(self._value(value), ranges_from_json(ranges), stored.item, self._task)
        return standing

    def _stand(self, stored: Stored, before: Standing, after: Standing, seq: int) -> None:
        answer = after.answer or Answer(None)
        was_open = (
            self._database.value("SELECT is_open FROM standing WHERE original = ?", stored.original) != 0
        )
        is_open = not after.is_whole and any(map(after.leaves_open, self.passages(stored.item)))
        self._database.run(
            "INSERT OR REPLACE INTO standing VALUES (?, ?, ?, ?, ?, ?)",
            *(stored.original, seq, is_open),
            *(to_json(after.skipped or None), to_json(answer.ranges), to_json(answer.value)),
        )
        change = Counter(self._labels(after))
        change.subtract(self._labels(before))
        self.counts.change("label", change)
        skipped = bool(after.skipped) - bool(before.skipped)
        self.counts.change("total", {"closed": was_open - is_open, "skipped": skipped})

    def _labels(self, standing: Standing) -> Iterator[str]:
        return (label for _, label in (self._task.facts(standing.answer.value) if standing.answer else ()))

    def _chosen_by(self, action: Action) -> str:
        parts: Sequence[Range] = action.ranges or ((0, len(action.stored.item.text)),)
        asked = self._database.value(
            "SELECT chosen_by FROM asked WHERE original = ? AND start >= ? AND start < ?",
            *(action.stored.original, parts[0][0], parts[-1][1]),
        )
        return asked or UNASKED

    def _standing(self, value: str | None, ranges: str | None, skipped: str | None) -> Standing:
        answer = None if value is None else Answer(self._value(value), ranges_from_json(ranges))
        return Standing(answer, ranges_from_json(skipped) or ())

    def _value(self, stored: str | None) -> Any:
        value = json.loads(stored or "null")
        return [Span(*span) for span in value] if value and self._task.by_word else value
