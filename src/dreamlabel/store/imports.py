"""The files and lists that a project's items and answers came from."""

import json
import time
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.layout import Layout
from dreamlabel.store.database import Database
from dreamlabel.store.items import to_json
from dreamlabel.store.origins import IMPORTED
from dreamlabel.store.settings import Settings


class Import(NamedTuple):
    number: int
    path: str | None  # None for a list
    digest: str | None
    annotator: str
    time: float
    first_row: int
    items: int
    answers: int
    labels: list[str]  # those that it brought
    undone: int | None

    @property
    def name(self) -> str:
        return Path(self.path).name if self.path else f"import {self.number}"

    @property
    def title(self) -> str:
        """As the history names its removal."""
        return f"import {self.number}" + (f" ({self.name})" if self.path else "")

    @property
    def rows(self) -> tuple[int, int]:
        """The first and the last."""
        return self.first_row, self.first_row + self.items - 1


class Imports:
    def __init__(self, database: Database) -> None:
        self._database, self._settings = database, Settings(database)

    @property
    def next_number(self) -> int:
        return (self._database.value("SELECT max(number) FROM imports") or 0) + 1

    def every(self) -> list[Import]:
        return self._select("1")

    def with_items(self) -> list[Import]:
        return self._select("items > 0 AND undone IS NULL")

    def named(self, which: object, among: list[Import]) -> Import | None:
        """By its number, its file or its name."""
        numbered = [each for each in among if str(which) in (str(each.number), f"import {each.number}")]
        file = None if "\0" in str(which) else Path(str(which))
        found = numbered or [each for each in self.of_file(file) if each in among]
        if len(found := found or [each for each in among if each.name == str(which)]) > 1:
            raise DreamlabelError(
                f"the imports {', '.join(str(each.number) for each in found)} all have that file. "
                "`dreamlabel imports` lists them, with their numbers."
            )
        return found[0] if found else None

    def first_time(self) -> float | None:
        return self._database.value("SELECT time FROM imports ORDER BY number LIMIT 1")

    def first_seq(self, number: int) -> int | None:
        """Of its answers, whatever has become of them."""
        return self._database.value("SELECT min(seq) FROM history WHERE source = ?", number)

    def was_added(self, found: Import) -> bool:
        """Whether it came by `init` or `add`, which may bring labels alone, and not by `answer`."""
        query = "SELECT 1 FROM history WHERE source = ? AND chosen_by = ?"
        return bool(found.items or self._database.row(query, found.number, IMPORTED))

    def of_file(self, file: Path | None) -> list[Import]:
        """Those from this place that stand."""
        return (
            [] if file is None else self._select("path = ? AND undone IS NULL", to_json(str(file.resolve())))
        )

    def add(
        self, file: Path | None, digest: str, annotator: str, rows: range, answers: int, labels: list[str]
    ) -> None:
        self._database.run(
            "INSERT INTO imports VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
            *(to_json(file and str(file.resolve())), digest, annotator, time.time()),
            *(rows.start, len(rows), answers, to_json(labels)),
        )

    def layouts(self) -> list[Layout]:
        """How the files were read, of the imports that stand."""
        kept = self._settings.layouts or {}
        query = "SELECT 1 FROM imports WHERE number = ? AND undone IS NULL"
        return [Layout(**each) for number, each in kept.items() if self._database.row(query, int(number))]

    def keep_layout(self, number: int, layout: Layout) -> None:
        plain = json.loads(json.dumps(asdict(layout)))
        if layout.columns and number < self.next_number and Layout(**plain) not in self.layouts():
            self._settings.layouts = (self._settings.layouts or {}) | {str(number): plain}

    def _select(self, condition: str, *values: object) -> list[Import]:
        parsed, query = self._database.parsed, f"SELECT * FROM imports WHERE {condition} ORDER BY number"
        return [
            Import._make([number, parsed(path), *facts, parsed(labels), undone])
            for number, path, *facts, labels, undone in self._database.rows(query, *values)
        ]
