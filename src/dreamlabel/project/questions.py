"""Which question comes next. The page, `ask` and sheets all draw from this one queue."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from dreamlabel.core.items import Passage, Range, Span
from dreamlabel.core.progress import Progress
from dreamlabel.loop.audit import AUDIT, is_audit
from dreamlabel.project import overlap
from dreamlabel.store.history import HistoryRow
from dreamlabel.store.items import SHUFFLE_BITS, Place
from dreamlabel.store.origins import OVERLAP
from dreamlabel.store.store import Store

if TYPE_CHECKING:
    from dreamlabel.project.learning.working_set import WorkingSet

_AUDITED = "It was drawn at random, as a fair check of the model."
UNRANKED = "It was drawn at random, since no ranking was ready."
_SECOND_OPINION = "A colleague has answered it too, so that you can see how well you agree."


@dataclass(frozen=True)
class Candidate:
    """A question that could be asked. Offsets are into the whole text."""

    place: Place
    ranges: list[Range]
    chosen_by: str
    why: str
    suggestion: Any = None  # for the whole passage
    confidence: float | None = None
    likely: Sequence[str] = ()  # a classifier's best few labels, best first
    label_changes: int = 0  # the point in the history whose labels the suggestion is in
    checks: int | None = None  # the answer on which a second opinion is asked


@dataclass(frozen=True)
class Ranking:
    ranked: list[Candidate] = field(default_factory=list)
    drawn: list[Candidate] = field(default_factory=list)  # at random, for the audit
    showing: list[Candidate] = field(default_factory=list)  # suggestions for what was on screen


def rank(
    working: "WorkingSet", ranked: int, drawn: int, showing: list[Place], reserved: list[Place]
) -> Ranking:
    """The strategy's picks and random draws, given that the other questions are about to be answered."""
    working.grow_until_open(max(ranked, drawn) + len(showing) + len(reserved))
    pending, engine = working.indices_of(showing + reserved), working.engine
    assert engine is not None
    picker = engine.picker
    return Ranking(
        showing=_candidates(working, pending[: len(showing)], picker.ranked_by),
        drawn=_candidates(working, picker.draw(drawn, pending), AUDIT),
        ranked=_candidates(working, picker.rank(ranked, pending), picker.ranked_by),
    )


def next_question(
    store: Store,
    ranking: Ranking,
    taken: Collection[Place],
    second_opinions: Iterable[HistoryRow],
    *,
    audit: bool,
    at_random: bool = False,
) -> Candidate | None:
    """A second opinion, or the first of the ranking that is free, or else `at_random` any open passage."""
    for row in () if audit else second_opinions:
        if (found := question_of(store, row, OVERLAP, _SECOND_OPINION, row.seq)).place not in taken:
            return found
    answers = store.history.counts.totals().answers
    audit = audit or is_audit(answers + len(taken), store.settings.audit)
    queue, other = (ranking.drawn, ranking.ranked) if audit else (ranking.ranked, ranking.drawn)
    closed = store.items.closed([found.place[0] for found in queue])
    for found in chain(queue, _at_random(store, answers, audit) if at_random else other):
        if found.place[0] not in closed and found.place not in taken and is_open(store, found.place):
            return found
    return None


def hand_out(
    store: Store, working: "WorkingSet", count: int, audit: bool, annotator: str | None, progress: Progress
) -> list[Candidate]:
    """A batch for `ask`, from what is not set aside for someone else. How each was picked is noted."""
    reserved = store.history.handouts.reserved(but=annotator)
    if (engine := working.prepare(progress, questions=count + len(reserved))) is None:
        return []
    for step, _ in enumerate(() if audit else engine.dream(), 1):
        progress("Dreaming", step, None)
    working.keep_dreams()
    first = store.history.counts.totals().answers + len(reserved)
    draws = audit or any(is_audit(first + place, store.settings.audit) for place in range(count))
    ranking = rank(working, 0 if audit else count, count if draws else 0, [], reserved)  # they may coincide
    taken, batch = set(reserved), list[Candidate]()
    with store.transaction():
        due = iter(() if annotator is None else list(overlap.due(store, annotator)))
        while len(batch) < count and (found := next_question(store, ranking, taken, due, audit=audit)):
            store.history.handouts.note(*found.place, found.chosen_by, annotator)
            batch.append(as_shown(store, found)[0])
            taken.add(found.place)
            # Each is looked at once, however long the batch.
            for queue in ranking.ranked, ranking.drawn:
                while queue and queue[0].place in taken:
                    queue.pop(0)
    return batch


