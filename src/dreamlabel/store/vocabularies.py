"""The labels that a source could choose from when it guessed, and what they stand for today."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from dreamlabel.store.database import Database
from dreamlabel.store.items import to_json
from dreamlabel.store.label_changes import LabelChanges
from dreamlabel.store.settings import Settings


class Meaning(NamedTuple):
    changed: dict[str, str | None]  # the names that now stand for another label, or for none
    unknown: tuple[str, ...]  # today's labels that were added since

    def today(self, name: str) -> str | None:
        return self.changed.get(name, name)


class Vocabularies:
    def __init__(self, database: Database, changes: LabelChanges) -> None:
        self._database, self._changes = database, changes
        self._meaning = lru_cache(256)(self._work_out)

    def add(self, names: Iterable[str], former: Iterable[str]) -> int:
        """A `former` name is dated before its merge, so that an undo of that gives it back its own label."""
        went = {old: seq for seq, old, _ in self._changes.steps()}
        labels = to_json(dict.fromkeys(names) | {name: went[name] - 1 for name in former})
        self._database.run("INSERT OR IGNORE INTO vocabularies VALUES (NULL, ?)", labels)
        return self._database.value("SELECT number FROM vocabularies WHERE labels = ?", labels)

    def meaning(self, number: int | None, seq: int) -> Meaning:
        """Of a vocabulary as it was used at that point of the history."""
        stored = self._database.value("SELECT labels FROM vocabularies WHERE number = ?", number)
        return self._meaning(stored, seq, self._changes.version, tuple(Settings(self._database).labels))

    def _work_out(self, stored: str | None, seq: int, _version: int, labels: tuple[str, ...]) -> Meaning:
        # A recovered project may have lost it.
        dates = self._database.parsed(stored) or dict.fromkeys([*labels, *dict(self._changes.former_names())])
        today = {
            name: self._changes.successor(name, seq if date is None else date) for name, date in dates.items()
        }
        present, known = set(labels), set(today.values())
        # A label may have gone with an import, which the history of labels does not show.
        today = {old: new if new in present else None for old, new in today.items()}
        return Meaning(
            {old: new for old, new in today.items() if new != old},
            tuple(name for name in labels if name not in known),
        )
