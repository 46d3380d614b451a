"""Writing the history. States, counts and names follow in the same transaction."""

import time
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, takewhile
from typing import Any

from dreamlabel.core.items import Answer, Item, Passage, Range
from dreamlabel.core.ranges import meet, touched
from dreamlabel.core.tasks import Task
from dreamlabel.core.words import split_words
from dreamlabel.store import lateness
from dreamlabel.store.action import Action, Outcome
from dreamlabel.store.database import Database
from dreamlabel.store.history import History, HistoryRow
from dreamlabel.store.items import Items, Stored, to_json
from dreamlabel.store.label_changes import LabelChanges
from dreamlabel.store.origins import IMPORTED, NEW_LABEL, OUTSIDE, OVERLAP, REVISITS, UNASKED
from dreamlabel.store.state import REMOVED, TextState


class Recorder:
    """Call it inside a transaction."""

    def __init__(
        self, database: Database, history: History, items: Items, label_changes: LabelChanges, task: Task
    ) -> None:
        self._database, self._history, self._items = database, history, items
        self._label_changes, self._task = label_changes, task

    def plan(self, action: Action) -> list[tuple[Action, int | None]]:
        """What `record` would store, each with the answer beside which it is a second opinion."""
        if action.chosen_by is None and self._history.handouts.asks_again(
            action.stored.original, action.ranges
        ):
            action = replace(action, chosen_by=NEW_LABEL)
        parts = [
            (part, self._first_opinion(part)) for part in lateness.judge(action, self._history, self._task)
        ]
        return [(part, checks) for part, checks in parts if self._is_news(part, checks)]

    def record(self, action: Action, request: str | None = None) -> Outcome:
        outcome = Outcome.KNOWN
        for part, checks in reversed(self.plan(action)):  # a late part first, since it carries the request
            if outcome is not Outcome.LATE:
                outcome = Outcome.LATE if part.is_late and not self._agrees(part) else Outcome.TAKEN
            self._store(part, checks, request)
            request = request and f"{request}+"
        return outcome

    def undo(self, row: HistoryRow, annotator: str, request: str | None = None) -> None:
        with self.following([row.original]):
            self._take_back(row.seq, annotator, request, item=row.item, original=row.original)

    def undo_skips(self, annotator: str) -> None:
        query = "SELECT seq FROM live WHERE kind = 'skip' AND checks IS NULL"
        for row in filter(None, [self._history.at(seq) for (seq,) in self._database.rows(query)]):
            self.undo(row, annotator)

    def relabel(self, kind: str, change: dict[str, Any], annotator: str, request: str | None) -> None:
        """Give every use of the labels `change["old"]` the name `change["new"]`, or none."""
        with self.following(self._using(change["old"]), is_news=False):
            self._append(kind, annotator, request, value=to_json(change), chosen_by=UNASKED)

    def undo_relabel(self, seq: int, annotator: str, request: str | None) -> None:
        names = [name for change in self._label_changes.at(seq) for name in (change.old, change.new) if name]
        with self.following(self._using(names), is_news=False):
            self._take_back(seq, annotator, request)

    def drop(self, items: Sequence[tuple[int, int]], source: int | None, about: str, annotator: str) -> int:
        """Take out items, given as (row, original), with their imported labels; and an import's answers.

        People's answers go only with a text's last item. Returns how many answers went.
        """
        query = "SELECT DISTINCT original FROM live WHERE source = ?"
        texts = {original for _, original in items} | {each for (each,) in self._database.rows(query, source)}
        with self.following(texts):
            seq = self._append("drop", annotator, None, value=to_json(about), chosen_by=UNASKED)
            self._items.remove([row for row, _ in items], seq)
            gone = [original for original in texts if not self._items.rows_of(original, 1)]
            self._database.run("UPDATE imports SET undone = ? WHERE number = ?", seq, source)
            self._database.run(
                f"""UPDATE history SET undone = ?1 WHERE undone IS NULL AND kind IN ('answer', 'skip')
                AND (source = ?2 OR original IN (SELECT value FROM json_each(?3))
                    OR chosen_by = '{IMPORTED}' AND item IN (SELECT row FROM items WHERE removed = ?1))""",
                *(seq, source, to_json(gone)),
            )
        return self._database.value("SELECT count(*) FROM history WHERE undone = ? AND kind = 'answer'", seq)

    def undo_drop(self, seq: int, annotator: str, request: str | None) -> None:
        query = "SELECT DISTINCT original FROM history WHERE undone = ?"
        texts = {*self._items.removed_by(seq), *(each for (each,) in self._database.rows(query, seq))}
        with self.following(texts):
            self._items.restore(seq)
            undo = self._take_back(seq, annotator, request)
            self._database.run("UPDATE imports SET undone = NULL WHERE undone = ?", seq)
            self._database.run("UPDATE history SET undone = NULL, restored = ? WHERE undone = ?", undo, seq)

    def add_item(self, item: Item) -> Stored:
        """It may have the text of removed ones. That is then open again."""
        stored = self._items.insert(item)
        if stored.original != stored.row and self._history.state(stored.original) is REMOVED:
            self._stand(stored, TextState(), self._history.last_seq)
        return stored

    @contextmanager
    def following(self, texts: Iterable[int], *, is_news: bool = True) -> Iterator[None]:
        """Work out these texts afresh after the block. If it is no news, they keep their place in lists."""
        texts, counts = sorted(texts), self._history.counts
        steps = Counter[str]()
        for original in texts:
            steps.subtract(self._tally(original))
        yield
        for original in texts:
            stored, state = self._items.at(original), REMOVED
            if self._items.rows_of(original, 1):
                state = self._history.replay(stored.item, self._history.on(original))
            self._stand(
                stored, state, self._history.last_seq if is_news else self._history.last_change(original)[0]
            )
            steps.update(self._tally(original))
        counts.change("total", steps)

    def rebuild(self) -> None:
        """Work out all that follows from the items and the history, from nothing."""
        for table in "states", "counts", "names":
            self._database.run(f"DELETE FROM {table}")
        self._items.recount()
        query = "SELECT original FROM history WHERE item UNION SELECT original FROM items WHERE removed"
        with self.following(texts := [original for (original,) in self._database.rows(query)]):
            for original in texts:  # `following` takes off each text's earlier share, which is gone here
                self._history.counts.change("total", self._tally(original))

    def recount(self) -> None:
        """Work out the totals of answers afresh."""
        totals, steps = self._history.counts.totals(), Counter[str]()
        for (original,) in list(self._database.rows("SELECT original FROM states")):
            steps.update(self._tally(original))
        steps.subtract({name: getattr(totals, name) for name in ("answers", "imported", "answered")})
        self._history.counts.change("total", steps)

    def _store(self, action: Action, checks: int | None, request: str | None) -> None:
        history, stored, is_answer = self._history, action.stored, action.value is not None
        judged = action.ranges or ((0, len(stored.item.text)),)
        # Splitting each text of a large import would double its time.
        passages = [] if action.chosen_by == IMPORTED else history.passages(stored.item)
        read = _passages_in(passages, judged)
        alone = TextState(Answer([], action.ranges))
        starts = [part.start for part in read if not alone.rest_of(part)]
        # A question of format 1 may begin where no passage does now.
        asked_by = history.handouts.take_back(stored.original, [*starts, judged[0][0]] if read else [])
        chosen_by = action.chosen_by or asked_by or UNASKED
        is_first = is_answer and not self._has_own_answer(stored)
        seq = self._append(
            "answer" if is_answer else "skip",
            action.annotator,
            request,
            item=stored.row,
            original=stored.original,
            checks=checks,
            chosen_by=chosen_by,
            ranges=to_json(action.ranges),
            value=to_json(action.value),
            source=action.source,
            seconds=action.seconds,
            words=_timed_words(action),
            seen=action.seen,
            is_late=action.is_late,
        )
        is_fresh = is_answer and chosen_by not in REVISITS and checks is None
        counted = {"answers": is_fresh, "imported": is_fresh and chosen_by == IMPORTED, "answered": is_first}
        history.counts.change("total", counted)
        if history.names and is_fresh:
            history.names.note_unmarked(read, action.value, judged)
        if is_answer or checks is None:  # else someone declined to give a second opinion
            before = history.state(stored.original)
            after = before.after(action.value, action.ranges, stored.item, self._task, is_late=action.is_late)
            self._stand(stored, after, seq, action.ranges)

    def _append(self, kind: str, annotator: str, request: str | None, **facts: Any) -> int:
        facts |= {"kind": kind, "annotator": annotator, "request": request, "time": time.time()}
        query = f"INSERT INTO history ({', '.join(facts)}) VALUES ({', '.join('?' * len(facts))})"
        return self._database.run(query, *facts.values())

    def _take_back(self, seq: int, annotator: str, request: str | None, **facts: Any) -> int:
        undo = self._append("undo", annotator, request, undoes=seq, **facts)
        self._database.run("UPDATE history SET undone = ? WHERE seq = ?", undo, seq)
        return undo

    def _is_news(self, action: Action, checks: int | None) -> bool:
        """False for an action that would change nothing, as when it is sent twice."""
        history, stored = self._history, action.stored
        if action.chosen_by == OUTSIDE:
            return True
        if action.is_late:
            said = (row for row in history.rows_about(stored) if row.annotator == action.annotator)
            if any(row.is_late and history.says(row, Answer(action.value, action.ranges)) for row in said):
                return False
            first = history.at(checks)
            is_opinion = action.chosen_by not in (IMPORTED, *REVISITS)
            return not self._agrees(action) or bool(
                is_opinion and first and first.annotator != action.annotator
            )
        if checks is not None or action.chosen_by in REVISITS:
            return True
        if action.value is None and action.chosen_by == OVERLAP:
            return False  # the answer that it was to check has been taken back

        def changes(state: TextState) -> bool:
            return state.after(action.value, action.ranges, stored.item, self._task) != state

        now = history.state(stored.original)
        is_unknown = action.value is not None and not (now.answer and meet(now.answer.ranges, action.ranges))
        return is_unknown or changes(now) or (action.value is not None and changes(history.own_state(stored)))

    def _agrees(self, action: Action) -> bool:
        now = self._history.state(action.stored.original).answer
        return now is None or lateness.agrees(self._task, now, Answer(action.value, action.ranges))

    def _first_opinion(self, action: Action) -> int | None:
        """The answer that stands on the same words, if this one is late or a colleague's is there."""
        is_opinion = action.chosen_by == OVERLAP or (
            action.value is not None and action.chosen_by not in (IMPORTED, *REVISITS)
        )
        now = self._history.state(action.stored.original).answer
        if not (is_opinion or action.is_late) or now is None or not meet(now.ranges, action.ranges):
            return None
        first = self._history.latest(action.stored.original, action.ranges)
        is_colleagues = first and first.annotator != action.annotator and first.chosen_by != IMPORTED
        return first.seq if first and (is_colleagues or action.is_late) else None

    def _has_own_answer(self, stored: Stored) -> bool:
        """Only the removal of a label leaves an item that has answers unanswered."""
        answers = (
            row for row in self._history.rows_about(stored, newest_first=True) if row.value is not None
        )
        if (last := next(answers, None)) is None or (
            not last.is_late and self._history.today(last) is not None
        ):
            return last is not None
        return self._history.replay(stored.item, self._history.rows_about(stored)).answer is not None

    def _tally(self, original: int) -> Counter[str]:
        """What a text adds to the totals of answers."""
        rows, by_item = list(self._history.on(original)), defaultdict(list)
        if not rows:
            return Counter()
        counted, item = {row.seq for row in rows}, self._items.at(original).item
        for row in rows:
            by_item[row.item].append(row)
        # Answers that went with a removed label are no longer answers.
        for removal in (change.seq for change in self._label_changes.every() if change.kind == "remove"):
            earlier = [row for row in rows if row.seq < removal]
            if earlier and self._history.replay(item, earlier, until=removal).answer is None:
                counted -= {row.seq for row in earlier}
        # A second opinion answers a question only once the first is undone.
        fresh = [
            row
            for row in rows
            if row.value is not None
            and row.chosen_by not in REVISITS
            and row.seq in counted
            and row.checks not in counted
        ]
        owned = (by_item[row] for row in self._items.rows_of(original))
        return Counter(
            answers=len(fresh),
            imported=sum(row.chosen_by == IMPORTED for row in fresh),
            answered=sum(self._history.replay(item, own).answer is not None for own in owned),
        )

    def _using(self, labels: Sequence[str]) -> set[int]:
        """The texts whose answers may have one of these labels, perhaps by a former name."""
        names = set(labels)
        for old, new in reversed(self._label_changes.former_names()):
            if new in names:
                names.add(old)
        query = "SELECT original FROM live WHERE instr(value, ?)"
        return {original for name in names for (original,) in self._database.rows(query, to_json(name))}

    def _stand(
        self, stored: Stored, after: TextState, seq: int, changed: Sequence[Range] | None = None
    ) -> None:
        """Keep a text's new state. Only the `changed` part is gone through, since the text may be a book."""
        history, start = self._history, changed[0][0] if changed else 0
        before, (_, was_open) = history.state(stored.original), history.last_change(stored.original)
        is_open = False
        if after is not REMOVED and not after.is_whole:
            passages = history.passages(stored.item)
            here = bisect_right(passages, start, key=lambda part: part.end)
            is_open = any(map(after.leaves_open, chain(passages[here:], passages[:here])))
        history.keep_state(stored.original, after, seq, is_open)
        then, now = (self._facts(state, changed) for state in (before, after))
        uses = Counter(label for _, label in now - then)
        uses.subtract(label for _, label in then - now)
        history.counts.change("label", uses)
        totals = Counter[str]()
        for state, has_more, step in (before, was_open, -1), (after, is_open, 1):
            if state is not REMOVED:
                totals.update(closed=step * (not has_more), skipped=step * bool(state.skipped))
        history.counts.change("total", totals)
        if history.names:
            history.names.follow(stored.item.text, then - now, now - then)

    def _facts(self, state: TextState, near: Sequence[Range] | None) -> set[Any]:
        if state.answer is None:
            return set()
        value = state.answer.value
        if near is not None:
            found = touched(value, near[0][0], near[-1][1])
            value = value[found.start : found.stop]
        return self._task.facts(value)


def _passages_in(passages: Sequence[Passage], ranges: Sequence[Range]) -> list[Passage]:
    first = bisect_right(passages, ranges[0][0], key=lambda part: part.end)
    near = takewhile(lambda part: part.start < ranges[-1][1], passages[first:])
    return [part for part in near if meet(ranges, [(part.start, part.end)])]


def _timed_words(action: Action) -> int | None:
    if action.seconds is None or action.chosen_by in REVISITS:
        return None
    text = action.stored.item.text
    return sum(len(split_words(text[start:end])) for start, end in action.ranges or ((0, len(text)),))
