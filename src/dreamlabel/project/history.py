"""Answers, skips and undos: an append-only history, and where it leaves each text."""

import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from dreamlabel.core.items import Answer, Item, Passage, Range, Span
from dreamlabel.core.ranges import touched, union
from dreamlabel.core.tasks import Task
from dreamlabel.project.database import Database
from dreamlabel.project.items import Items, Stored, ranges_from_json, to_json

IMPORTED, UNASKED = "import", "user"  # how an item was chosen, when no question led to it


@dataclass(frozen=True)
class Standing:
    """What has been said of a text, by any of its repeats."""

    answer: Answer | None = None
    skipped: tuple[Range, ...] = ()

    def has_skipped(self, passage: Passage) -> bool:
        return bool(touched(self.skipped, passage.start, passage.end))

    def has_answered(self, passage: Passage) -> bool:
        if self.answer is None or self.answer.ranges is None:
            return self.answer is not None
        return bool(touched(self.answer.ranges, passage.start, passage.end))

    def leaves_open(self, passage: Passage) -> bool:
        return not (self.has_answered(passage) or self.has_skipped(passage))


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
        # Splitting a book takes seconds, and its passages are asked one after another.
        self._passages = lru_cache(maxsize=32)(lambda text, tokens: task.passages(Item(text, tokens=tokens)))

    def passages(self, item: Item) -> list[Passage]:
        return self._passages(item.text, item.tokens)

    def has_request(self, request: str | None) -> bool:
        return self._database.row("SELECT 1 FROM history WHERE request = ?", request) is not None

    def record(self, action: Action, request: str | None = None) -> bool:
        """Store an action. False if it says nothing new, as when it was sent twice."""
        stored, before = action.stored, self.standing(action.stored.original)
        after = self._after(before, action.value, action.ranges, stored.item)
        if after == before and (action.value is None or self.own_answer(stored) == after.answer):
            return False
        seq = self._database.run(
            """INSERT INTO history (item, original, kind, value, ranges, chosen_by, time, seconds, request)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)""",
            *(stored.row, stored.original, "skip" if action.value is None else "answer"),
            *(to_json(action.value), to_json(action.ranges), action.chosen_by or self._chosen_by(action)),
            *(time.time(), action.seconds, request),
        )
        self._stand(stored, before, after, seq)
        return True

    def note_asked(self, original: int, start: int, chosen_by: str) -> None:
        self._database.run("INSERT OR REPLACE INTO asked VALUES (?, ?, ?)", original, start, chosen_by)

    def last_undoable(self) -> int | None:
        return self._database.value(
            "SELECT seq FROM live WHERE chosen_by != ? ORDER BY seq DESC LIMIT 1", IMPORTED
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
        return Action(stored, self._value(found[1]), ranges_from_json(found[2]), found[3])

    def undo_skips(self) -> None:
        for (seq,) in list(self._database.rows("SELECT seq FROM live WHERE kind = 'skip'")):
            self.undo(seq)

    def standing(self, original: int) -> Standing:
        found = self._database.row("SELECT value, ranges, skipped FROM standing WHERE original = ?", original)
        return Standing() if found is None else self._standing(*found)

    def changes(self, after: int, limit: int) -> list[tuple[int, int, Standing]]:
        """(seq, original, standing) for the texts that changed after `after`, earliest first."""
        rows = self._database.rows(
            "SELECT seq, original, value, ranges, skipped FROM standing WHERE seq > ? ORDER BY seq LIMIT ?",
            *(after, limit),
        )
        return [(seq, original, self._standing(*rest)) for seq, original, *rest in rows]

    def own_answer(self, stored: Stored) -> Answer | None:
        """What was said of this very item, leaving its repeats aside."""
        return self._replay("item", stored).answer

    def answer_for(self, stored: Stored) -> Answer | None:
        """An item's own answer; failing that, the one given for the same text."""
        shared = self.standing(stored.original).answer
        return shared and (self.own_answer(stored) or shared)

    def label_uses(self) -> dict[str, int]:
        return {row[0]: row[1] for row in self._database.rows("SELECT * FROM label_uses WHERE uses > 0")}

    def count_answers(self) -> tuple[int, int]:
        """How many answers stand, and about how many items."""
        found = self._database.row("SELECT count(*), count(DISTINCT item) FROM live WHERE kind = 'answer'")
        assert found is not None
        return found[0], found[1]

    def count_asked(self) -> int:
        """How many of the questions that `ask` handed out have been dealt with."""
        return self._database.value("SELECT count(*) FROM asked JOIN standing USING (original)")

    def count_texts(self) -> tuple[int, int]:
        """How many texts have nothing left to ask, and how many have a skipped part."""
        found = self._database.row("SELECT total(NOT is_open), count(skipped) FROM standing")
        assert found is not None
        return int(found[0]), found[1]

    def _after(self, before: Standing, value: Any, ranges: tuple[Range, ...] | None, item: Item) -> Standing:
        parts = ranges or ((0, len(item.text)),)
        if value is None:
            is_answered = before.answer is not None and before.answer.ranges is None
            return before if is_answered else replace(before, skipped=union(before.skipped + parts))
        answer = Answer(value, ranges)
        skipped = tuple(part for part in before.skipped if not touched(parts, *part))
        return Standing(self._task.merge(before.answer, answer, item) if before.answer else answer, skipped)

    def _replay(self, column: str, stored: Stored) -> Standing:
        standing, key = Standing(), stored.row if column == "item" else stored.original
        for value, ranges in self._database.rows(
            f"SELECT value, ranges FROM live WHERE {column} = ? ORDER BY seq", key
        ):
            standing = self._after(standing, self._value(value), ranges_from_json(ranges), stored.item)
        return standing

    def _stand(self, stored: Stored, before: Standing, after: Standing, seq: int) -> None:
        answer = after.answer or Answer(None)
        is_whole = after.answer is not None and answer.ranges is None
        is_open = not is_whole and any(map(after.leaves_open, self.passages(stored.item)))
        self._database.run(
            "INSERT OR REPLACE INTO standing VALUES (?, ?, ?, ?, ?, ?)",
            *(stored.original, seq, is_open),
            *(to_json(after.skipped or None), to_json(answer.ranges), to_json(answer.value)),
        )
        change = Counter(self._labels(after))
        change.subtract(self._labels(before))
        for label, uses in change.items():
            self._database.run(
                "INSERT INTO label_uses VALUES (?, ?) ON CONFLICT DO UPDATE SET uses = uses + excluded.uses",
                *(label, uses),
            )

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
