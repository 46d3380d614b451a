"""The history as people read it: who did what and when, in the labels of the time."""

import json
from dataclasses import dataclass, replace
from typing import Any

from dreamlabel.store.label_changes import KINDS
from dreamlabel.store.origins import EDITED, IMPORTED, LATE, OVERLAP, REVIEWED, SETTLED
from dreamlabel.store.store import Store

# What an answer is called, by how it was chosen.
ANSWER_NAMES: dict[str | None, str] = {
    IMPORTED: "imported",
    EDITED: "edit",
    REVIEWED: "review",
    SETTLED: "settlement",
    OVERLAP: "second opinion",
    LATE: "late answer",
}


@dataclass(frozen=True)
class Event:
    time: float
    annotator: str
    kind: str  # answer, skip, note or undo; rename, merge or remove of a label; drop of items
    id: str | None  # the item's; None for a change to the whole project
    value: Any  # for a change of labels, the old name and the new one; for a note, what was set
    chosen_by: str | None = None  # "late" for an answer that a newer decision had overtaken
    is_undone: bool = False

    @property
    def is_late(self) -> bool:
        return self.chosen_by == LATE


def read_events(store: Store, item_id: str | None = None) -> list[Event]:
    """Oldest first. For one item: those about its text, and the changes to the labels that they used."""
    original = None if item_id is None else store.items.named(item_id).original
    events, used = [], set()
    for _, time, annotator, kind, name, stored, chosen_by, is_undone, is_late in store.reports.events(
        original
    ):
        value = json.loads(stored or "null")
        event = Event(time, annotator, kind, name, value, LATE if is_late else chosen_by, bool(is_undone))
        if kind == "answer":
            used |= store.task.labels_in(value)
        if kind in KINDS:
            olds = [old for old in value["old"] if item_id is None or old in used]
            events += [replace(event, value=[old, value["new"]], chosen_by=None) for old in olds]
            used |= {value["new"]} if olds else set()
        elif name is not None or item_id is None:
            events.append(event)
    return events
