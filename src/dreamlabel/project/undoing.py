"""Taking things back: a person's last decision, an import, or items. The history keeps them all."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.labels import LabelSet
from dreamlabel.store.history import HistoryRow
from dreamlabel.store.imports import Import
from dreamlabel.store.kept_assessment import KeptAssessment
from dreamlabel.store.origins import OWNER
from dreamlabel.store.store import Store

_MOST_NAMED = 5  # ids in the history's row for a drop


@dataclass(frozen=True)
class Undone:
    name: str  # the item's id, the label, or what had been removed
    what: str  # such as "your answer about 't1'"
    row: HistoryRow | None = None  # for an answer or a skip


@dataclass(frozen=True)
class Removed:
    items: int
    answers: int  # imported ones too
    guesses: int = 0  # those that an import had brought


@dataclass(frozen=True)
class PastImport:
    number: int
    file: str | None  # None for a list
    annotator: str
    time: float
    items: int
    answers: int
    is_undone: bool
    name: str
    guesses: int = 0


def past_imports(store: Store) -> list[PastImport]:
    guesses = store.guesses.counts_by_import()
    return [
        PastImport(
            *(one.number, one.path, one.annotator, one.time, one.items, one.answers),
            *(bool(one.undone), one.name, guesses.get(one.number, 0)),
        )
        for one in store.imports.every()
    ]


def undo(
    store: Store, annotator: str, request: str | None = None, expected: int | None = None
) -> Undone | None:
    """Take back this person's last decision, if that is the `expected` one. An import is not among them."""
    with store.transaction():
        if store.history.has_request(request) or (seq := store.history.last_undoable(annotator)) is None:
            return None
        undone = describe(store, seq)
        if expected not in (None, seq):
            raise DreamlabelError(f"nothing was undone, since your last change is now {undone.what}.")
        if undone.row:
            store.recorder.undo(undone.row, annotator, request)
        else:
            if store.label_changes.at(seq):
                _bring_labels_back(store, seq)
                store.recorder.undo_relabel(seq, annotator, request)
            else:
                _bring_imported_labels_back(store, seq)
                store.recorder.undo_drop(seq, annotator, request)
            KeptAssessment(store).discard()
        known = store.settings.labels  # an answer that comes back may use a label that went with an import
        if missing := [label for label in store.history.counts.label_uses() if label not in known]:
            store.settings.labels = known + missing
        return undone


def describe(store: Store, seq: int) -> Undone:
    if row := store.history.at(seq):
        name = store.items.at(row.item).id
        return Undone(name, f"your {'skip of' if row.value is None else 'answer about'} {shorten(name)}", row)
    if changes := store.label_changes.at(seq):
        first, names = changes[0], ", ".join(repr(change.old) for change in changes)
        what = {
            "rename": "renaming of {} to {!r}",
            "merge": "merge of {} into {!r}",
            "remove": "removal of {}",
        }
        return Undone(first.old, f"the {what[first.kind].format(names, first.new)}")
    dropped = store.reports.value_at(seq)
    return Undone(dropped, f"the removal of {dropped}")


def remove_items(store: Store, ids: Iterable[object]) -> Removed:
    with store.transaction():
        found = {stored.id: (stored.row, stored.original) for stored in map(store.items.named, ids)}
        more = f" and {len(found) - _MOST_NAMED:,} more" if len(found) > _MOST_NAMED else ""
        return _drop(store, list(found.values()), None, ", ".join(list(found)[:_MOST_NAMED]) + more)


def undo_import(store: Store, which: object) -> Removed:
    """Its items, its answers, its guesses, and the labels that only it had used."""
    with store.transaction():
        found = _named_import(store, which)
        rows = store.items.every(*found.rows)
        removed = _drop(store, [(stored.row, stored.original) for stored in rows], found.number, found.title)
        unused = set(_brought_labels(store, found)) - set(store.history.counts.label_uses())
        described = store.settings.described_labels()
        store.settings.keep_labels(
            LabelSet({name: text for name, text in described.items() if name not in unused})
        )
        return replace(removed, guesses=store.guesses.counts_by_import().get(found.number, 0))


def _brought_labels(store: Store, found: Import) -> list[str]:
    seq = store.imports.first_seq(found.number) or store.history.last_seq
    return list(filter(None, (store.label_changes.name_today(label, seq) for label in found.labels)))


def _bring_imported_labels_back(store: Store, drop: int) -> None:
    """Guesses may be all that uses them."""
    known, guessed = store.settings.labels, store.guesses.counts_by_import()
    for found in (each for each in store.imports.every() if each.undone == drop and each.number in guessed):
        store.settings.labels = known + [name for name in _brought_labels(store, found) if name not in known]


def _drop(store: Store, items: list[tuple[int, int]], source: int | None, about: str) -> Removed:
    if not items and source is None:
        return Removed(0, 0)
    answers = store.recorder.drop(items, source, about, OWNER)
    KeptAssessment(store).discard()
    return Removed(len(items), answers)


def _named_import(store: Store, which: object) -> Import:
    """By its number or its file. By default the last."""
    present = [each for each in store.imports.every() if not each.undone]
    found = next(reversed(present), None) if which is None else store.imports.named(which, present)
    if found is None:
        raise DreamlabelError(
            "there is no such import to take back. `dreamlabel imports` lists them, with their numbers."
        )
    return found


def _bring_labels_back(store: Store, seq: int) -> None:
    changes, described = store.label_changes.at(seq), store.settings.described_labels()
    names, first = {name for change in changes for name in (change.old, change.new) if name}, changes[0]
    for later in store.label_changes.every():
        if later.seq > seq and names & {later.old, later.new}:
            what = describe(store, later.seq).what
            raise DreamlabelError(f"{describe(store, seq).what} cannot be undone while {what} stands.")
    if first.kind == "rename" and first.old in described:
        raise DreamlabelError(
            f"{describe(store, seq).what} cannot be undone, since {first.old!r} is a label again."
        )
    labels = [
        (first.old if first.kind == "rename" and name == first.new else name, text)
        for name, text in described.items()
    ]
    for change in sorted(changes, key=lambda change: change.place or 0):
        if change.old not in dict(labels):
            labels.insert(
                len(labels) if change.place is None else change.place, (change.old, change.description)
            )
    store.settings.keep_labels(LabelSet(dict(labels)))