def as_shown(store: Store, found: Candidate) -> tuple[Candidate, list[Range]]:
    """With its suggestion in today's labels and the known names added; and where those names are."""
    # A suggestion would sway a check. Marking a sentence without one is too much work, though.
    if found.chosen_by == OVERLAP or (found.chosen_by == AUDIT and not store.task.by_word):
        return replace(found, suggestion=None, confidence=None), []
    value, names = store.label_changes.since(found.suggestion, found.label_changes), list[Span]()
    if store.history.names:
        value, names = store.history.names.added_to(value, passage_at(store, found.place))
    return replace(found, suggestion=value), [(name.start, name.end) for name in names]


def question_of(store: Store, row: HistoryRow, chosen_by: str, why: str, checks: int | None) -> Candidate:
    """The question that an answer or a skip was about."""
    passage = passage_at(store, (row.original, row.ranges[0][0] if row.ranges else 0))
    is_inside = row.ranges and row.ranges[-1][1] <= passage.end
    ranges = list(row.ranges or ()) if is_inside else [(passage.start, passage.end)]
    return Candidate((row.original, passage.start), ranges, chosen_by, why, checks=checks)


def passage_at(store: Store, place: Place) -> Passage:
    return store.history.passage_at(store.items.at(place[0]).item, place[1])


def is_open(store: Store, place: Place) -> bool:
    return store.history.state(place[0]).leaves_open(passage_at(store, place))


def why_none(store: Store) -> str:
    why = "the strategy's threshold is 0"
    if not store.items.distinct():
        why = "the project has no items. `dreamlabel add` brings some"
    elif store.history.counts.totals().closed == store.items.distinct():
        why = "every text is answered or skipped"
    elif store.history.handouts.reserved():
        why = "the rest is set aside for colleagues"
    return f"There is nothing left to ask: {why}."


def _at_random(store: Store, answers: int, audit: bool) -> Iterator[Candidate]:
    rng, history = np.random.default_rng([store.settings.seed, answers]), store.history
    chosen_by, why = (AUDIT, _AUDITED) if audit else ("random", UNRANKED)
    for stored in store.items.shuffled(int(rng.integers(2**SHUFFLE_BITS - 1))):
        parts = list(filter(history.state(stored.row).leaves_open, history.passages(stored.item)))
        for part in (parts[at] for at in rng.permutation(len(parts))):
            yield Candidate((stored.row, part.start), [(part.start, part.end)], chosen_by, why)


def _candidates(working: "WorkingSet", indices: list[int], chosen_by: str) -> list[Candidate]:
    engine, found = working.engine, []
    assert engine is not None
    why = _AUDITED if chosen_by == AUDIT else engine.picker.usual_reason
    for index, guess in zip(indices, engine.suggest(indices), strict=True):
        passage, labels = engine.pool.passages[index], engine.labels.names
        ranges = [(start + passage.start, end + passage.start) for start, end in engine.ranges(index)]
        candidate = Candidate(working.places[index], ranges, chosen_by, engine.picker.reasons.get(index, why))
        if guess is not None:
            likely = []
            if engine.task.name == "classify" and len(labels) > 9:  # more than the page has number keys
                beliefs = engine.fitter.student().believe(engine.pool.vectors.take(np.array([index])))
                likely = [labels[at] for at in np.argsort(-beliefs.marginals[0][0], kind="stable")[:6]]
            candidate = replace(
                candidate,
                suggestion=engine.task.gather([guess.value], [passage]),
                confidence=guess.confidence,
                likely=likely,
                label_changes=working.label_changes,
            )
        found.append(candidate)
    return found
