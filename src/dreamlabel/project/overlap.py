"""Second opinions: which answers are due one, how well annotators agree, and where they differ."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from dreamlabel.core.metrics import Tally
from dreamlabel.core.ranges import meet
from dreamlabel.project.history import Deed
from dreamlabel.project.marks import IMPORTED, REVISITS
from dreamlabel.project.store import Store

# Steps of the golden ratio pick an even share of any stretch of the history.
_IS_PICKED = "seq * 40503 % 65536 < ? * 65536"


class Pair(NamedTuple):
    first: Deed
    second: Deed
    values: tuple[Any, Any]  # in today's labels, and about the words that both judged


@dataclass(frozen=True)
class Agreement:
    annotators: tuple[str, str]
    shared: int  # questions that both answered
    metric: str
    score: float
    kappa: float | None  # Cohen's, where each text has one label


def due(store: Store, annotator: str, only: int | None = None, *, after: int = 0) -> Iterator[Deed]:
    """Colleagues' answers on which this person's opinion is wanted, earliest first; or `only` that seq."""
    if not (overlap := store.settings["overlap"]):
        return
    first, last = max(after, overlap["after"]) + 1, store.history.last_seq
    if only is not None:
        first = last = only
    for deed in store.history.deeds(
        f"""seq BETWEEN ? AND ? AND {_IS_PICKED} AND kind = 'answer' AND checks IS NULL AND annotator != ?
        AND chosen_by NOT IN {(IMPORTED, *REVISITS)}
        AND NOT EXISTS (SELECT 1 FROM live AS other
            WHERE other.checks = live.seq AND (other.kind = 'answer' OR other.annotator = ?))
        ORDER BY seq""",
        *(first, last, overlap["share"], annotator, annotator),
    ):
        if _is_last_word(store, deed) and store.label_changes.since_action(deed.value, deed.seq) is not None:
            yield deed


class Inbox:
    """What is `due` to one person, without going through the whole history for each question."""

    def __init__(self, store: Store, annotator: str) -> None:
        self._store, self._annotator = store, annotator
        self._clear_to = 0  # nothing up to this seq is due
        self._premises: object = None  # only a change in these makes an earlier answer due again

    def __iter__(self) -> Iterator[Deed]:
        store, last = self._store, self._store.history.last_seq
        undos = store.database.value("SELECT count(*) FROM history WHERE undoes IS NOT NULL")
        if (premises := (undos, store.settings["overlap"], store.label_changes.version)) != self._premises:
            self._premises, self._clear_to = premises, 0
        deeds = due(store, self._annotator, after=self._clear_to)
        first = next(deeds, None)
        self._clear_to = last if first is None else first.seq - 1
        return deeds if first is None else chain([first], deeds)


def pairs(store: Store) -> Iterator[Pair]:
    for second in store.history.deeds("checks IS NOT NULL AND kind = 'answer' ORDER BY checks"):
        for first in store.history.deeds("seq = ?", second.checks):
            if pair := _pair(store, first, second):
                yield pair


def disputes(store: Store, every: Iterable[Pair]) -> list[Pair]:
    """The differences that nobody has settled, one for a passage."""
    found: dict[tuple[int, Any], Pair] = {}
    for pair in every:
        if _differ(store, pair) and (now := _as_it_stands(store, pair)) and _differ(store, now):
            found.setdefault((now.second.original, now.second.ranges), now)
    return list(found.values())


def _pair(store: Store, first: Deed, second: Deed) -> Pair | None:
    values = [store.label_changes.since_action(deed.value, deed.seq) for deed in (first, second)]
    if None in values:
        return None
    for ranges in filter(None, (first.ranges, second.ranges)):
        values = [store.task.clip(value, ranges) for value in values]
    return Pair(first, second, (values[0], values[1]))


def _differ(store: Store, pair: Pair) -> bool:
    return store.task.facts(pair.values[0]) != store.task.facts(pair.values[1])


def _as_it_stands(store: Store, pair: Pair) -> Pair | None:
    """With each one's latest answer. None once someone has gone back to have the last word."""
    sides = {deed.annotator: deed for deed in (pair.first, pair.second)}
    later = "original = ? AND seq > ? AND kind = 'answer' ORDER BY seq"
    for deed in store.history.deeds(later, pair.second.original, pair.second.seq):
        if meet(deed.ranges, pair.second.ranges):
            if deed.chosen_by in REVISITS:
                return None
            sides[deed.annotator] = deed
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


def _is_last_word(store: Store, deed: Deed) -> bool:
    return store.history.latest(deed.original, deed.ranges) == deed
