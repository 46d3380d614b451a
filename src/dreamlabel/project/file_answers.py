"""What the answers in a file change, given all that has happened since it was written."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from hashlib import blake2b
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Answer
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.ranges import meet
from dreamlabel.formats import Record
from dreamlabel.project.dating import Dating
from dreamlabel.project.file_marks import QUESTION, Mark, given_value, short_hash
from dreamlabel.project.parts import Part
from dreamlabel.project.team import Team
from dreamlabel.store.action import Action
from dreamlabel.store.history import HistoryRow
from dreamlabel.store.items import Stored
from dreamlabel.store.origins import EDITED, IMPORTED, OWNER
from dreamlabel.store.store import Store

_QUESTION_COLUMNS = {"suggestion", "why"}
_EMPTY = blake2b(digest_size=16).hexdigest()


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


class _Change(NamedTuple):
    row: int
    answer: Answer
    seen: int | None  # None until the file has been dated
    is_opinion: bool  # someone's answer to a question, as against a correction of what they were shown
    whose: str | None


def is_question(record: Record) -> bool:
    if mark := Mark.of(record):
        return mark.kind == QUESTION
    return any(name.strip().lower() in _QUESTION_COLUMNS for name in record.item.columns)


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
        self._store, self._history, self._labels, self._done = store, store.history, labels, done
        self._named, self._is_added, self._overrule = annotator, is_added, overrule
        self._earlier, self._source = store.imports.of_file(file), store.imports.next_number
        self._lineage = frozenset([self._source, *(each.number for each in self._earlier)])
        self._dating, self._digest_at = Dating(store, self._lineage), cache(store.history.digest)
        self._changes: list[_Change] = []
        self._digest, self._has_blanks, self._has_marks = blake2b(digest_size=16), False, False
        self.annotator = annotator or OWNER

    @property
    def digest(self) -> str:
        return self._digest.hexdigest()

    def read(self, record: Record, part: Part) -> None:
        stored, task, mark = part.stored, self._store.task, Mark.of(record)
        if (value := given_value(record, part.item, task)) is None:
            self.note_blank()
            return
        if mark and mark.digest != self._digest_at(mark.seq):
            mark = None
        if mark and mark.is_untouched(record, part.item, task):
            was_edited = bool(self._earlier) and self._has_changed(stored, mark.seq)
            if not (was_edited and self._overrule):
                self._pass_over(stored, is_ambiguous=was_edited)
                return
        answer = part.check(self._store, value, record.ranges, self._labels)
        self._has_marks |= mark is not None
        is_sheet = is_question(record) or bool(
            self._named and not mark and "annotator" not in record.item.columns
        )
        if is_sheet and not self._is_added:
            self._digest.update(ascii((stored.id, answer)).encode())
            whose = self._named or (
                self._addressee(mark) if mark else self._history.handouts.holder(stored.original)
            )
            self._changes.append(_Change(stored.row, answer, mark.seq if mark else 0, True, whose))
        elif mark:
            shown = self._history.known_at(stored.original, mark.seq)
            was_blank = not any(row.value is not None and meet(row.ranges, answer.ranges) for row in shown)
            self._changes.append(_Change(stored.row, answer, mark.seq, was_blank, self._named))
        elif self._was_imported(stored, answer) or self._dating.is_current(stored, answer):
            self._pass_over(stored)
        elif not self._overrule and self._dating.is_outdated(stored, answer):
            self._pass_over(stored, is_ambiguous=True)
        else:
            was_blank = self._history.latest(stored.original, answer.ranges) is None
            self._changes.append(_Change(stored.row, answer, None, was_blank, self._named))

    def note_blank(self) -> None:
        self._done.blank += not self._is_added
        self._has_blanks = True

    def actions(self) -> Iterator[Action]:
        """Record each before asking for the next."""
        taken_as = self._taken_as()
        for row, answer, seen, is_opinion, whose in self._changes:
            stored, self.annotator = self._store.items.at(row), taken_as or whose or OWNER
            if seen is None:
                seen = self._dating.seen(stored, had_answers=not self._has_blanks and not self._is_added)
            chosen_by = IMPORTED if self._is_added else None if is_opinion else EDITED
            action = Action(
                stored,
                answer.value,
                answer.ranges,
                chosen_by,
                self.annotator,
                seen=seen,
                source=self._source,
                lineage=self._lineage,
            )
            now = self._history.answer_for(stored)
            stands = now is not None and self._store.task.includes(now, answer, stored.item)
            if self._overrule and now and not stands:
                yield replace(action, seen=self._history.last_seq, chosen_by=EDITED)
            elif (stands and not is_opinion) or self._was_said(action, answer, seen):
                self._done.unchanged += 1
            else:
                yield action

    def _pass_over(self, stored: Stored, *, is_ambiguous: bool = False) -> None:
        if is_ambiguous:
            self._done.ambiguous.append(stored.id)
        else:
            self._done.unchanged += 1

    def _has_changed(self, stored: Stored, after: int) -> bool:
        """Whether a file in this place once changed the item. This one may be it, or a fresh copy."""
        last = next(self._history.rows_about(stored, newest_first=True), None)
        return last is not None and last.seq > after and last.source in self._lineage and not last.is_late

    def _was_imported(self, stored: Stored, answer: Answer) -> bool:
        imported = self._history.imported_for(stored) if self._is_added else []
        return bool(imported) and self._history.says(imported[-1], answer)

    def _was_said(self, action: Action, answer: Answer, seen: int) -> bool:
        """Taking a file twice must not undo what came between."""
        said = self._said_by(action.annotator, action.stored, answer, seen)
        by_this_file = [row for row in said if row.source in self._lineage]
        return any(self._history.says(row, answer) for row in by_this_file[-1:] or said)

    def _said_by(self, annotator: str, stored: Stored, answer: Answer, after: int) -> list[HistoryRow]:
        return [
            row
            for row in self._history.peoples_answers(stored.original, after)
            if (row.item, row.annotator) == (stored.row, annotator) and meet(row.ranges, answer.ranges)
        ]

    def _addressee(self, mark: Mark) -> str | None:
        for name in chain([None], Team(self._store).names, self._former_annotators()):
            if short_hash(name) == mark.content:
                return name
        raise DreamlabelError(
            "this sheet was made for someone who has left the team. Add them again, or give --annotator."
        )

    def _former_annotators(self) -> Iterator[str]:
        yield from self._store.reports.annotators()

    def _taken_as(self) -> str | None:
        """Whose this very sheet was taken as. Under a second name, it would agree with itself."""
        if not self._changes or not all(change.is_opinion for change in self._changes):
            return None
        names = [each.annotator for each in self._earlier if each.digest == self.digest != _EMPTY]
        if not names and not self._has_marks and not any(change.whose for change in self._changes):
            names = [name for name in Team(self._store).names if self._has_said_all(name)]
        if names and self._named not in (None, names[0]):
            self._done.notes.append(
                f"This very sheet was taken before, as {names[0]}'s. To change that, take that import back."
            )
        return names[0] if names else None

    def _has_said_all(self, name: str) -> bool:
        return all(
            any(
                self._history.says(row, each.answer)
                for row in self._said_by(name, self._store.items.at(each.row), each.answer, 0)
            )
            for each in self._changes
        )
