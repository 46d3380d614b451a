"""Which texts the random questions stand for: those that were there when they were drawn."""

from bisect import bisect_left
from dataclasses import dataclass, replace

from dreamlabel.store.store import Store
from dreamlabel.store.subsets import Rows, Subset

FEWEST_DRAWN, MOST_DRAWN = 5, 20  # that new texts are owed; between these, as many as the others got
NEGLIGIBLE = 0.01  # of the texts before them


@dataclass(frozen=True)
class Cohort:
    """Imports between which no question was drawn at random."""

    name: str
    first_row: int
    last_row: int
    size: int  # the items that came with no label
    rate: float = 0  # random answers for each such item, before it came
    owed: int = 0  # random questions, before the figures stand for it
    drawn: int = 0

    @property
    def subset(self) -> Subset:
        return Subset(self.name, self.first_row, self.last_row)


def cohorts(store: Store) -> list[Cohort]:
    """They cover every row, in order."""
    last_row, imports = store.items.last_row, store.imports.with_items()
    found = [Cohort("", 1, last_row, imports[0].first_row - 1 if imports else last_row)]
    if not imports or imports[-1].first_row == 1:
        return [replace(found[0], size=last_row)]
    audits = list(store.reports.audits())
    times, seen = [time for _, time, _ in audits], 0
    for one in imports:
        before, size, last = bisect_left(times, one.time), max(0, one.items - one.answers), found[-1]
        if size and before > seen and not _is_negligible(last):
            found[-1] = replace(last, last_row=one.first_row - 1)
            rate = sum(is_answer for _, _, is_answer in audits[:before]) / max(
                1, sum(each.size for each in found)
            )
            found.append(Cohort(one.name, one.first_row, last_row, size, rate))
        else:
            name = " and ".join(filter(None, [last.name.partition(" and ")[0], "later files"]))
            found[-1] = replace(last, name=name if size else last.name, size=last.size + size)
        seen = before if size else seen
    answered = sorted(original for original, _, is_answer in audits if is_answer)
    return [_with_debt(store, cohort, answered) for cohort in found]


def unsampled(store: Store) -> list[Cohort]:
    return [cohort for cohort in cohorts(store) if cohort.owed]


def rows_of(chosen: list[Cohort]) -> list[Rows]:
    """With neighbours joined."""
    rows: list[Rows] = []
    for cohort in chosen:
        first = rows.pop()[0] if rows and rows[-1][1] + 1 == cohort.first_row else cohort.first_row
        rows.append((first, cohort.last_row))
    return rows


def _with_debt(store: Store, cohort: Cohort, answered: list[int]) -> Cohort:
    drawn = bisect_left(answered, cohort.last_row + 1) - bisect_left(answered, cohort.first_row)
    owed = min(max(round(cohort.rate * cohort.size), FEWEST_DRAWN), MOST_DRAWN) - drawn
    is_owed = cohort.first_row > 1 and owed > 0 and not _is_negligible(cohort) and _has_open(store, cohort)
    return replace(cohort, drawn=drawn, owed=owed if is_owed else 0)


def _is_negligible(cohort: Cohort) -> bool:
    return cohort.size < NEGLIGIBLE * (cohort.first_row - 1)


def _has_open(store: Store, cohort: Cohort) -> bool:
    return any(original >= cohort.first_row for original in store.subsets.open_texts(cohort.subset))
