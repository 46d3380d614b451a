"""What the answers in a file change, given all that has happened since it was written."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Answer
from dreamlabel.core.labels import LabelSet, RemovedLabel
from dreamlabel.core.ranges import meet
from dreamlabel.formats import Record
from dreamlabel.project.dating import Dating
from dreamlabel.project.file_marks import QUESTION, Mark, given_value
from dreamlabel.project.file_notes import FileNotes
from dreamlabel.project.label_names import labels_as_of, spelling
from dreamlabel.project.parts import Part, whole_id
from dreamlabel.project.sheet_authors import Filled, SheetAuthors, addressee
from dreamlabel.store.action import Action
from dreamlabel.store.history import HistoryRow
from dreamlabel.store.items import Stored
from dreamlabel.store.origins import EDITED, IMPORTED, OWNER
from dreamlabel.store.store import Store

_QUESTION_COLUMNS = {"suggestion", "why"}


@dataclass
class Imported:
    """What an import did."""

    items: int = 0  # new items
    repeats: int = 0  # of those, the ones whose text was there already
    known: int = 0  # rows whose id and text were both there already
    answers: int = 0
    replaced: int = 0  # of those, the ones that changed an earlier answer
    unchanged: int = 0  # answers that had been given before
    blank: int = 0  # rows of an answer file that were left unanswered
    notes: list[str] = field(default_factory=list)
    late: list[str] = field(default_factory=list)  # ids on which a newer decision stands
    ambiguous: list[str] = field(default_factory=list)  # ids whose row may be old or may be changed back
    has_new_notes: bool = False  # a text's note or flag has changed

    @property
    def is_fruitless(self) -> bool:
        return not (self.answers or self.unchanged or self.late or self.ambiguous or self.has_new_notes)


class _Change(NamedTuple):
    filled: Filled
    seen: int | None  # None until the file has been dated
    is_opinion: bool  # someone's answer to a question, as against a correction of what they were shown
    mark: Mark | None = None
    is_asked: bool = False  # the row is a sheet's


def is_question(record: Record) -> bool:
    if mark := Mark.of(record):
        return mark.kind == QUESTION
    return any(name.strip().lower() in _QUESTION_COLUMNS for name in record.item.columns)


def is_among(rows: Iterable[HistoryRow], record: Record, part: Part, store: Store) -> bool:
    """Whether one of these answers was given in the very words of this row, whatever its labels are now."""
    task = store.task
    try:
        written = part.check(
            store, given_value(record, part.item, task), record.ranges, LabelSet(is_open=True)
        )
    except DreamlabelError:
        return False
    said = spelling(written, task)
    return any(row.ranges == written.ranges and spelling(Answer(row.value), task) == said for row in rows)


class FileAnswers:
    """`read` each row that is about a known item, and then go through `actions`. It changes nothing."""

    def __init__(
        self,
        store: Store,
        file: Path | None,
        labels: LabelSet,
        done: Imported,
        annotator: str | None = None,
        *,
        is_added: bool = False,
        overrule: bool = False,
    ) -> None:
        self._store, self._history, self._done = store, store.history, done
        self._named, self._is_added, self._overrule = annotator, is_added, overrule
        self._earlier, self._source = store.imports.of_file(file), store.imports.next_number
        self._from_here = frozenset([self._source, *(each.number for each in self._earlier)])
        self._dating, self._digest_at = Dating(store, self._from_here), cache(store.history.digest)
        self.notes = FileNotes(store, self._digest_at)
        self._labels_at = cache(partial(labels_as_of, store, labels))
        self._made_from = cache(store.history.imports_made_from)
        self._changes: list[_Change] = []
        self._undecided: list[Filled] = []  # a named person's rows, of a sheet or of an export
        self._digest, self._has_blanks = blake2b(digest_size=16), False
        self.annotator = annotator or OWNER
        # The rows that were passed over, though the project has never had their answer.
        self.with_removed_label: list[str] = []
        self.about_removed_item: list[str] = []

    @property
    def digest(self) -> str:
        return self._digest.hexdigest()

    def read(self, record: Record, part: Part) -> None:
        stored, task = part.stored, self._store.task
        if (value := given_value(record, part.item, task)) is None:
            self.note_blank()
            return
        self._digest.update(ascii((record.item.id, value, record.ranges)).encode())
        mark = Mark.own(record, self._digest_at)
        if mark:
            is_untouched = mark.is_untouched(record, part.item, task)
        else:
            last = self._last_imported(stored)
            is_untouched = bool(last) and is_among(last, record, part, self._store)
        if is_untouched and not (mark and self._has_changed(stored, mark)):
            self._done.unchanged += 1
        elif answer := self._checked(record, part, value, mark):
            filled = Filled(stored.row, stored.original, answer)
            if is_untouched and not self._overrule:
                self._pass_over(stored, is_ambiguous=not self._stands(stored, answer))
            elif is_question(record) and not self._is_added:
                self._changes.append(_Change(filled, mark.seq if mark else 0, True, mark, is_asked=True))
            elif mark:
                shown = self._history.known_at(stored.original, mark.seq)
                was_blank = not any(
                    row.value is not None and meet(row.ranges, answer.ranges) for row in shown
                )
                self._changes.append(_Change(filled, mark.seq, was_blank, mark))
            elif not self._named or "annotator" in record.item.columns:
                self._read_undated(stored, filled)
            elif record.item.text:
                self._undecided.append(filled)
            else:
                self._changes.append(_Change(filled, 0, True, is_asked=True))

    def removed_item(self, record: Record) -> Stored | None:
        """The removed item that a row is about. Another text may have its id by now."""
        items, item_id = self._store.items, whole_id(self._store, str(record.item.id))
        mark = Mark.own(record, self._digest_at)
        if (gone := items.removed_after(item_id, mark.seq if mark else 0)) is None:
            return items.removed_after(item_id, 0) if items.was_removed(item_id) else None
        now = items.find(item_id)
        is_anothers = mark and now and now.item.text not in (gone.item.text, record.item.text)
        return gone if now is None or is_anothers else None

    def note_removed(self, record: Record, gone: Stored) -> None:
        mark, said = Mark.of(record), self._history.all_on(gone.original)
        is_untouched = mark and mark.is_untouched(record, gone.item, self._store.task)
        if not is_untouched and not is_among(said, record, Part(gone, gone.item), self._store):
            self.about_removed_item.append(f"{record.place}: the item {shorten(gone.id)} was removed.")

    def note_blank(self) -> None:
        self._done.blank += not self._is_added
        self._has_blanks = True

    def actions(self) -> Iterator[Action]:
        """Record each before asking for the next."""
        self._decide()
        for change, annotator in zip(self._changes, self._annotators(), strict=True):
            (row, _, answer), seen, is_opinion, mark, _ = change
            stored, self.annotator = self._store.items.at(row), annotator
            if seen is None:
                seen = self._dating.seen(stored, had_answers=not self._has_blanks, is_added=self._is_added)
            action = Action(
                stored,
                answer.value,
                answer.ranges,
                IMPORTED if self._is_added else None if is_opinion else EDITED,
                annotator,
                seen=seen,
                source=self._source,
                lineage=self._lineage(mark),
                overrules=self._overrule,
            )
            if (not is_opinion and self._stands(stored, answer)) or self._was_said(action, change.filled):
                self._done.unchanged += 1
            else:
                yield action

    def _checked(self, record: Record, part: Part, value: Any, mark: Mark | None) -> Answer | None:
        """None for a row that uses a removed label."""
        try:
            return part.check(self._store, value, record.ranges, self._labels_at(mark.seq if mark else None))
        except RemovedLabel as error:
            is_edited = mark and mark.kind != QUESTION and not self._has_changed(part.stored, mark)
            said = self._history.all_on(part.stored.original)
            if not is_edited and is_among(said, record, part, self._store):
                self._done.unchanged += 1
            else:
                self.with_removed_label.append(f"{record.place}: {error}")
            return None

    def _read_undated(self, stored: Stored, filled: Filled) -> None:
        answer = filled.answer
        was_imported = any(self._history.says(row, answer) for row in self._last_imported(stored))
        if was_imported or self._dating.is_current(stored, answer):
            self._pass_over(stored)
        elif not self._dating.is_outdated(stored, answer):
            was_blank = self._history.latest(stored.original, answer.ranges) is None
            self._changes.append(_Change(filled, None, was_blank))
        elif self._overrule:
            self._changes.append(_Change(filled, self._history.last_seq, False))
        else:
            self._pass_over(stored, is_ambiguous=True)

    def _decide(self) -> None:
        """An export with no column of annotators is from before the team, and mostly repeats the owner."""
        rows, self._undecided = self._undecided, []
        repeated = sum(
            any(
                row.annotator == OWNER and self._history.says(row, each.answer)
                for row in self._history.ever_on(each.original)
            )
            for each in rows
        )
        if 2 * repeated <= len(rows):
            self._changes += [_Change(each, 0, True, is_asked=True) for each in rows]
            return
        self._done.notes.append(
            "Read as an edited export, since most rows have the project's own answers. Without its text "
            f"column, it would be read as {self._named}'s opinions."
        )
        for each in rows:
            self._read_undated(self._store.items.at(each.row), each)

    def _annotators(self) -> list[str]:
        """Whose each change is."""
        changes, named, handouts = self._changes, self._named, self._history.handouts
        marks = {each.mark for each in changes if each.is_asked and each.mark and not named}
        asked = {mark: addressee(self._store, mark) for mark in marks}
        names = [named or (asked.get(each.mark) if each.mark else None) for each in changes]
        holders = [
            handouts.holder(each.filled.original) if each.is_asked and not each.mark else None
            for each in changes
        ]
        before = None
        if changes and all(each.is_opinion for each in changes):
            lineage = self._lineage(changes[0].mark)
            takes = [each for each in self._earlier if each.number in lineage]
            authors = SheetAuthors(self._store, [each.filled for each in changes], takes)
            if same := authors.of_same(self.digest):
                if named not in (None, same):
                    self._note_taken(same)
                return [same] * len(changes)
            if named and named != OWNER and authors.was_begun_unnamed():
                self._note_taken(OWNER)
                return [OWNER if authors.has_said(OWNER, each.filled) else named for each in changes]
            if not any(names) and (before := authors.of_last_take()) not in (None, OWNER):
                self._done.notes.append(f"Taken as {before}'s, like the last sheet in this place.")
            if not (before or named or any(holders) or any(each.mark for each in changes)):
                before = authors.of_all_answers()
        return [name or before or holder or OWNER for name, holder in zip(names, holders, strict=True)]

    def _note_taken(self, name: str) -> None:
        self._done.notes.append(
            f"This very sheet was taken before, as {name}'s. To change that, take that import back."
        )

    def _lineage(self, mark: Mark | None) -> frozenset[int]:
        """The imports that may have been this file. One that was written at another time is another."""
        if mark is None or not self._earlier:
            return self._from_here
        return self._from_here & {self._source, *self._made_from(mark.seq)}

    def _pass_over(self, stored: Stored, *, is_ambiguous: bool = False) -> None:
        if is_ambiguous:
            self._done.ambiguous.append(stored.id)
        else:
            self._done.unchanged += 1

    def _stands(self, stored: Stored, answer: Answer) -> bool:
        now = self._history.answer_for(stored)
        return now is not None and self._store.task.includes(now, answer, stored.item)

    def _has_changed(self, stored: Stored, mark: Mark) -> bool:
        """Whether a file in this place once changed the item. This one may be it, or a fresh copy."""
        last = next(self._history.rows_about(stored, newest_first=True), None) if self._earlier else None
        return bool(last and last.seq > mark.seq and last.source in self._lineage(mark) and not last.is_late)

    def _last_imported(self, stored: Stored) -> list[HistoryRow]:
        return self._history.imported_for(stored)[-1:] if self._is_added else []

    def _was_said(self, action: Action, filled: Filled) -> bool:
        """Taking a file twice must not undo what came between, not even an undo."""
        history, seen = self._history, action.seen or 0
        undone = [
            row
            for row in history.undone_on(filled.original, seen)
            if row.source in action.lineage or (row.source and row.seen == seen)
        ]
        rows = sorted([*history.peoples_answers(filled.original, seen), *undone])
        said = [row for row in rows if filled.is_by(action.annotator, row)]
        by_this_file = [row for row in said if row.source in action.lineage]
        return any(
            history.says(row, filled.answer) and not (self._overrule and self._was_turned_down(row))
            for row in by_this_file[-1:] or said
        )

    def _was_turned_down(self, row: HistoryRow) -> bool:
        """A late answer that agreed with the one before it was never reported."""
        first = self._history.at(row.checks)
        return row.is_late and not (first and self._history.says(row, first))
