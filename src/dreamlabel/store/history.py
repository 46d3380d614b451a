"""Reading the history of answers and skips, and the state in which it leaves each text."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import chain
from typing import Any, NamedTuple

from dreamlabel.core.items import Answer, Item, Passage, Range, Span
from dreamlabel.core.ranges import meet
from dreamlabel.core.tasks import Task
from dreamlabel.store.counts import Counts
from dreamlabel.store.database import Database
from dreamlabel.store.handouts import Handouts
from dreamlabel.store.items import Items, Stored, ranges_from_json, to_json
from dreamlabel.store.label_changes import LabelChanges
from dreamlabel.store.names import Names
from dreamlabel.store.origins import IMPORTED, REVISITS
from dreamlabel.store.state import REMOVED, TextState

# As the index has it, so that a text's many imported repeats are not gone through.
_BY_PEOPLE = f"original = ? AND chosen_by != '{IMPORTED}'"
_WAS_DROPPED = "EXISTS (SELECT 1 FROM history AS later WHERE seq = history.undone AND kind = 'drop')"
# A long text's state is written again for each passage, with nearly the same spans.
_span_json: Callable[[Span], Any] = lru_cache(maxsize=2**15)(to_json)


class HistoryRow(NamedTuple):
    """An answer or a skip as the history has it, in the labels of its time. See `schema.py`."""

    seq: int
    item: int
    original: int
    checks: int | None
    chosen_by: str
    annotator: str
    time: float
    seen: int | None
    is_late: bool
    source: int | None
    undone: int | None
    ranges: tuple[Range, ...] | None
    value: Any


class History:
    """Unless a method says otherwise, it leaves out what was taken back."""

    def __init__(self, database: Database, items: Items, label_changes: LabelChanges, task: Task) -> None:
        self._database, self._items, self._label_changes, self._task = database, items, label_changes, task
        self.counts, self.handouts = Counts(database), Handouts(database)
        self.names = Names(database) if task.name == "spans" else None
        # Splitting a book takes seconds, and its passages are asked one after another.
        self._passages = lru_cache(maxsize=32)(lambda text, tokens: task.passages(Item(text, tokens=tokens)))
        self._parsed: tuple[object, TextState] = (None, TextState())  # the same holds for its state

    @property
    def last_seq(self) -> int:
        return self._database.value("SELECT max(seq) FROM history") or 0

    def digest(self, seq: int) -> str:
        """Of all that had been done up to that point. The same work gives the same, whenever it was done."""
        digest, query = (
            blake2b(digest_size=4),
            "SELECT seq, item, undoes, value, ranges FROM history WHERE seq <= ?",
        )
        for row in self._database.rows(query, seq):
            digest.update(repr(row).encode())
        return digest.hexdigest()

    def passages(self, item: Item) -> list[Passage]:
        return self._passages(item.text, item.tokens)

    def passage_at(self, item: Item, position: int) -> Passage:
        passages = self.passages(item)
        return passages[min(bisect_right(passages, position, key=lambda part: part.end), len(passages) - 1)]

    def has_request(self, request: str | None) -> bool:
        return self._database.row("SELECT 1 FROM history WHERE request = ?", request) is not None

    def with_request(self, request: str | None) -> HistoryRow | None:
        return next(self._rows("request = ?", request), None)

    def with_request_key(self, key: str) -> list[HistoryRow]:
        # The character after "/" is "0", so these are the requests that begin with the key.
        return list(self._rows("request > ? AND request < ? ORDER BY seq", f"{key}/", f"{key}0"))

    def last_undoable(self, annotator: str) -> int | None:
        return self._database.value(
            f"""SELECT seq FROM history WHERE annotator = ? AND chosen_by != '{IMPORTED}' AND undone IS NULL
            ORDER BY seq DESC LIMIT 1""",
            annotator,
        )

    def at(self, seq: int | None) -> HistoryRow | None:
        return next(self._rows("seq = ?", seq), None)

    def on(self, original: int) -> Iterator[HistoryRow]:
        return self._rows("original = ? ORDER BY seq", original)

    def known_at(self, original: int, seq: int) -> Iterator[HistoryRow]:
        """The rows that stood at that point, whatever has become of them."""
        stood = "original = ?1 AND ifnull(restored, seq) <= ?2 AND ifnull(undone, ?2 + 1) > ?2"
        condition = f"{stood} AND kind IN ('answer', 'skip') ORDER BY seq"
        return self._rows(condition, original, seq, table="history")

    def ever_on(self, original: int) -> Iterator[HistoryRow]:
        """A text's answers, newest first, with those that a person undid."""
        condition = f"original = ? AND kind = 'answer' AND NOT {_WAS_DROPPED} ORDER BY seq DESC"
        return self._rows(condition, original, table="history")

    def all_on(self, original: int) -> Iterator[HistoryRow]:
        """Every answer that a text has had, newest first, whatever became of it."""
        return self._rows("original = ? AND kind = 'answer' ORDER BY seq DESC", original, table="history")

    def from_import(self, number: int) -> Iterator[HistoryRow]:
        return self._rows("source = ? ORDER BY seq", number)

    def imports_made_from(self, seq: int) -> set[int]:
        """Those with an answer that was made from that state."""
        query = "SELECT DISTINCT source FROM history WHERE seq > ?1 AND seen = ?1 AND source IS NOT NULL"
        return {number for (number,) in self._database.rows(query, seq)}

    def undone_on(self, original: int, after: int) -> Iterator[HistoryRow]:
        """The answers after that point that a person undid, oldest first."""
        condition = f"original = ? AND seq > ? AND kind = 'answer' AND undone AND NOT {_WAS_DROPPED}"
        return self._rows(f"{condition} ORDER BY seq", original, after, table="history")

    def answers_on(self, original: int, after: int = 0) -> Iterator[HistoryRow]:
        return self._rows("original = ? AND seq > ? AND kind = 'answer' ORDER BY seq", original, after)

    def peoples_answers(self, original: int, after: int = 0) -> Iterator[HistoryRow]:
        return self._rows(f"{_BY_PEOPLE} AND seq > ? AND kind = 'answer' ORDER BY seq", original, after)

    def imported_for(self, stored: Stored) -> list[HistoryRow]:
        return list(self._rows(f"item = ? AND chosen_by = '{IMPORTED}' ORDER BY seq", stored.row))

    def answers_in_order(self) -> Iterator[HistoryRow]:
        """Imported ones come first, shuffled, since a file may be sorted by label."""
        shuffled = "-1 - (SELECT shuffle FROM items WHERE row = live.original)"
        return self._rows(f"kind = 'answer' ORDER BY iif(chosen_by = '{IMPORTED}', {shuffled}, seq)")

    def with_second_opinions(self) -> list[int]:
        """The texts that have one, by the age of the answer that it is about."""
        query = "SELECT original FROM live WHERE checks IS NOT NULL AND kind = 'answer' ORDER BY checks"
        return list(dict.fromkeys(original for (original,) in self._database.rows(query)))

    def unchecked(self, first: int, last: int, share: float, annotator: str) -> Iterator[HistoryRow]:
        """A `share` of colleagues' answers in these seqs that have no second opinion, nor this one's skip."""
        # Steps of the golden ratio pick an even share of any stretch of the history.
        return self._rows(
            f"""seq BETWEEN ? AND ? AND seq * 40503 % 65536 < ? * 65536 AND kind = 'answer'
            AND checks IS NULL AND annotator != ? AND chosen_by NOT IN {(IMPORTED, *REVISITS)}
            AND NOT EXISTS (SELECT 1 FROM live AS other
                WHERE other.checks = live.seq AND (other.kind = 'answer' OR other.annotator = ?))
            ORDER BY seq""",
            *(first, last, share, annotator, annotator),
        )

    def latest(self, original: int, ranges: Sequence[Range] | None) -> HistoryRow | None:
        """The answer that stands on any of these parts of a text."""
        return next((row for row in self._in_force(original) if meet(row.ranges, ranges)), None)

    def author(self, original: int) -> HistoryRow | None:
        """A text's last answer, leaving aside those that only confirmed the one before."""
        found = None
        for row in self._in_force(original):
            if found and not (found.chosen_by in REVISITS and self.says(row, found)):
                break
            found = row
        return found

    def today(self, row: HistoryRow) -> Any:
        """A row's value in today's labels; None if nothing is left of it."""
        return self._label_changes.since(row.value, row.seq)

    def says(self, row: HistoryRow, other: HistoryRow | Answer) -> bool:
        """Whether two answers are the same in today's labels."""
        if row.ranges != other.ranges:
            return False
        values = self.today(row), self.today(other) if isinstance(other, HistoryRow) else other.value
        return None not in values and self._task.facts(values[0]) == self._task.facts(values[1])

    def state(self, original: int) -> TextState:
        query = "SELECT value, ranges, skipped, is_removed FROM states WHERE original = ?"
        if (found := self._database.row(query, original)) is None:
            return TextState()
        if found != (parsed := self._parsed)[0]:
            value, ranges, skipped, is_removed = found
            answer = None if value is None else Answer(self._value(value), ranges_from_json(ranges))
            state = REMOVED if is_removed else TextState(answer, ranges_from_json(skipped) or ())
            self._parsed = parsed = found, state
        return parsed[1]

    def keep_state(self, original: int, state: TextState, seq: int, is_open: bool) -> None:
        answer, is_removed = state.answer or Answer(None), state is REMOVED
        skipped = None if is_removed else to_json(state.skipped or None)
        is_long = self._task.by_word and len(answer.value or ()) > 100
        value = f"[{','.join(map(_span_json, answer.value))}]" if is_long else to_json(answer.value)
        found = value, to_json(answer.ranges), skipped, is_removed
        self._database.run(
            "REPLACE INTO states (value, ranges, skipped, is_removed, original, seq, is_open) "
            "VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(*found, original, seq, is_open),
        )
        self._parsed = found, state

    def last_change(self, original: int) -> tuple[int, bool]:
        """Its seq, and whether it left something to ask."""
        found = self._database.row("SELECT seq, is_open FROM states WHERE original = ?", original)
        return (found[0], bool(found[1])) if found else (0, True)

    def changes(self, after: int) -> list[Sequence[int]]:
        """(seq, original) for the texts that changed after `after`, earliest first."""
        return list(self._database.rows("SELECT seq, original FROM states WHERE seq > ? ORDER BY seq", after))

    def own_state(self, stored: Stored) -> TextState:
        """What was said of this very item, leaving its repeats aside. A correction is meant for them all."""
        corrections = self._rows(f"{_BY_PEOPLE} AND chosen_by IN {REVISITS}", stored.original)
        rows = {row.seq: row for row in chain(self.rows_about(stored), corrections) if not row.is_late}
        return self.replay(stored.item, (rows[seq] for seq in sorted(rows)))

    def rows_about(self, stored: Stored, *, newest_first: bool = False) -> Iterator[HistoryRow]:
        return self._rows(f"item = ? ORDER BY seq {'DESC' if newest_first else ''}", stored.row)

    def own_answer(self, stored: Stored) -> Answer | None:
        shared = self.state(stored.original).answer
        return (
            self.own_state(stored).answer
            if shared and self._items.rows_of(stored.original, 2)[1:]
            else shared
        )

    def answer_for(self, stored: Stored) -> Answer | None:
        """An item's own answer, if that is about the whole text; else all that was said of that text."""
        own = self.own_answer(stored)
        return own if own and own.ranges is None else self.state(stored.original).answer

    def has_changed(self, original: int, after: int) -> bool:
        """Whether a text may look other than it did at that point, the names of its labels aside."""
        return self.last_change(original)[0] > after or bool(self._label_changes.undone_since(after))

    def replay(
        self, item: Item, rows: Iterable[HistoryRow], shown_at: int = 0, *, until: int | None = None
    ) -> TextState:
        """The state that these rows alone lead to, in today's labels or with the changes `until` a seq.

        With `shown_at`, the merges and removals that stood at that point count, even if undone since.
        """
        state, ordered = TextState(), list(rows)
        changes = self._label_changes.every() if ordered else []
        if until is not None:
            changes = [change for change in changes if change.seq <= until]
        if shown_at:
            changes = sorted(changes + self._label_changes.undone_since(shown_at), key=lambda each: each.seq)
        for row in [*ordered, None]:
            while changes and (row is None or changes[0].seq < row.seq):
                change = changes.pop(0)
                state = state.relabelled(change.old, change.new, self._task)
            if row and (row.value is not None or row.checks is None):  # else a second opinion was declined
                value = self._label_changes.unrenamed(row.value, row.seq)
                state = state.after(value, row.ranges, item, self._task, is_late=row.is_late)
        return state

    def _in_force(self, original: int) -> Iterator[HistoryRow]:
        """A text's answers, each before those that it covers. A late one lies under all the others."""
        late = []
        for row in self._rows("original = ? AND kind = 'answer' ORDER BY seq DESC", original):
            if row.is_late:
                late.append(row)
            else:
                yield row
        yield from reversed(late)

    def _rows(self, condition: str, *values: Any, table: str = "live") -> Iterator[HistoryRow]:
        for *facts, ranges, value in self._database.rows(
            f"SELECT {', '.join(HistoryRow._fields)} FROM {table} WHERE {condition}", *values
        ):
            yield HistoryRow._make([*facts, ranges_from_json(ranges), self._value(value)])

    def _value(self, stored: str | None) -> Any:
        value = self._database.parsed(stored)
        return [Span(*span) for span in value] if value and self._task.by_word else value
