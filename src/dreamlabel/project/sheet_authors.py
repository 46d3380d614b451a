"""Whose the answers in a sheet are. Taken under a second name, a sheet would agree or differ with itself."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Answer
from dreamlabel.core.ranges import meet
from dreamlabel.project.file_marks import Mark, short_hash
from dreamlabel.project.team import Team
from dreamlabel.store.history import HistoryRow
from dreamlabel.store.imports import Import
from dreamlabel.store.origins import OWNER
from dreamlabel.store.store import Store


class Filled(NamedTuple):
    """A row of a file with an answer in it."""

    row: int
    original: int
    answer: Answer

    def is_by(self, annotator: str, row: HistoryRow) -> bool:
        return (row.item, row.annotator) == (self.row, annotator) and meet(row.ranges, self.answer.ranges)


def addressee(store: Store, mark: Mark) -> str | None:
    for name in chain([None], Team(store).names, store.reports.annotators()):
        if short_hash(name) == mark.content:
            return name
    raise DreamlabelError(
        "this sheet was made for someone who has left the team. Add them again, or give --annotator."
    )


class SheetAuthors:
    """What the history shows about a sheet. `takes` are the imports from its place that may have been it."""

    def __init__(self, store: Store, rows: Sequence[Filled], takes: Sequence[Import]) -> None:
        self._store, self._rows, self._takes = store, rows, takes

    def of_same(self, digest: str) -> str | None:
        """Whose it was when it was taken with these very answers."""
        return next((take.annotator for take in self._takes if take.digest == digest), None)

    def of_last_take(self) -> str | None:
        """Whose it was last, however it has been edited since."""
        sources = {row.source for each in self._rows for row in self._store.history.ever_on(each.original)}
        return next((take.annotator for take in reversed(self._takes) if take.number in sources), None)

    def of_all_answers(self) -> str | None:
        """Who has given every answer in it. The first release kept no list of imports."""
        names = Team(self._store).names
        return next((name for name in names if all(self.has_said(name, row) for row in self._rows)), None)

    def was_begun_unnamed(self) -> bool:
        """Whether it was taken as the owner's, as one with no name is, and has only been filled further."""
        takes = {take.number for take in self._takes if take.annotator == OWNER}
        history, kept = self._store.history, set[int]()
        taken = {row.seq for number in takes for row in history.from_import(number)}
        for each in self._rows if taken else ():
            own = [row for row in history.peoples_answers(each.original) if row.seq in taken]
            if (own := [row for row in own if each.is_by(OWNER, row)]) and history.says(own[-1], each.answer):
                kept.update(row.seq for row in own)
        return bool(taken) and kept == taken

    def has_said(self, name: str, filled: Filled) -> bool:
        history = self._store.history
        rows = history.peoples_answers(filled.original)
        return any(filled.is_by(name, row) and history.says(row, filled.answer) for row in rows)
