"""Labels that were added after some answers. Where a text can have several, those say nothing of them."""

from dreamlabel.core.items import Passage
from dreamlabel.core.ranges import meet
from dreamlabel.store.origins import NEW_LABEL
from dreamlabel.store.store import Store


def note_added(store: Store, names: list[str]) -> None:
    if names and store.task.has_background and store.history.counts.totals().answers:
        added = [(name, store.history.last_seq) for name in names]
        store.settings.added_labels = [*(store.settings.added_labels or ()), *added]


def added_labels(store: Store) -> dict[str, int]:
    """By today's names, with the seq of the last answer that knew nothing of each."""
    today = (
        (store.label_changes.name_today(name, seq), seq) for name, seq in store.settings.added_labels or ()
    )
    return {name: seq for name, seq in today if name}


def unjudged_labels(store: Store) -> list[str]:
    """Those of which some text's answer says nothing."""
    added = added_labels(store)
    oldest = store.reports.oldest_answer() if added else None
    return [name for name, seq in added.items() if oldest is not None and oldest <= seq]


def unknown_labels(
    store: Store, original: int, passage: Passage | None, added: dict[str, int]
) -> tuple[str, ...]:
    """Those that were added after a passage's answer, or with None after any answer about a text."""
    if not added:
        return ()
    if passage is None:
        passages = store.history.passages(store.items.at(original).item)
        return tuple(
            dict.fromkeys(name for part in passages for name in unknown_labels(store, original, part, added))
        )
    last = store.history.latest(original, [(passage.start, passage.end)])
    return tuple(name for name, seq in added.items() if last and last.seq <= seq)


def is_due_again(store: Store, original: int, passage: Passage) -> bool:
    """Whether a label is unknown in it, and nobody has skipped the question since."""
    added, part = added_labels(store), [(passage.start, passage.end)]
    since = max((added[name] for name in unknown_labels(store, original, passage, added)), default=None)
    return since is not None and not any(
        row.seq > since and row.chosen_by == NEW_LABEL and meet(row.ranges, part)
        for row in store.history.on(original)
    )
