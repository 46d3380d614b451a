"""Which question comes next. The page, `ask` and sheets all draw from this one queue."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from dreamlabel.core.items import Passage, Range, Span
from dreamlabel.core.progress import Progress, silent
from dreamlabel.core.ranges import contains, meet, touched
from dreamlabel.core.wording import as_set
from dreamlabel.loop.audit import AUDIT, FIND, is_audit
from dreamlabel.project import overlap
from dreamlabel.project.cohorts import unsampled
from dreamlabel.project.focus import Focus, read_focus
from dreamlabel.project.new_labels import is_due_again
from dreamlabel.store.history import HistoryRow
from dreamlabel.store.items import SHUFFLE_BITS, Place
from dreamlabel.store.origins import NEW_LABEL, OVERLAP
from dreamlabel.store.store import Store
from dreamlabel.store.subsets import Subset

if TYPE_CHECKING:
    from dreamlabel.project.learning.focusing import Focuser
    from dreamlabel.project.learning.working_set import WorkingSet

_AUDITED = "It was drawn at random, as a fair check of the model."
_NEW_TEXTS = "It was drawn at random from {}, so that the figures stand for the new texts too."
_ASKED_AGAIN = "It was answered before {} was a label, and may have it."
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
    guesses: dict[str, Any] = field(default_factory=dict)  # by source, for the whole passage


@dataclass(frozen=True)
class Ranking:
    ranked: list[Candidate] = field(default_factory=list)
    again: list[Candidate] = field(default_factory=list)  # answered before a label that they may have
    showing: list[Candidate] = field(default_factory=list)  # suggestions for what was on screen
    focus: Focus | None = None  # that it was made for
    is_complete: bool = False  # whether it holds all that is not sure


def rank(
    focuser: "Focuser",
    focus: Focus,
    count: int,
    showing: list[Place],
    reserved: list[Place],
    progress: Progress = silent,
) -> Ranking:
    """The best questions, given that the other ones are about to be answered."""
    from dreamlabel.loop.finding import reason_for  # loads the learning code

    working, wanted = focuser.working, count + len(showing) + len(reserved)
    working.grow_until_open(wanted)
    pending, engine = working.indices_of(showing + reserved), working.engine
    assert engine is not None
    picker, among = engine.picker, None
    if focus.find is not None:
        picks, again = working.indices_of(focuser.likeliest(focus, count, showing + reserved, progress)), []
        ranked = [
            _asked_again(working, index)
            if index in engine.fitter.answers
            else replace(each, why=reason_for(focus.find))
            for index, each in zip(picks, _candidates(working, picks, FIND), strict=True)
        ]
    else:
        among = focuser.among(focus, wanted)
        ranked = _candidates(working, picker.rank(count, pending, among=among), picker.ranked_by)
        if among is None:  # the engine takes these as answered
            rests = [index for index in working.unfinished if index not in pending]
            ranked += _candidates(working, rests[: count - len(ranked)], picker.ranked_by)
        again = [_asked_again(working, index) for index in focuser.worth_asking_again(focus, count)]
    is_complete = focus.precision is not None and among is not None and len(among) < wanted
    return Ranking(
        ranked, again, _candidates(working, pending[: len(showing)], picker.ranked_by), focus, is_complete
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
    """A second opinion, a fair draw, the ranking's first free question, or `at_random` any open one."""
    for row in () if audit else second_opinions:
        if (found := question_of(store, row, OVERLAP, _SECOND_OPINION, row.seq)).place not in taken:
            return found
    focus, answers = read_focus(store), store.history.counts.totals().answers
    rng = np.random.default_rng([store.settings.seed, answers + len(taken)])
    for subset, why in _fair_draws(store, focus, taken, answers, audit):
        if drawn := _at_random(store, subset, taken, rng, AUDIT, why):
            return drawn
    if audit:
        return None
    ranking = ranking if ranking.focus == focus else Ranking()
    closed = store.items.closed([found.place[0] for found in ranking.ranked])
    ranked = (
        found for found in ranking.ranked if found.place[0] not in closed or found.chosen_by == NEW_LABEL
    )
    # They take turns, so that a new label does not hold up all else.
    for queue in (
        (ranking.again, ranked) if (store.history.last_seq + len(taken)) % 2 else (ranked, ranking.again)
    ):
        for found in queue:
            if found.place not in taken and is_due(store, found):
                return found
    may_draw = at_random and not ranking.is_complete
    return _at_random(store, focus.only, taken, rng, "random", UNRANKED) if may_draw else None


