"""Answers, skips and undos: an append-only history, and where it leaves each text."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from dreamlabel.core.items import Answer, Item, Passage, Range, Span
from dreamlabel.core.ranges import meet
from dreamlabel.core.tasks import Task
from dreamlabel.core.words import split_words
from dreamlabel.store.counts import Counts
from dreamlabel.store.database import Database
from dreamlabel.store.handouts import Handouts
from dreamlabel.store.items import Items, Stored, ranges_from_json, to_json
from dreamlabel.store.label_changes import LabelChanges
from dreamlabel.store.names import Names
from dreamlabel.store.origins import IMPORTED, OUTSIDE, OVERLAP, OWNER, REVISITS, UNASKED
from dreamlabel.store.state import TextState


@dataclass(frozen=True)
class Action:
    """An answer, or a skip if it has no value."""

    stored: Stored
    value: Any
    ranges: tuple[Range, ...] | None
    chosen_by: str | None = None
    annotator: str = OWNER
    seconds: float | None = None


class HistoryRow(NamedTuple):
    """An answer or a skip as the history has it, in the labels of its time."""

    seq: int
    item: int
    original: int
    checks: int | None
    chosen_by: str
    annotator: str
    time: float
    ranges: tuple[Range, ...] | None
    value: Any


class History:
    """Call whatever writes inside a transaction."""

    def __init__(self, database: Database, items: Items, label_changes: LabelChanges, task: Task) -> None:
        self._database, self._items, self._label_changes, self._task = database, items, label_changes, task
        self.counts, self.handouts = Counts(database), Handouts(database)
        self.names = Names(database) if task.name == "spans" else None
        # Splitting a book takes seconds, and its passages are asked one after another.
        self._passages = lru_cache(maxsize=32)(lambda text, tokens: task.passages(Item(text, tokens=tokens)))

    @property
    def last_seq(self) -> int:
        return self._database.value("SELECT max(seq) FROM history") or 0

    def passages(self, item: Item) -> list[Passage]:
        return self._passages(item.text, item.tokens)

    def passage_at(self, item: Item, position: int) -> Passage:
        passages = self.passages(item)
        return next((part for part in passages if part.end > position), passages[-1])

    def has_request(self, request: str | None) -> bool:
        return self._database.row("SELECT 1 FROM history WHERE request = ?", request) is not None

    def is_news(self, action: Action) -> bool:
        """False for an action that would change nothing, as when it is sent twice."""
        stored = action.stored
        standings = [self.standing(stored.original)]
        if action.value is not None and standings[0].answer is not None:
            standings.append(self._own(stored))
        return any(
            now.after(action.value, action.ranges, stored.item, self._task) != now for now in standings
        )

    def record(self, action: Action, request: str | None = None) -> bool:
        """Store an action, if it is news."""
        stored, before = action.stored, self.standing(action.stored.original)
        checks = self._first_opinion(action, before)
        if checks is None and action.chosen_by not in (*REVISITS, OUTSIDE) and not self.is_news(action):
            return False
        if action.value is None and action.chosen_by == OVERLAP and checks is None:
            return False  # the answer that it was to check has been taken back
        judged = action.ranges or ((0, len(stored.item.text)),)
        # Splitting each text of a large import would double its time.
        passages = [] if action.chosen_by == IMPORTED else self.passages(stored.item)
        read = [part for part in passages if meet(judged, [(part.start, part.end)])]
        asked_by = self.handouts.take_back(stored.original, read)
        chosen_by = action.chosen_by or asked_by or UNASKED
        facts = stored.row, stored.original, checks, chosen_by, action.annotator, time.time()
        is_first = action.value is not None and not self._has_own_answer(stored)
        seq = self._database.run(
            """INSERT INTO history (item, original, checks, chosen_by, annotator, time, ranges, value, kind,
            seconds, words, request) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
            *(*facts, to_json(action.ranges), to_json(action.value)),
            *("skip" if action.value is None else "answer", action.seconds, _timed_words(action), request),
        )
        deed = HistoryRow(seq, *facts, action.ranges, action.value)
        is_fresh = self._is_fresh(deed)
        counted = {"answers": is_fresh, "imported": chosen_by == IMPORTED, "answered": is_first}
        self.counts.change("total", counted)
        if self.names and is_fresh:
            self.names.note_unmarked(read, action.value, judged)
        self._stand(stored, before, self._after(before, deed, stored), seq)
        return True

    def last_undoable(self, annotator: str) -> int | None:
        return self._database.value(
            f"""SELECT seq FROM live WHERE annotator = ? AND chosen_by != '{IMPORTED}'
            ORDER BY seq DESC LIMIT 1""",
            annotator,
        )

    def undo(self, seq: int, annotator: str, request: str | None = None) -> HistoryRow:
        """Take an action back, and return it."""
        (deed,) = self._rows("seq = ?", seq)
        stored = self._items.at(deed.item)
        was_answered, answers = self._has_own_answer(stored), self._count_answers(stored)
        undo_seq = self._database.run(
            """INSERT INTO history (item, original, kind, undoes, annotator, time, request)
            VALUES (?, ?, 'undo', ?, ?, ?, ?)""",
            *(stored.row, stored.original, seq, annotator, time.time(), request),
        )
        replayed = self._replay(stored, "original = ?", stored.original)
        self._stand(stored, self.standing(stored.original), replayed, undo_seq)
        answered = self._has_own_answer(stored) - was_answered
        self.counts.change("total", {"answers": self._count_answers(stored) - answers, "answered": answered})
        return deed

    def undo_skips(self, annotator: str) -> None:
        for deed in list(self._rows("kind = 'skip' AND checks IS NULL")):
            self.undo(deed.seq, annotator)

    def relabel(self, kind: str, old: str, new: str | None, annotator: str, request: str | None) -> None:
        """Give every use of a label another name, or none."""
        # Only a removal can leave an item unanswered. Its answer may have used the label by a former name.
        names = [] if new else [old, *(change.old for change in self._label_changes.every())]
        query = "SELECT item FROM live WHERE instr(value, ?)"
        users = {row for name in names for (row,) in self._database.rows(query, to_json(name))}

        def answered() -> int:
            return sum(self._has_own_answer(self._items.at(row)) for row in users)

        was_answered = answered()
        self._label_changes.add(kind, old, new, annotator, request)
        self.counts.change("total", {"answered": answered() - was_answered})
        query = "SELECT original, seq FROM standing WHERE instr(value, ?)"
        for original, seq in list(self._database.rows(query, to_json(old))):
            before = self.standing(original)
            self._stand(self._items.at(original), before, before.relabelled(old, new, self._task), seq)

    def at(self, seq: int | None) -> HistoryRow | None:
        return next(self._rows("seq = ?", seq), None)

    def answers_on(self, original: int) -> Iterator[HistoryRow]:
        return self._rows("original = ? AND kind = 'answer' ORDER BY seq", original)

    def answers_in_order(self) -> Iterator[HistoryRow]:
        """Imported ones come first, shuffled, since a file may be sorted by label."""
        shuffled = "-1 - (SELECT shuffle FROM items WHERE row = live.original)"
        return self._rows(f"kind = 'answer' ORDER BY iif(chosen_by = '{IMPORTED}', {shuffled}, seq)")

    def second_opinions(self) -> Iterator[HistoryRow]:
        return self._rows("checks IS NOT NULL AND kind = 'answer' ORDER BY checks")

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

    def with_request_key(self, key: str) -> list[HistoryRow]:
        # The character after "/" is "0", so these are the requests that begin with the key.
        return list(self._rows("request > ? AND request < ?", f"{key}/", f"{key}0"))

    def _rows(self, condition: str, *values: Any) -> Iterator[HistoryRow]:
        """The answers and skips that have not been undone and meet an SQL condition."""
        for *facts, ranges, value in self._database.rows(
            f"SELECT {', '.join(HistoryRow._fields)} FROM live WHERE {condition}", *values
        ):
            yield HistoryRow._make([*facts, ranges_from_json(ranges), self._value(value)])

    def latest(self, original: int, ranges: Sequence[Range] | None) -> HistoryRow | None:
        """The last answer about any of these parts of a text."""
        answers = self._rows("original = ? AND kind = 'answer' ORDER BY seq DESC", original)
        return next((deed for deed in answers if meet(deed.ranges, ranges)), None)

    def standing(self, original: int) -> TextState:
        found = self._database.row("SELECT value, ranges, skipped FROM standing WHERE original = ?", original)
        return TextState() if found is None else self._standing(*found)

    def changes(self, after: int) -> list[Sequence[int]]:
        """(seq, original) for the texts that changed after `after`, earliest first."""
        return list(
            self._database.rows("SELECT seq, original FROM standing WHERE seq > ? ORDER BY seq", after)
        )

    def own_answer(self, stored: Stored) -> Answer | None:
        """What was said of this very item, leaving its repeats aside. A correction is meant for them all."""
        return self._own(stored).answer

    def answer_for(self, stored: Stored) -> Answer | None:
        """An item's own answer, if that is about the whole text; else all that was said of that text."""
        shared = self.standing(stored.original).answer
        own = self.own_answer(stored) if shared else None
        return own if own and own.ranges is None else shared

    def author(self, original: int) -> HistoryRow | None:
        """A text's last answer, leaving aside those that only confirmed the one before."""
        found = None
        for deed in self._rows("original = ? AND kind = 'answer' ORDER BY seq DESC", original):
            if found and not (found.chosen_by in REVISITS and self.says(deed, found)):
                break
            found = deed
        return found

    def says(self, deed: HistoryRow, other: HistoryRow | Answer) -> bool:
        """Whether two answers are the same in today's labels."""
        values = [
            self._label_changes.since_action(one.value, one.seq) if isinstance(one, HistoryRow) else one.value
            for one in (deed, other)
        ]
        is_comparable = deed.ranges == other.ranges and None not in values
        return is_comparable and self._task.facts(values[0]) == self._task.facts(values[1])

    def _is_fresh(self, deed: HistoryRow) -> bool:
        """Whether it answers a question. A second opinion does so only once the first is undone."""
        is_second = deed.checks is not None and any(self._rows("seq = ?", deed.checks))
        return deed.value is not None and deed.chosen_by not in REVISITS and not is_second

    def _count_answers(self, stored: Stored) -> int:
        return sum(map(self._is_fresh, self._rows("original = ?", stored.original)))

    def _first_opinion(self, action: Action, before: TextState) -> int | None:
        """The colleague's answer about the same words, if there is one."""
        is_opinion = action.chosen_by == OVERLAP or (
            action.value is not None and action.chosen_by not in (IMPORTED, *REVISITS)
        )
        if not is_opinion or before.answer is None or not meet(before.answer.ranges, action.ranges):
            return None
        first = self.latest(action.stored.original, action.ranges)
        is_colleagues = first and first.annotator != action.annotator and first.chosen_by != IMPORTED
        return first.seq if first and is_colleagues else None

    def _has_own_answer(self, stored: Stored) -> bool:
        return self._replay(stored, "item = ?", stored.row).answer is not None

    def _own(self, stored: Stored) -> TextState:
        corrections = f"original = ? AND chosen_by IN {REVISITS}"
        return self._replay(stored, f"item = ? OR ({corrections})", stored.row, stored.original)

    def _replay(self, stored: Stored, condition: str, *values: Any) -> TextState:
        standing, deeds = TextState(), list(self._rows(f"{condition} ORDER BY seq", *values))
        changes = self._label_changes.every() if deeds else []
        for deed in [*deeds, None]:
            while changes and (deed is None or changes[0].after < deed.seq):
                change = changes.pop(0)
                standing = standing.relabelled(change.old, change.new, self._task)
            standing = standing if deed is None else self._after(standing, deed, stored)
        return standing

    def _after(self, standing: TextState, deed: HistoryRow, stored: Stored) -> TextState:
        if deed.value is None and deed.checks is not None:
            return standing  # someone declined to give a second opinion
        return standing.after(deed.value, deed.ranges, stored.item, self._task)

    def _stand(self, stored: Stored, before: TextState, after: TextState, seq: int) -> None:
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
        if self.names:
            self.names.follow(stored.item.text, before, after)

    def _labels(self, standing: TextState) -> Iterator[str]:
        return (label for _, label in (self._task.facts(standing.answer.value) if standing.answer else ()))

    def _standing(self, value: str | None, ranges: str | None, skipped: str | None) -> TextState:
        answer = None if value is None else Answer(self._value(value), ranges_from_json(ranges))
        return TextState(answer, ranges_from_json(skipped) or ())

    def _value(self, stored: str | None) -> Any:
        value = self._database.parsed(stored)
        return [Span(*span) for span in value] if value and self._task.by_word else value


def _timed_words(action: Action) -> int | None:
    if action.seconds is None or action.chosen_by in REVISITS:
        return None
    text = action.stored.item.text
    return sum(len(split_words(text[start:end])) for start, end in action.ranges or ((0, len(text)),))
