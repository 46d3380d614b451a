"""What an annotator can do. Each action is checked, then committed before it returns."""

from collections.abc import Iterable
from typing import Any

from dreamlabel.core.items import Answer, Range
from dreamlabel.core.tasks.sequences import check_ranges
from dreamlabel.store.history import Action, HistoryRow
from dreamlabel.store.items import Stored
from dreamlabel.store.store import Store


def answer(
    store: Store,
    annotator: str,
    item_id: str,
    value: Any,
    ranges: Iterable[Range] | None,
    *,
    chosen_by: str | None = None,
    seconds: float | None = None,
    request: str | None = None,
) -> bool:
    """False if this was said before."""
    with store.transaction():
        if store.history.has_request(request):
            return False
        stored = store.items.named(item_id)
        checked = check(store, stored, value, ranges)
        action = Action(stored, checked.value, checked.ranges, chosen_by, annotator, seconds)
        return store.history.record(action, request)


def check(store: Store, stored: Stored, value: Any, ranges: Iterable[Range] | None) -> Answer:
    """The answer as it is stored. Any label that it brings joins the project's."""
    labels = store.settings.label_set()
    checked = store.task.check(value, ranges, stored.item, labels)
    store.settings.keep_labels(labels)
    return checked


def skip(
    store: Store,
    annotator: str,
    item_id: str,
    ranges: Iterable[Range] | None,
    *,
    chosen_by: str | None = None,
    request: str | None = None,
) -> None:
    with store.transaction():
        if not store.history.has_request(request):
            stored = store.items.named(item_id)
            parts = None if ranges is None else check_ranges(ranges, stored.item.text)
            store.history.record(Action(stored, None, parts, chosen_by, annotator), request)


def undo(store: Store, annotator: str, request: str | None = None) -> HistoryRow | None:
    """Take back this person's last answer or skip, and return it. Imported answers are not taken back."""
    with store.transaction():
        seq = None if store.history.has_request(request) else store.history.last_undoable(annotator)
        return None if seq is None else store.history.undo(seq, annotator, request)
