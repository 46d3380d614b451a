"""Changing a project's labels. Each change is one transaction, and can be undone."""

from collections.abc import Iterable
from typing import Any

from dreamlabel.core.errors import DreamlabelError, Unconfirmed, unknown
from dreamlabel.core.labels import LabelSet, label_name
from dreamlabel.project.new_labels import note_added
from dreamlabel.store.kept_assessment import KeptAssessment
from dreamlabel.store.store import Store


def add_labels(store: Store, names: Iterable[Any], descriptions: Iterable[tuple[Any, str | None]]) -> None:
    """The descriptions may be of these labels or of earlier ones."""
    with store.transaction():
        labels, described = store.label_set(), set()
        known = len(labels.names)
        for name in names:
            labels.refuse_lookalike(name)
            labels.add(name)
        note_added(store, labels.names[known:])
        for name, text in descriptions:
            if (label := labels.describe(existing(labels, name), text)) in described:
                raise DreamlabelError(f"the label {label!r} is described twice.")
            described.add(label)
        store.settings.keep_labels(labels)


def add_label(store: Store, name: Any, description: str | None = None) -> None:
    add_labels(store, [name], [(name, description)])


def describe_label(store: Store, name: Any, description: str | None) -> None:
    add_labels(store, [], [(name, description)])


def rename_label(store: Store, annotator: str, name: Any, to: Any, request: str | None = None) -> None:
    with store.transaction():
        if store.history.has_request(request):
            return
        labels = store.label_set()
        old, new = existing(labels, name), label_name(to)
        if (taken := labels.find(new)) not in (None, old):
            raise DreamlabelError(f"the label {taken!r} is there already. To join the two, merge them.")
        if new != old:
            _change(store, "rename", [old], new, annotator, request)


def merge_labels(
    store: Store, annotator: str, names: Iterable[Any], into: Any, request: str | None = None
) -> None:
    with store.transaction():
        if store.history.has_request(request):
            return
        labels = store.label_set()
        old, new = list(dict.fromkeys(existing(labels, name) for name in names)), existing(labels, into)
        if new in old:
            raise DreamlabelError(f"the label {new!r} cannot be merged into itself.")
        if old:
            _change(store, "merge", old, new, annotator, request)


def remove_label(
    store: Store, annotator: str, name: Any, confirmed: bool = False, request: str | None = None
) -> None:
    with store.transaction():
        if store.history.has_request(request):
            return
        old = existing(store.label_set(), name)
        if not confirmed and (warning := _removal_warning(store, old)):
            raise Unconfirmed(warning, "Confirm the removal, or merge the label into another.")
        _change(store, "remove", [old], None, annotator, request)


def _removal_warning(store: Store, label: str) -> str | None:
    """What would be lost; None for a label that is not in use."""
    if not (uses := store.history.counts.label_uses().get(label)):
        return None
    effect = (
        "those texts will be asked again" if store.task.name == "classify" else "the answers will lose it"
    )
    return f"the label {label!r} is used {'once' if uses == 1 else f'{uses:,} times'}, and {effect}."


def existing(labels: LabelSet, name: Any) -> str:
    """A slip must neither make a new label nor reach one through its former name."""
    if (found := labels.find(label_name(name))) is None:
        raise unknown("label", name, labels.names)
    return found


def _change(
    store: Store, kind: str, old: list[str], new: str | None, annotator: str, request: str | None
) -> None:
    described = store.settings.described_labels()
    if kind == "rename":
        labels = {new if name in old else name: text for name, text in described.items()}
    else:
        labels = {name: text for name, text in described.items() if name not in old}
    was = {name: (place, text) for place, (name, text) in enumerate(described.items()) if name in old}
    store.settings.keep_labels(LabelSet(labels))
    store.recorder.relabel(kind, {"old": old, "new": new, "was": was}, annotator, request)
    KeptAssessment(store).discard()
