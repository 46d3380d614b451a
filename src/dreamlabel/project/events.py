"""The history as people read it: who did what and when, in the labels of the time."""

import json
from dataclasses import dataclass
from typing import Any

from dreamlabel.store.store import Store


@dataclass(frozen=True)
class Event:
    time: float
    annotator: str
    kind: str  # answer, skip or undo; rename, merge or remove
    id: str | None  # the item's; None for a change of labels
    value: Any  # for a change of labels, the old name and the new one
    chosen_by: str | None = None
    is_undone: bool = False


def read_events(store: Store, item_id: str | None = None) -> list[Event]:
    """Oldest first. For one item: those about its text, and the changes to the labels that they used."""
    original = None if item_id is None else store.items.named(item_id).original
    timeline: list[tuple[float, Event]] = [
        (seq, Event(time, annotator, kind, name, json.loads(value or "null"), chosen_by, bool(is_undone)))
        for seq, time, annotator, kind, name, value, chosen_by, is_undone in store.reports.events(original)
    ]
    timeline += [
        (
            change.after + 0.5,
            Event(change.time, change.annotator, change.kind, None, [change.old, change.new]),
        )
        for change in store.label_changes.every()
    ]
    events, used = [], set()
    for _, event in sorted(timeline, key=lambda found: found[0]):
        if event.kind == "answer":
            used |= store.task.labels_in(event.value)
        elif event.id is None and item_id is not None:
            if event.value[0] not in used:
                continue
            used.add(event.value[1])
        events.append(event)
    return events
