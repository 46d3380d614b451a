"""What an annotator can do. Each action is checked, then committed before it returns."""

from collections.abc import Iterable
from typing import Any

from dreamlabel.core.items import Answer, Range
from dreamlabel.core.tasks.sequences import check_ranges
from dreamlabel.store.action import Action, Outcome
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
    seen: int | None = None,
) -> Outcome:
    """`seen` is the state that it was made from, by default the present one."""
    with store.transaction():
        if store.history.has_request(request):
            earlier = store.history.with_request(request)
            return Outcome.LATE if earlier and earlier.is_late else Outcome.KNOWN
        stored = store.items.named(item_id)
        checked = check(store, stored, value, ranges)
        action = Action(stored, checked.value, checked.ranges, chosen_by, annotator, seconds, seen)
        return store.recorder.record(action, request)


def check(store: Store, stored: Stored, value: Any, ranges: Iterable[Range] | None) -> Answer:
    """The answer as it is stored. Any label that it brings joins the project's."""
    labels = store.label_set()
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
            store.recorder.record(Action(stored, None, parts, chosen_by, annotator), request)
