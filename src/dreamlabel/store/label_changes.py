"""The renames, merges and removals of labels, and what they make of an earlier answer."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from dreamlabel.core.items import Answer
from dreamlabel.core.tasks import Task
from dreamlabel.store.database import Database

KINDS = ("rename", "merge", "remove")


class LabelChange(NamedTuple):
    """Of one label. A merge of several is one row of the history."""

    seq: int
    kind: str
    old: str
    new: str | None
    undone: int | None
    place: int | None  # among the labels, and its description, for an undo to put back
    description: str | None


class LabelChanges:
    def __init__(self, database: Database, task: Task) -> None:
        self._database, self._task = database, task
        self._known: tuple[object, list[LabelChange]] = (None, [])

    @property
    def version(self) -> int:
        """The seq of the last change to the whole project: to its labels, or a drop of items."""
        return (self._last() or [0])[0]

    def every(self) -> list[LabelChange]:
        """Those that stand, in order."""
        return [change for change in self._all() if change.undone is None]

    def undone_since(self, seq: int) -> list[LabelChange]:
        """The merges and removals that stood at that point and no longer do, without undone renames."""
        return [
            change._replace(
                old=self._unrenamed_name(change.old, change.seq),
                new=change.new and self._unrenamed_name(change.new, change.seq),
            )
            for change in self._all()
            if change.kind != "rename" and change.seq <= seq < (change.undone or 0)
        ]

    def at(self, seq: int) -> list[LabelChange]:
        return [change for change in self._all() if change.seq == seq]

    def former_names(self) -> list[tuple[str, str | None]]:
        """In order, each name that has gone, and what it became."""
        return [(old, new) for _, old, new in self.steps()]

    def steps(self) -> list[tuple[int, str, str | None]]:
        """The same, each with its seq."""
        steps = [(change.seq, change.old, change.new) for change in self.every()]
        steps += [
            (one.undone, one.new, one.old)
            for one in self._all()
            if one.undone and one.new and one.kind == "rename"
        ]
        return sorted(steps, key=lambda step: step[0])

    def since(self, value: Any, seq: int) -> Any:
        """A value from that point of the history, in today's labels; None if nothing is left of it."""
        return self._follow(value, self._steps_since(seq))

    def moved_since(self, seq: int) -> dict[str, str]:
        """The names of that point whose label has since been renamed or merged, with its name today."""
        steps = self._steps_since(seq)
        return {old: name for old, _ in steps if (name := _name_after(old, steps)) and name != old}

    def successor(self, name: str, seq: int) -> str | None:
        """What a label of that point has been renamed to or merged into. None if it was removed."""
        return _name_after(name, self._steps_since(seq))

    def name_today(self, name: str, seq: int) -> str | None:
        """Of a label of that point. None if it has since been merged away or removed."""
        later = [
            (one.old, one.new if one.kind == "rename" else None) for one in self.every() if one.seq > seq
        ]
        return _name_after(name, [*self._renames_undone(seq), *later])

    def unrenamed(self, value: Any, seq: int) -> Any:
        """The value as it would have been without the renames that were in force then, and are undone now."""
        return self._follow(value, self._renames_undone(seq))

    def renamed(self, labels: Sequence[str]) -> list[str]:
        """An earlier model's labels, under the names that the project has since given them."""
        names = list(labels)
        for change in self.every():
            if change.kind == "rename" and change.new is not None and change.new not in names:
                names = [change.new if name == change.old else name for name in names]
        return names

    def _steps_since(self, seq: int) -> list[tuple[str, str | None]]:
        later = [(change.old, change.new) for change in self.every() if change.seq > seq]
        return [*self._renames_undone(seq), *later]

    def _renames_undone(self, seq: int) -> list[tuple[str, str]]:
        return [
            (change.new, change.old)
            for change in reversed(self._all())
            if change.kind == "rename" and change.new and change.seq <= seq < (change.undone or 0)
        ]

    def _unrenamed_name(self, name: str, seq: int) -> str:
        return _name_after(name, self._renames_undone(seq)) or name

    def _last(self) -> Sequence[Any] | None:
        return self._database.row(
            "SELECT seq, time FROM history WHERE item IS NULL ORDER BY seq DESC LIMIT 1"
        )

    def _all(self) -> list[LabelChange]:
        if (last := self._last()) != self._known[0]:  # the time too, since a rollback frees a seq
            query = f"SELECT seq, kind, undone, value FROM history WHERE item IS NULL AND kind IN {KINDS}"
            changes = []
            for seq, kind, undone, stored in self._database.rows(f"{query} ORDER BY seq"):
                value = self._database.parsed(stored)
                for old in value["old"]:
                    place, description = value.get("was", {}).get(old, (None, None))
                    changes.append(LabelChange(seq, kind, old, value["new"], undone, place, description))
            self._known = last, changes
        return self._known[1]

    def _follow(self, value: Any, steps: Sequence[tuple[str, str | None]]) -> Any:
        answer = None if value is None else Answer(value)
        for old, new in steps:
            answer = answer and self._task.relabel(answer, old, new)
        return answer and answer.value


def _name_after(name: str | None, steps: Sequence[tuple[str, str | None]]) -> str | None:
    for old, new in steps:
        name = new if name == old else name
    return name
