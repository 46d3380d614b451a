"""Where any number of people have answered the same words: how well they agree, and where they differ."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

from dreamlabel.core.items import Answer, Passage
from dreamlabel.core.metrics import Tally
from dreamlabel.core.ranges import meet
from dreamlabel.store.history import HistoryRow
from dreamlabel.store.lateness import agrees
from dreamlabel.store.origins import IMPORTED, REVISITS, SETTLED
from dreamlabel.store.store import Store

A_FILE = "an imported file"


@dataclass(frozen=True)
class Opinion:
    annotator: str
    value: Any


class Dispute(NamedTuple):
    original: int
    passage: Passage
    opinions: list[Opinion]  # oldest first


@dataclass(frozen=True)
class Agreement:
    annotators: tuple[str, str]
    shared: int  # questions that both answered
    metric: str
    score: float
    kappa: float | None  # Cohen's, where each text has one label


Said = tuple[HistoryRow, Answer]  # in today's labels


def disputes(store: Store) -> Iterator[Dispute]:
    for original in store.history.with_second_opinions():
        yield from disputes_on(store, original)


def disputes_on(store: Store, original: int) -> list[Dispute]:
    """The passages on which someone's opinion was overruled unseen, and differs from what stands."""
    now, said = store.history.state(original).answer, _said(store, original)
    found: dict[int, tuple[Passage, int]] = {}
    for (row, answer), since in _overruled(store, said) if now else ():
        if now and not agrees(store.task, answer, now):
            item = store.items.at(original).item
            sides = _compared(store, answer, now)
            for where, _ in store.task.facts(sides[0]) ^ store.task.facts(sides[1]):
                passage = store.history.passage_at(item, where[0] if isinstance(where, tuple) else 0)
                first = min(row.seq, since, found.get(passage.start, (passage, since))[1])
                found[passage.start] = passage, first
    return [
        Dispute(original, passage, _opinions(store, [each for each in said if each[0].seq >= first], passage))
        for _, (passage, first) in sorted(found.items())
    ]


def agreement(store: Store) -> list[Agreement]:
    """For each two people, from what each said on their own, whatever was corrected or settled."""
    shared: defaultdict[tuple[str, str], list[tuple[Any, Any]]] = defaultdict(list)
    for original in store.history.with_second_opinions():
        own = sorted(_independent(_said(store, original)), key=lambda said: said[0].annotator)
        for (one, hers), (other, his) in combinations(own, 2):
            if one.annotator != other.annotator and meet(one.ranges, other.ranges):
                shared[one.annotator, other.annotator].append(_compared(store, hers, his))
    return [_agreement(store, names, values) for names, values in sorted(shared.items())]


def _said(store: Store, original: int) -> list[Said]:
    values = ((row, store.history.today(row)) for row in store.history.answers_on(original))
    return [(row, Answer(value, row.ranges)) for row, value in values if value is not None]


def _overruled(store: Store, said: list[Said]) -> Iterator[tuple[Said, int]]:
    """Late answers, and those that a second opinion replaced; each with the seq at which the matter began."""
    by_seq = {row.seq: (row, answer) for row, answer in said}
    for at, (row, answer) in enumerate(said):
        first = by_seq.get(row.checks or 0)
        if row.checks is None or (first and agrees(store.task, first[1], answer)):
            continue
        if (loser := (row, answer) if row.is_late else first) is None:
            continue
        later = (other for other, _ in said[at + 1 :] if meet(other.ranges, loser[0].ranges))
        if not any(_settles(other, row) or _retracts(other, loser[0]) for other in later):
            yield loser, row.checks


def _settles(row: HistoryRow, second: HistoryRow) -> bool:
    """Only with every opinion in view. A program's correction is its author's last word."""
    if row.is_late or row.chosen_by not in REVISITS:
        return False
    return row.seen is None or (row.chosen_by == SETTLED and row.seen >= second.seq)


def _retracts(row: HistoryRow, earlier: HistoryRow) -> bool:
    """Whether the same person has answered anew. Saving the answer that stands says nothing of their own."""
    is_anew = row.chosen_by not in REVISITS or row.source is not None
    return is_anew and _who(row) == _who(earlier) and (earlier.is_late or not row.is_late)


def _opinions(store: Store, said: list[Said], passage: Passage) -> list[Opinion]:
    """Each person's last word on the passage, and also the late one that differs from it."""
    part, last = [(passage.start, passage.end)], dict[tuple[str, str], Opinion]()
    item, now = store.items.at(said[0][0].original).item, store.history.state(said[0][0].original).answer
    for row, answer in said:
        if now and meet(row.ranges, part):
            value = store.task.clip(store.task.merge(now, answer, item).value, part)
            role = "late" if row.is_late else "revisit" if row.chosen_by in REVISITS else "answer"
            last.pop((_who(row), role), None)
            last[_who(row), role] = Opinion(_who(row), value)
    opinions = list(last.values())
    return [each for at, each in enumerate(opinions) if each not in opinions[:at]]


def _who(row: HistoryRow) -> str:
    return A_FILE if row.chosen_by == IMPORTED else row.annotator


def _independent(said: list[Said]) -> list[Said]:
    """Each person's answer to a question: their last before any colleague's, or else their first."""
    kept: list[Said] = []
    for row, answer in said:
        if row.chosen_by not in (IMPORTED, *REVISITS):
            near = [each for each in kept if meet(each[0].ranges, row.ranges)]
            own = [each for each in near if each[0].annotator == row.annotator]
            if not own or len(own) == len(near):
                kept = [*(each for each in kept if each not in own), (row, answer)]
    return kept


def _compared(store: Store, one: Answer, other: Answer) -> tuple[Any, Any]:
    """About the words that both judged."""
    values = one.value, other.value
    for ranges in filter(None, (one.ranges, other.ranges)):
        values = store.task.clip(values[0], ranges), store.task.clip(values[1], ranges)
    return values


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


def disputes_note(store: Store, most: int = 10) -> list[str]:
    """For someone who works by command, and would not see them."""
    ids = [
        store.items.at(original).id
        for original in store.history.with_second_opinions()
        if disputes_on(store, original)
    ]
    listed = ", ".join(ids[:most]) + ", …" * (len(ids) > most)
    way_out = "Settle them under Team in the page, or by `answer --overrule`."
    return [f"Texts on which people differ, where one answer stands for now: {listed}. {way_out}"] * bool(ids)
