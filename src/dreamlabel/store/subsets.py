"""Parts of a project: the texts of an import or with a column's value, and samples of the open ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dreamlabel.core.errors import DreamlabelError, shorten, unknown
from dreamlabel.store.database import Database
from dreamlabel.store.items import Items
from dreamlabel.store.label_changes import LabelChanges
from dreamlabel.store.origins import IMPORTED

MOST_GROUPS = 100
Rows = tuple[int, int]  # the first and the last

# An item's cell as text, for the column ?1. It is empty where there is none.
_CELL = """ifnull((SELECT iif(type IN ('true', 'false'), type, trim(value))
    FROM json_each(columns) WHERE key = ?1), '')"""
_DRAWS = 1_048_573  # a prime: what is left of a text's place in the shuffle says nothing of that place
_PAGE = 200


@dataclass(frozen=True)
class Subset:
    name: str  # as people know it
    first_row: int = 1
    last_row: int | None = None
    column: str | None = None
    value: str = ""
    is_of_originals: bool = False  # whether a text counts where it first came, and not where it is repeated


class Drawn(NamedTuple):
    original: int
    copies: int  # the items of its group that have this text
    weight: float  # those that it stands for


class Subsets:
    def __init__(self, database: Database, items: Items, changes: LabelChanges) -> None:
        self._database, self._items, self._changes = database, items, changes
        self._cached_texts = lru_cache(maxsize=4)(self._texts)
        self._cached_unlabelled = lru_cache(maxsize=1)(self._unlabelled)

    def texts(self, subset: Subset) -> np.ndarray:
        """The first rows of the texts that have an item in it, in random order."""
        return self._cached_texts(subset, self._items.last_row, self._changes.version)

    def unlabelled(self) -> np.ndarray:
        """The first rows of the texts that came with no label, in order."""
        return self._cached_unlabelled(self._items.last_row, self._changes.version)

    def skipped(self) -> list[int]:
        query = "SELECT original FROM states WHERE NOT is_open AND NOT is_removed AND value IS NULL"
        return [row for (row,) in self._database.rows(query)]

    def open_texts(self, subset: Subset, start: float = 0) -> Iterator[int]:
        """Those with something left to ask, from that share of the way round to it again."""
        texts = self.texts(subset)
        for first in range(0, len(texts), _PAGE):
            places = (int(start * len(texts)) + np.arange(first, min(first + _PAGE, len(texts)))) % len(texts)
            closed = self._items.closed(page := texts[places].tolist())
            yield from (original for original in page if original not in closed)

    def closed(self) -> list[int]:
        return [row for (row,) in self._database.rows("SELECT original FROM states WHERE NOT is_open")]

    def columns(self) -> list[str]:
        return self._items.column_names(of_all=False)

    def column_named(self, name: object) -> str:
        """In any letter case."""
        if not (names := self._items.column_names()):
            raise DreamlabelError(
                f"there is no column {shorten(name)}: the files had only texts, ids and labels."
            )
        return _matching("column", name, names)

    def value_named(self, column: str, value: object) -> str:
        query = f"SELECT DISTINCT {_CELL} FROM items WHERE removed IS NULL"
        return _matching(
            f"value of {column}", value, [each for (each,) in self._database.rows(query, column)]
        )

    def sizes(self, column: str | None, rows: Sequence[Rows]) -> dict[str, int]:
        """The items in each group, among the texts that first came in these rows."""
        query = f"""SELECT {_cell(column)}, count(*) FROM items
            WHERE removed IS NULL AND {_within(rows)} GROUP BY 1 LIMIT {MOST_GROUPS + 1}"""
        if len(sizes := dict(map(tuple, self._database.rows(query, column)))) > MOST_GROUPS:
            raise DreamlabelError(
                f"the column {shorten(column)} has over {MOST_GROUPS} values, which is too many to count by. "
                "Use a coarser one, such as the month for a date."
            )
        return sizes

    def answered(self, column: str | None, rows: Sequence[Rows]) -> Iterator[tuple[str, int]]:
        """The group and the row of each item whose text has an answer."""
        query = f"""SELECT {_cell(column)}, row FROM items WHERE removed IS NULL AND {_within(rows)}
            AND original IN (SELECT original FROM states WHERE value IS NOT NULL)"""
        return ((group, row) for group, row in self._database.rows(query, column))

    def sample(
        self, column: str | None, rows: Sequence[Rows], size: int, after: int
    ) -> dict[str, list[Drawn]]:
        """For each group, up to `size` of the texts that have no whole answer from after that seq.

        A text's chance grows with its repeats (priority sampling: Duffield et al. 2007).
        """
        query = f"""WITH texts AS (
                SELECT {_cell(column)} AS name, items.original, count(*) AS copies,
                    (shuffle % {_DRAWS} + 1.0) / {_DRAWS} / count(*) AS priority
                FROM items LEFT JOIN states USING (original)
                WHERE removed IS NULL AND {_within(rows)}
                    AND (states.value IS NULL OR ranges IS NOT NULL OR seq <= ?2)
                GROUP BY 1, 2
            )
            SELECT name, original, copies, priority FROM (
                SELECT *, row_number() OVER (PARTITION BY name ORDER BY priority, original) AS place
                FROM texts
            ) WHERE place <= ?3 + 1"""
        groups: dict[str, list[Sequence[float]]] = {}
        for name, *drawn in self._database.rows(query, column, after, size):
            groups.setdefault(name, []).append(drawn)
        return {
            name: [
                Drawn(int(original), int(copies), max(copies, 1 / own[size][2] if own[size:] else 0))
                for original, copies, _ in own[:size]
            ]
            for name, own in groups.items()
        }

    def _unlabelled(self, *premises: object) -> np.ndarray:
        query = f"""SELECT original FROM items WHERE removed IS NULL
            EXCEPT SELECT original FROM live WHERE chosen_by = '{IMPORTED}' ORDER BY 1"""
        return np.fromiter((row for (row,) in self._database.rows(query)), int)

    def _texts(self, subset: Subset, last_row: int, _: object) -> np.ndarray:
        place = "original" if subset.is_of_originals else "row"
        query = f"""SELECT original FROM items WHERE row >= ?2 AND {place} BETWEEN ?2 AND ?3
            AND removed IS NULL AND {_cell(subset.column)} = ?4 GROUP BY original ORDER BY min(shuffle)"""
        found = self._database.rows(
            query, subset.column, subset.first_row, subset.last_row or last_row, subset.value
        )
        return np.fromiter((row for (row,) in found), int)


def _cell(column: str | None) -> str:
    return "ifnull(?1, '')" if column is None else _CELL


def _within(rows: Sequence[Rows]) -> str:
    return (
        f"({' OR '.join(['0', *(f'items.original BETWEEN {first:d} AND {last:d}' for first, last in rows)])})"
    )


def _matching(kind: str, name: object, names: list[str]) -> str:
    alike = [each for each in names if each.strip().casefold() == str(name).strip().casefold()]
    if name not in names and len(alike) != 1:
        raise unknown(kind, name, names)
    return str(name) if name in names else alike[0]