def hand_out(
    store: Store, focuser: "Focuser", count: int, audit: bool, annotator: str | None, progress: Progress
) -> list[Candidate]:
    """A batch for `ask`, from what is not set aside for someone else. How each was picked is noted."""
    reserved, working, ranking = store.history.handouts.reserved(but=annotator), focuser.working, Ranking()
    if not audit and (engine := working.prepare(progress, questions=count + len(reserved))):
        focus = read_focus(store)
        for step, _ in enumerate(() if focus.find else engine.dream(), 1):
            progress("Dreaming", step, None)
        working.keep_dreams()
        ranking = rank(focuser, focus, count, [], reserved, progress)
    taken, batch = set(reserved), list[Candidate]()
    with store.transaction():
        ranking = replace(ranking, focus=read_focus(store))  # a change meanwhile must not empty the batch
        due = iter(() if annotator is None else list(overlap.due(store, annotator)))
        while len(batch) < count and (found := next_question(store, ranking, taken, due, audit=audit)):
            store.history.handouts.note(*found.place, found.chosen_by, annotator)
            batch.append(as_shown(store, found)[0])
            taken.add(found.place)
            # Each is looked at once, however long the batch.
            for queue in ranking.ranked, ranking.again:
                while queue and queue[0].place in taken:
                    queue.pop(0)
    return batch


def as_shown(store: Store, found: Candidate) -> tuple[Candidate, list[Range]]:
    """With its suggestion in today's labels and the known names added; and where those names are."""
    rest = list[Range]()
    if store.task.by_word and found.chosen_by not in (OVERLAP, NEW_LABEL):
        rest = store.history.state(found.place[0]).rest_of(passage_at(store, found.place))
        found = replace(found, ranges=rest) if rest else found
    if found.chosen_by in (OVERLAP, AUDIT):  # a suggestion would sway a check
        return replace(found, suggestion=None, confidence=None, guesses={}), []
    value, names = store.label_changes.since(found.suggestion, found.label_changes), list[Span]()
    if store.history.names:
        value, names = store.history.names.added_to(value, passage_at(store, found.place))
    if rest and value:
        value = [span for span in value if contains(rest, span[0], span[1])]
    today = {
        source: store.label_changes.since(own, found.label_changes) for source, own in found.guesses.items()
    }
    guesses = {source: own for source, own in today.items() if own is not None}
    return replace(found, suggestion=value, guesses=guesses), [(name.start, name.end) for name in names]


def question_of(store: Store, row: HistoryRow, chosen_by: str, why: str, checks: int | None) -> Candidate:
    """The question that an answer or a skip was about."""
    passage = passage_of(store, row.original, row.ranges)
    ranges = _inside(passage, row.ranges or ()) or [(passage.start, passage.end)]
    return Candidate((row.original, passage.start), ranges, chosen_by, why, checks=checks)


def passage_of(store: Store, original: int, ranges: Sequence[Range] | None) -> Passage:
    """The one that an answer is most about. A mark may have reached into its neighbours."""
    passages = store.history.passages(store.items.at(original).item)
    near = [part for part in passages if ranges and part.start < ranges[-1][1] and ranges[0][0] < part.end]

    def share(part: Passage) -> float:
        return sum(end - start for start, end in _inside(part, ranges or ())) / len(part.text)

    return max(near, key=share, default=passages[0])


def said_of(store: Store, value: Any, ranges: Sequence[Range]) -> Any:
    """What a value says of these ranges. A mark that reaches out of them stays whole."""
    if not store.task.by_word:
        return value
    return [value[at] for at in sorted({at for part in ranges for at in touched(value, *part)})]


def passage_at(store: Store, place: Place) -> Passage:
    return store.history.passage_at(store.items.at(place[0]).item, place[1])


def is_due(store: Store, found: Candidate) -> bool:
    """Whether nobody has dealt with it yet."""
    original, passage = found.place[0], passage_at(store, found.place)
    if found.chosen_by == NEW_LABEL:
        return is_due_again(store, original, passage)
    return store.history.state(original).leaves_open(passage)


