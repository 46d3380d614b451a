"""A project's settings, and the little state that outlives a process."""

import json
from hashlib import sha256
from typing import Any

from dreamlabel.core.labels import LabelSet
from dreamlabel.project.database import Database


class Settings:
    """Always read from the file, since another process may have changed it."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def __getitem__(self, name: str) -> Any:
        """A setting, or None if it was never set."""
        return json.loads(self._database.value("SELECT value FROM settings WHERE name = ?", name) or "null")

    def __setitem__(self, name: str, value: Any) -> None:
        self._database.run("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    def project_key(self) -> str:
        """Tells this project from one of the same name, from a copy, and from one made in its place."""
        return sha256(ascii((self._database.path.resolve(), self["nonce"])).encode()).hexdigest()[:16]

    def weights(self, name: str) -> bytes | None:
        return self._database.value("SELECT CAST(content AS BLOB) FROM weights WHERE name = ?", name)

    def keep_weights(self, name: str, content: bytes) -> None:
        self._database.run("INSERT OR REPLACE INTO weights VALUES (?, ?)", name, content)

    def label_set(self) -> LabelSet:
        """The labels. If none were declared at the start, answers may bring new ones."""
        labels = LabelSet(self.described_labels(), is_open=not self["labels_declared"])
        for old, new in self._database.rows("SELECT old, new FROM label_changes ORDER BY number"):
            labels.remember(old, new)
        return labels

    def descriptions(self) -> dict[str, str]:
        """Of the labels that have one."""
        return self["descriptions"]

    def described_labels(self) -> dict[str, str | None]:
        descriptions = self.descriptions()
        return {name: descriptions.get(name) for name in self["labels"]}

    def keep_labels(self, labels: LabelSet) -> None:
        if labels.names != self["labels"]:
            self["labels"] = labels.names
        if labels.descriptions != self.descriptions():
            self["descriptions"] = labels.descriptions
