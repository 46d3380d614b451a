"""How old a file with no marks is, as far as the history shows. The first release wrote such files."""

from dreamlabel.core.items import Answer
from dreamlabel.core.ranges import meet
from dreamlabel.store.history import HistoryRow
from dreamlabel.store.items import Stored
from dreamlabel.store.origins import IMPORTED
from dreamlabel.store.store import Store


class Dating:
    """A row that has today's answer shows that the file is no older than that. One that has an answer since
    replaced may be as old as that, or may have been changed back on purpose, and nothing tells which."""

    def __init__(self, store: Store, lineage: frozenset[int]) -> None:
        self._store, self._history, self._lineage = store, store.history, lineage
        self._earliest, self._latest = 0, store.history.last_seq

    def is_current(self, stored: Stored, answer: Answer) -> bool:
        if not self._holds(self._history.answer_for(stored), answer, stored):
            return False
        if stored.row == stored.original and self._history.last_change(stored.row)[0] > self._earliest:
            rows = list(self._history.ever_on(stored.row))
            since = next((row for row in reversed(rows) if self._history.says(row, answer)), None)
            if since and since.source not in self._lineage:  # else the file is where it came from
                self._earliest = max(self._earliest, since.seq)
        return True

    def is_outdated(self, stored: Stored, answer: Answer) -> bool:
        """Whether the row says what the project once did, unless this file itself said that and went on."""
        until, is_own = self._history.last_seq + 1, True
        for row in self._history.ever_on(stored.original):
            is_own &= row.source in self._lineage
            if self._led_to(row, answer, stored):
                if is_own and row.undone is None:
                    return False
                self._latest = min(self._latest, until - 1, (row.undone or until) - 1)
                return True
            until = row.seq
        return False

    def seen(self, stored: Stored, *, had_answers: bool, is_added: bool) -> int:
        """For an edited row: the last seq that its author surely knew. Call it after every row was tried.

        In a file that `had_answers` in all its rows, they knew an answer that nobody has corrected.
        """
        imported = [row for row in self._history.imported_for(stored) if not row.is_late]
        # The first release did not note which file an import was, so a source is taken to be the last.
        known = imported[:1] + [row for row in imported if row.source is None and is_added]
        uncorrected = self._before_corrections(stored) if had_answers and not is_added else 0
        return max([min(self._latest, max(self._earliest, uncorrected)), *(row.seq for row in known)])

    def _before_corrections(self, stored: Stored) -> int:
        """Any second answer to the same words counts, also after an undo. A repeat's own label does not."""
        earlier: list[HistoryRow] = []
        for row in reversed(list(self._history.ever_on(stored.original))):
            is_its_own = row.chosen_by != IMPORTED or row.item == stored.row
            rivals = (other for other in earlier if row.chosen_by != IMPORTED or other.item == row.item)
            if is_its_own and any(meet(row.ranges, other.ranges) for other in rivals):
                return row.seq - 1
            earlier.append(row)
        return self._history.last_seq

    def _led_to(self, row: HistoryRow, answer: Answer, stored: Stored) -> bool:
        if self._history.says(row, answer) or row.ranges is None or not meet(row.ranges, answer.ranges):
            return self._history.says(row, answer)
        then = self._history.replay(stored.item, self._history.known_at(stored.original, row.seq))
        return self._holds(then.answer, answer, stored)

    def _holds(self, known: Answer | None, answer: Answer, stored: Stored) -> bool:
        return known is not None and self._store.task.includes(known, answer, stored.item)
