"""Which texts the random questions stand for: those that were there when they were drawn."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dreamlabel.loop.audit import NEGLIGIBLE
from dreamlabel.store.store import Store
from dreamlabel.store.subsets import Rows, Subset

FEWEST_DRAWN, MOST_DRAWN = 5, 20  # that new texts are owed; between these, as many as the others got


@dataclass(frozen=True)
class Cohort:
    """Imports between which no question was drawn at random. A text belongs to the one that first had it."""

    name: str
    first_row: int
    last_row: int
    size: int  # the texts that came with no label
    missed: int = 0  # random questions, before it came
    owed: int = 0  # random questions, before the figures stand for it
    drawn: int = 0

    @property
    def subset(self) -> Subset:
        return Subset(self.name, self.first_row, self.last_row, is_of_originals=True)


def cohorts(store: Store) -> list[Cohort]:
    """They cover every row, in order."""
    last_row, imports = store.items.last_row, [one for one in store.imports.every() if one.items]
    if not imports or imports[-1].first_row == 1 or not (audits := list(store.reports.audits())):
        return [Cohort("", 1, last_row, last_row)]
    times, unlabelled, returns = (
        [time for _, time, _ in audits],
        store.subsets.unlabelled(),
        store.reports.returns(),
    )

    def size_of(first: int, last: int) -> int:
        return int(np.diff(np.searchsorted(unlabelled, [first, last + 1]))[0])

    found = [Cohort("the first texts", 1, last_row, size_of(1, imports[0].first_row - 1))]
    for one in (each for each in imports if size_of(*each.rows)):
        size, last = size_of(*one.rows), found[-1]
        # The texts of an import that was taken back are there again because a later one brought them.
        standing = store.imports.with_items()[-1] if one.undone else one
        missed = bisect_left(times, max(standing.time, returns.get(standing.title, 0)))
        if not last.size:
            found[-1] = replace(last, name=standing.name, size=size, missed=missed)
        elif missed != last.missed and not _is_negligible(last, found[:-1]):
            found[-1] = replace(last, last_row=one.first_row - 1)
            found.append(Cohort(standing.name, one.first_row, last_row, size, missed))
        else:
            name = f"{last.name.partition(' and ')[0]} and later files"
            found[-1] = replace(last, name=name, size=last.size + size, missed=missed)
    return [_with_debt(store, cohort, found, audits) for cohort in found]


def last_arrival(store: Store, up_to_row: int | None = None, *, of_some_size: bool = False) -> float:
    """When texts last came, or came back."""
    times = (
        one.time
        for one in store.imports.with_items()
        if one.first_row <= (up_to_row or one.first_row)
        and one.items >= of_some_size * NEGLIGIBLE * one.first_row
    )
    return max([0, *times, *store.reports.returns().values()])


def unsampled(store: Store) -> list[Cohort]:
    return [cohort for cohort in cohorts(store) if cohort.owed]


def rows_of(chosen: list[Cohort]) -> list[Rows]:
    """With neighbours joined."""
    rows: list[Rows] = []
    for cohort in chosen:
        first = rows.pop()[0] if rows and rows[-1][1] + 1 == cohort.first_row else cohort.first_row
        rows.append((first, cohort.last_row))
    return rows


def _with_debt(store: Store, cohort: Cohort, every: list[Cohort], audits: list[Sequence[Any]]) -> Cohort:
    drawn = sum(is_answer for row, _, is_answer in audits if cohort.first_row <= row <= cohort.last_row)
    if not (earlier := [each for each in every if each.missed < cohort.missed]):
        return replace(cohort, drawn=drawn)
    rate = sum(is_answer for _, _, is_answer in audits[: cohort.missed]) / sum(each.size for each in earlier)
    owed = min(max(round(rate * cohort.size), FEWEST_DRAWN), MOST_DRAWN) - drawn
    is_owed = (
        owed > 0 and not _is_negligible(cohort, earlier) and any(store.subsets.open_texts(cohort.subset))
    )
    return replace(cohort, drawn=drawn, owed=owed if is_owed else 0)


def _is_negligible(cohort: Cohort, earlier: list[Cohort]) -> bool:
    return cohort.size < NEGLIGIBLE * sum(each.size for each in earlier)
