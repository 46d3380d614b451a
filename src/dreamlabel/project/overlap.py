"""Which answers are due a second opinion."""

from collections.abc import Iterator
from itertools import chain

from dreamlabel.store.history import HistoryRow
from dreamlabel.store.store import Store


def due(store: Store, annotator: str, only: int | None = None, *, after: int = 0) -> Iterator[HistoryRow]:
    """Colleagues' answers on which this person's opinion is wanted, earliest first; or `only` that seq."""
    if not (overlap := store.settings.overlap):
        return
    first, last = max(after, overlap["after"]) + 1, store.history.last_seq
    if only is not None:
        first = last = only
    for row in store.history.unchecked(first, last, overlap["share"], annotator):
        if _is_last_word(store, row) and store.history.today(row) is not None:
            yield row


class Inbox:
    """What is `due` to one person, without going through the whole history for each question."""

    def __init__(self, store: Store, annotator: str) -> None:
        self._store, self._annotator = store, annotator
        self._clear_to = 0  # nothing up to this seq is due
        self._premises: object = None  # only a change in these makes an earlier answer due again

    def __iter__(self) -> Iterator[HistoryRow]:
        store, last = self._store, self._store.history.last_seq
        undos = store.reports.last_undo()
        if (premises := (undos, store.settings.overlap, store.label_changes.version)) != self._premises:
            self._premises, self._clear_to = premises, 0
        rows = due(store, self._annotator, after=self._clear_to)
        first = next(rows, None)
        self._clear_to = last if first is None else first.seq - 1
        return rows if first is None else chain([first], rows)


def _is_last_word(store: Store, row: HistoryRow) -> bool:
    return store.history.latest(row.original, row.ranges) == row
