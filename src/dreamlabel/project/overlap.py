"""Second opinions: which answers are due one, how well annotators agree, and where they differ."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from dreamlabel.core.metrics import Tally
from dreamlabel.core.ranges import meet
from dreamlabel.store.history import HistoryRow
from dreamlabel.store.origins import REVISITS
from dreamlabel.store.store import Store


class Pair(NamedTuple):
    first: HistoryRow
    second: HistoryRow
    values: tuple[Any, Any]  # in today's labels, and about the words that both judged


@dataclass(frozen=True)
class Agreement:
    annotators: tuple[str, str]
    shared: int  # questions that both answered
    metric: str
    score: float
    kappa: float | None  # Cohen's, where each text has one label


def due(store: Store, annotator: str, only: int | None = None, *, after: int = 0) -> Iterator[HistoryRow]:
    """Colleagues' answers on which this person's opinion is wanted, earliest first; or `only` that seq."""
    if not (overlap := store.settings.overlap):
        return
    first, last = max(after, overlap["after"]) + 1, store.history.last_seq
    if only is not None:
        first = last = only
    for row in store.history.unchecked(first, last, overlap["share"], annotator):
        if _is_last_word(store, row) and store.label_changes.since_action(row.value, row.seq) is not None:
            yield row


class Inbox:
    """What is `due` to one person, without going through the whole history for each question."""

    def __init__(self, store: Store, annotator: str) -> None:
        self._store, self._annotator = store, annotator
        self._clear_to = 0  # nothing up to this seq is due
        self._premises: object = None  # only a change in these makes an earlier answer due again

    def __iter__(self) -> Iterator[HistoryRow]:
        store, last = self._store, self._store.history.last_seq
        undos = store.reports.undos()
        if (premises := (undos, store.settings.overlap, store.label_changes.version)) != self._premises:
            self._premises, self._clear_to = premises, 0
        rows = due(store, self._annotator, after=self._clear_to)
        first = next(rows, None)
        self._clear_to = last if first is None else first.seq - 1
        return rows if first is None else chain([first], rows)


def pairs(store: Store) -> Iterator[Pair]:
    for second in store.history.second_opinions():
        if (first := store.history.at(second.checks)) and (pair := _pair(store, first, second)):
            yield pair


def disputes(store: Store, every: Iterable[Pair]) -> list[Pair]:
    """The differences that nobody has settled, one for a passage."""
    found: dict[tuple[int, Any], Pair] = {}
    for pair in every:
        if _differ(store, pair) and (now := _as_it_stands(store, pair)) and _differ(store, now):
            found.setdefault((now.second.original, now.second.ranges), now)
    return list(found.values())


def _pair(store: Store, first: HistoryRow, second: HistoryRow) -> Pair | None:
    values = [store.label_changes.since_action(row.value, row.seq) for row in (first, second)]
    if None in values:
        return None
    for ranges in filter(None, (first.ranges, second.ranges)):
        values = [store.task.clip(value, ranges) for value in values]
    return Pair(first, second, (values[0], values[1]))


def _differ(store: Store, pair: Pair) -> bool:
    return store.task.facts(pair.values[0]) != store.task.facts(pair.values[1])


def _as_it_stands(store: Store, pair: Pair) -> Pair | None:
    """With each one's latest answer. None once someone has gone back to have the last word."""
    sides = {row.annotator: row for row in (pair.first, pair.second)}
    for row in store.history.answers_on(pair.second.original):
        if row.seq > pair.second.seq and meet(row.ranges, pair.second.ranges):
            if row.chosen_by in REVISITS:
                return None
            sides[row.annotator] = row
    return _pair(store, sides[pair.first.annotator], sides[pair.second.annotator])


def agreement(store: Store, every: Iterable[Pair]) -> list[Agreement]:
    """For each two people, from what they said before any settling."""
    shared: defaultdict[tuple[str, str], list[tuple[Any, Any]]] = defaultdict(list)
    for first, second, (one, other) in every:
        if (
            first.chosen_by not in REVISITS and first.checks is None
        ):  # else it was given with the other in view
            if first.annotator < second.annotator:
                shared[first.annotator, second.annotator].append((one, other))
            else:
                shared[second.annotator, first.annotator].append((other, one))
    return [_agreement(store, names, values) for names, values in sorted(shared.items())]


def _agreement(store: Store, names: tuple[str, str], values: list[tuple[Any, Any]]) -> Agreement:
    tally, metric = Tally(store.task), store.task.metrics[0]
    for one, other in values:
        tally.add(one, other)
    # Two people who both find nothing agree, though F1 has nothing to count.
    score, kappa = tally.scores()[metric] if tally.per_label() else 1.0, None
    if store.task.name == "classify":
        ones, others = (Counter(side) for side in zip(*values, strict=True))
        chance = sum(count * others[label] for label, count in ones.items()) / len(values) ** 2
        kappa = (score - chance) / (1 - chance) if chance < 1 else None
    return Agreement(names, len(values), metric, score, kappa)


def _is_last_word(store: Store, row: HistoryRow) -> bool:
    return store.history.latest(row.original, row.ranges) == row