def why_none(store: Store) -> str:
    why, focus = "the strategy's threshold is 0", read_focus(store)
    if not store.items.distinct():
        why = "the project has no items. `dreamlabel add` brings some"
    elif store.history.counts.totals().closed == store.items.distinct():
        why = "every text is answered or skipped"
    elif focus.only and next(store.subsets.open_texts(focus.only), None) is None:
        why = f"questions are limited to {focus.only.name}, and those texts are answered or skipped"
    elif store.history.handouts.reserved():
        why = "the rest is set aside for colleagues"
    elif focus.precision is not None:
        why = f"the rest is sure at a precision of {as_set(focus.precision)}"
    return f"There is nothing left to ask: {why}."


def _inside(passage: Passage, ranges: Sequence[Range]) -> list[Range]:
    near = (ranges[at] for at in touched(ranges, passage.start, passage.end))
    return [(max(start, passage.start), min(end, passage.end)) for start, end in near]


def _fair_draws(
    store: Store, focus: Focus, taken: Collection[Place], answers: int, audit: bool
) -> Iterator[tuple[Subset | None, str]]:
    """Where the next question is to be drawn from at random, if anywhere, and why."""
    share = store.settings.audit
    for cohort in unsampled(store) if audit or (share and focus.find is None) else ():
        is_allowed = audit or focus.only is None or focus.only.name == cohort.name
        if is_allowed and sum(cohort.first_row <= row <= cohort.last_row for row, _ in taken) < cohort.owed:
            yield cohort.subset, _NEW_TEXTS.format(cohort.name)
    if audit or (focus.is_fair and is_audit(answers + len(taken), share)):
        yield None, _AUDITED


def _at_random(
    store: Store,
    subset: Subset | None,
    taken: Collection[Place],
    rng: np.random.Generator,
    chosen_by: str,
    why: str,
) -> Candidate | None:
    """An open text, and then one of its open passages."""
    history, start = store.history, rng.random()
    if subset is None:
        texts = store.items.shuffled(int(start * (2**SHUFFLE_BITS - 1)))
    else:
        texts = map(store.items.at, store.subsets.open_texts(subset, start))
    for stored in texts:
        parts = filter(history.state(stored.row).leaves_open, history.passages(stored.item))
        if free := [part for part in parts if (stored.row, part.start) not in taken]:
            part = free[rng.integers(len(free))]
            return Candidate((stored.row, part.start), [(part.start, part.end)], chosen_by, why)
    return None


def _candidates(working: "WorkingSet", indices: list[int], chosen_by: str) -> list[Candidate]:
    engine, found = working.engine, []
    assert engine is not None
    for index, guess in zip(indices, engine.suggest(indices), strict=True):
        passage, labels = engine.pool.passages[index], engine.labels.names
        ranges = [(start + passage.start, end + passage.start) for start, end in engine.ranges(index)]
        why = engine.picker.reasons.get(index, engine.picker.usual_reason)
        guesses = {
            source: engine.task.gather([own.value], [passage])
            for source, own in engine.pool.guesses.about(index).items()
        }
        candidate = Candidate(
            working.places[index],
            ranges,
            chosen_by,
            why,
            label_changes=working.label_changes,
            guesses=guesses,
        )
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
            )
        found.append(candidate)
    return found


def _asked_again(working: "WorkingSet", index: int) -> Candidate:
    """What was said stands in the suggestion, with the model's uses of the new labels beside it."""
    engine = working.engine
    assert engine is not None
    answer, passage, [guess] = (
        engine.fitter.answers[index],
        engine.pool.passages[index],
        engine.suggest([index]),
    )
    ranges, new = answer.ranges or [(0, len(passage.text))], answer.unknown_labels
    guessed: Any = engine.task.clip(guess.value, ranges) if guess else []
    if engine.task.by_word:
        said = [span[:2] for span in answer.value]
        value = sorted(
            [*answer.value, *(span for span in guessed if span.label in new and not meet(said, [span[:2]]))]
        )
    else:
        value = [*answer.value, *(label for label in guessed if label in new and label not in answer.value)]
    return Candidate(
        working.places[index],
        [(start + passage.start, end + passage.start) for start, end in ranges],
        NEW_LABEL,
        _ASKED_AGAIN.format(" or ".join(new)),
        engine.task.gather([value], [passage]),
        guess.confidence if guess else None,
        label_changes=working.label_changes,
    )
