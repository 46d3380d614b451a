"""What an annotator can do. Each action is checked, then committed before it returns."""

from collections.abc import Iterable
from typing import Any

from dreamlabel.core.items import Answer, Range
from dreamlabel.core.tasks.sequences import check_ranges
from dreamlabel.project.label_names import labels_as_of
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
    labels_seen: int | None = None,
) -> Outcome:
    """`seen` is the state that it was made from, by default the present one.

    Its labels have the names of that state, or of `labels_seen`: an open card follows a rename.
    """
    with store.transaction():
        if store.history.has_request(request):
            earlier = store.history.with_request(request)
            return Outcome.LATE if earlier and earlier.is_late else Outcome.KNOWN
        stored = store.items.named(item_id)
        checked = check(store, stored, value, ranges, seen if labels_seen is None else labels_seen)
        action = Action(stored, checked.value, checked.ranges, chosen_by, annotator, seconds, seen)
        return store.recorder.record(action, request)


def check(
    store: Store, stored: Stored, value: Any, ranges: Iterable[Range] | None, named_at: int | None
) -> Answer:
    """The answer as it is stored. Any label that it brings joins the project's."""
    labels = store.label_set()
    checked = store.task.check(value, ranges, stored.item, labels_as_of(store, labels, named_at))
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
