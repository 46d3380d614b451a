"""Working for another labelling tool, which has texts and annotations of its own."""

from dataclasses import replace
from uuid import uuid4

from dreamlabel.formats import Record
from dreamlabel.project import actions
from dreamlabel.project.file_marks import ANSWER, Mark
from dreamlabel.store.action import Action, Outcome
from dreamlabel.store.history import HistoryRow
from dreamlabel.store.items import Stored
from dreamlabel.store.origins import OUTSIDE
from dreamlabel.store.store import Store


class Annotations:
    def __init__(self, store: Store, annotator: str) -> None:
        self._store, self._annotator, self.task = store, annotator, store.task

    @property
    def model_version(self) -> str:
        """It changes whenever the model may have."""
        return f"dreamlabel-{self._store.history.last_seq}.{self._store.label_changes.version}"

    def take(self, record: Record, key: str) -> Outcome:
        """An annotation becomes an answer, in place of its earlier version. A new text becomes an item."""
        store, item = self._store, record.item
        with store.transaction():
            stored = None if item.id is None else store.items.find(item.id)
            if stored is None or stored.item.text != item.text:
                stored = store.items.with_text(item) or store.recorder.add_item(replace(item, id=None))
            mark, earlier = Mark.own(record, store.history.digest), store.history.with_request_key(key)
            is_exported = mark and not earlier and mark.kind == ANSWER
            if mark and is_exported and mark.is_untouched(record, stored.item, store.task):
                return Outcome.KNOWN
            checked = actions.check(store, stored, record.value, None, mark.seq if mark else None)
            if (
                earlier
                and earlier[-1].original == stored.original
                and store.history.says(earlier[-1], checked)
            ):
                return Outcome.KNOWN
            seen = self._seen(stored, earlier, mark)
            action = Action(stored, checked.value, checked.ranges, OUTSIDE, self._annotator, seen=seen)
            outcome = store.recorder.record(action, request=f"{key}/{uuid4().hex}")
            self._undo(earlier)
            return outcome

    def withdraw(self, key: str) -> None:
        with self._store.transaction():
            self._undo(self._store.history.with_request_key(key))

    def _seen(self, stored: Stored, earlier: list[HistoryRow], mark: Mark | None) -> int:
        """The tool shows its own annotation and what we exported to it, and no answer given here since."""
        if earlier:
            return (earlier[-1].seen or 0) if any(row.is_late for row in earlier) else earlier[-1].seq
        if mark:
            return mark.seq
        first = next(self._store.history.peoples_answers(stored.original), None)
        return first.seq - 1 if first else self._store.history.last_seq

    def _undo(self, rows: list[HistoryRow]) -> None:
        for row in rows:
            self._store.recorder.undo(row, self._annotator)
