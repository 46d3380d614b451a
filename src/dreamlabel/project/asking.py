"""Questions handed out in a batch, away from the page."""

from typing import TYPE_CHECKING, NamedTuple

from dreamlabel.core.items import Prediction, Question
from dreamlabel.core.progress import Progress
from dreamlabel.core.tasks import Task
from dreamlabel.formats import Row
from dreamlabel.project.store import Store

if TYPE_CHECKING:
    from dreamlabel.project.screen import Candidate
    from dreamlabel.project.working_set import WorkingSet


class Asked(NamedTuple):
    row: Row
    chosen_by: str

    def question(self, task: Task) -> Question:
        item, guess, ranges = self.row.item, self.row.prediction, list(self.row.asked or ())
        suggestion = None if guess is None else task.public(guess.value, item)
        confidence = None if guess is None else guess.confidence
        return Question(
            str(item.id), item.text, suggestion, ranges, self.chosen_by, confidence, self.row.why or ""
        )


def hand_out(
    store: Store, working: "WorkingSet", count: int, audit: bool, annotator: str | None, progress: Progress
) -> list[Asked]:
    """Pick from what is not set aside for someone else, and note how each was picked."""
    handouts = store.history.handouts
    reserved = handouts.reserved(but=annotator)
    if (learner := working.prepare(progress, questions=count + len(reserved))) is None:
        return []
    for step, _ in enumerate(() if audit else learner.dream(), 1):
        progress("Dreaming", step, None)
    for index in (others := set(working.indices_of(reserved)).intersection(learner.open.tolist())):
        learner.skip(index)
    try:
        indices, asked = learner.ask(count, audit=audit), []
    finally:
        for index in others:
            learner.forget(index)
    working.keep_dreams()
    with store.transaction():
        chosen_by = {index: str(learner.chosen_by(index)) for index in indices}
        for index, found in zip(indices, working.candidates(indices, chosen_by), strict=True):
            handouts.note(found.original, found.start, chosen_by[index], annotator)
            asked.append(Asked(_row(store, found), chosen_by[index]))
    return asked


def why_none(store: Store) -> str:
    why = "the strategy's threshold is 0"
    if store.history.counts.totals().closed == store.items.distinct():
        why = "every text is answered or skipped"
    elif store.history.handouts.reserved():
        why = "the rest is set aside for colleagues"
    return f"There is nothing left to ask: {why}."


def _row(store: Store, found: "Candidate") -> Row:
    history, item, guess = store.history, store.items.at(found.original).item, None
    if found.confidence is not None:
        value = found.suggestion
        if history.names:
            value, _ = history.names.added_to(value, history.passage_at(item, found.start))
        guess = Prediction(store.task.clip(value, found.ranges), found.confidence)
    return Row(item, None, guess, tuple(found.ranges), why=found.why)
