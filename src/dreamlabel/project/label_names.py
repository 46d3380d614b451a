"""The names of labels in an answer that was written before they changed."""

from typing import Any

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Answer, Item
from dreamlabel.core.labels import LabelSet, label_name
from dreamlabel.core.tasks import Task
from dreamlabel.store.store import Store


def labels_as_of(store: Store, today: LabelSet, seq: int | None) -> LabelSet:
    """Labels that read each name as it was meant at that point, even if another label has it now."""
    moved = {} if seq is None else store.label_changes.moved_since(seq)
    return _EarlierNames(today, moved) if moved else today


def as_written(value: Any, ranges: Any, item: Item, task: Task) -> Answer | None:
    """An answer with its names left as they are. None if it is no answer."""
    try:
        return task.check(value, ranges, item, LabelSet(is_open=True))
    except DreamlabelError:
        return None


def spelling(answer: Answer, task: Task) -> list[tuple[Any, str]]:
    """What tells one written answer from another."""
    return sorted((where if task.by_word else 0, name.casefold()) for where, name in task.facts(answer.value))


class _EarlierNames(LabelSet):
    def __init__(self, today: LabelSet, moved: dict[str, str]) -> None:
        super().__init__()
        self.names, self._today, self._moved = today.names, today, moved
        self._folded = {old.casefold(): new for old, new in moved.items()}

    def resolve(self, value: object) -> str:
        name = label_name(value)
        meant = self._moved.get(name) if name in self.names else self._folded.get(name.casefold())
        if meant is None or meant not in self.names:
            return self._today.resolve(name)
        self._today.respelt[name] = meant
        return meant
