"""One annotator's place at a project: a question at a time, from the background trainer's queue."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Self

import numpy as np

from dreamlabel.core.items import Passage, Range
from dreamlabel.core.ranges import touched
from dreamlabel.loop.audit import AUDIT, is_audit
from dreamlabel.project import actions, reasons
from dreamlabel.project.history import Action
from dreamlabel.project.items import SHUFFLE_BITS, Stored
from dreamlabel.project.kept_policy import KeptPolicy
from dreamlabel.project.project import Project
from dreamlabel.project.screen import Candidate, Card, Screen, make_card
from dreamlabel.project.store import Store
from dreamlabel.project.trainer_link import TrainerLink


@dataclass(frozen=True)
class _Showing:
    original: int
    passage: Passage
    card: Card
    chosen_by: str  # for the history; unlike the card's, it outlives an undo


class Desk:
    """Any thread may call it. Each action is committed first, and then the next screen is returned."""

    def __init__(self, project: Project) -> None:
        self._folder = project.folder.resolve()
        self._store = Store.open(self._folder)
        self._lock = threading.Lock()
        self._showing: _Showing | None = None
        self._text_counts = (0, 0)  # items, and the distinct texts among them
        self.trainer = TrainerLink(self._folder)

    def close(self) -> None:
        self.trainer.close()
        with self._lock:
            self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def screen(self) -> Screen:
        with self._lock:
            return self._screen()

    def answer(
        self, id: str, value: Any, *, ranges: Sequence[Range] | None, seconds: float | None, request: str
    ) -> Screen:
        with self._lock:
            store = self._store
            earlier = store.history.standing(store.items.named(id).original).answer
            chosen_by = self._chosen_by(id, ranges)
            is_new = actions.answer(
                store, id, value, ranges, chosen_by=chosen_by, seconds=seconds, request=request
            )
            notice = None
            if is_new and earlier and _overlap(earlier.ranges, ranges):
                notice = "That question had been answered elsewhere. Yours replaces it; undo brings it back."
            return self._screen(notice)

    def skip(self, id: str, *, ranges: Sequence[Range] | None, request: str) -> Screen:
        with self._lock:
            actions.skip(self._store, id, ranges, chosen_by=self._chosen_by(id, ranges), request=request)
            return self._screen()

    def undo(self, *, request: str) -> Screen:
        with self._lock:
            if (action := actions.undo(self._store, request)) is not None:
                self._show(self._undone(action))
            return self._screen()

    def add_label(self, name: str) -> Screen:
        with self._lock:
            actions.add_label(self._store, name)
            return self._screen()

    def ask_skipped(self) -> Screen:
        with self._lock:
            with self._store.transaction():
                self._store.history.undo_skips()
            return self._screen()

    def _screen(self, notice: str | None = None) -> Screen:
        store, history = self._store, self._store.history
        answers, answered, closed, skipped = history.counts.totals()
        if self._showing is None or not history.standing(self._showing.original).leaves_open(
            self._showing.passage
        ):
            self._show(self._next(answers))
        if self._text_counts[0] != len(store.items):
            self._text_counts = len(store.items), store.items.distinct()
        uses, labels = history.counts.label_uses(), store.settings["labels"]
        no_model = store.no_model()
        return Screen(
            project=self._folder.name,
            task=store.task.name,
            labels=labels,
            descriptions=store.settings.descriptions(),
            question=self._card(has_model=no_model is None),
            items=self._text_counts[1],
            answered=answered,
            answers=answers,
            skipped=skipped,
            finished=max(0, closed - skipped),
            label_counts={label: uses.get(label, 0) for label in labels},
            can_undo=history.last_undoable() is not None,
            no_model=no_model,
            policy=KeptPolicy(store).status(answers),
            trainer=self.trainer.state,
            trainer_error=self.trainer.error,
            notice=notice,
        )

    def _show(self, showing: _Showing | None) -> None:
        self._showing = showing
        self.trainer.nudge(None if showing is None else (showing.original, showing.passage.start))

    def _card(self, has_model: bool) -> Card | None:
        """The question, with the trainer's suggestion if that came late."""
        if (showing := self._showing) is None:
            return None
        for late in self.trainer.ranking.showing if has_model and showing.card.suggestion is None else ():
            is_for_this = (late.original, late.start) == (showing.original, showing.passage.start)
            if is_for_this and late.suggestion is not None:
                value = self._store.task.clip(late.suggestion, showing.card.ranges)
                return replace(showing.card, suggestion=value, confidence=late.confidence)
        return showing.card

    def _next(self, answers: int) -> _Showing | None:
        """The first of the trainer's queue that is still open. Without one, any open passage."""
        ranking, history = self.trainer.ranking, self._store.history
        audited = is_audit(answers, self._store.settings["audit"])
        queue, chosen_by = (ranking.drawn, AUDIT) if audited else (ranking.ranked, ranking.ranked_by)
        why = reasons.AUDITED if audited else reasons.UNRANKED
        for candidate, how in chain(
            ((found, chosen_by) for found in queue),
            ((found, AUDIT if audited else "random") for found in self._at_random(answers, why)),
        ):
            stored = self._store.items.at(candidate.original)
            passage = self._passage_at(stored, candidate.start)
            if history.standing(stored.row).leaves_open(passage):
                return _Showing(stored.row, passage, make_card(stored, passage, candidate, how), how)
        return None

    def _at_random(self, answers: int, why: str) -> Iterator[Candidate]:
        rng, history = np.random.default_rng([self._store.settings["seed"], answers]), self._store.history
        for stored in self._store.items.shuffled(int(rng.integers(2**SHUFFLE_BITS - 1))):
            standing = history.standing(stored.row)
            if parts := [part for part in history.passages(stored.item) if standing.leaves_open(part)]:
                part = parts[rng.integers(len(parts))]
                yield Candidate(stored.row, part.start, [(part.start, part.end)], why)

    def _undone(self, action: Action) -> _Showing:
        """The question that an action was about, with what had been answered as its suggestion."""
        stored, task = action.stored, self._store.task
        passage = self._passage_at(stored, action.ranges[0][0] if action.ranges else 0)
        ranges = [(passage.start, passage.end)]
        if action.ranges and action.ranges[-1][1] <= passage.end:
            ranges = list(action.ranges)
        value = None if action.value is None else task.clip(action.value, ranges)
        candidate = Candidate(stored.original, passage.start, ranges, reasons.TAKEN_BACK, value)
        card = make_card(stored, passage, candidate, "undo")
        return _Showing(stored.original, passage, card, action.chosen_by or "random")

    def _passage_at(self, stored: Stored, position: int) -> Passage:
        passages = self._store.history.passages(stored.item)
        return next((part for part in passages if part.end > position), passages[-1])

    def _chosen_by(self, id: str, ranges: Any) -> str | None:
        showing = self._showing
        is_shown = showing is not None and showing.card.id == id and _overlap(showing.card.ranges, ranges)
        return showing.chosen_by if showing and is_shown else None


def _overlap(these: Any, those: Any) -> bool:
    """Whether two sets of ranges meet. None is the whole text."""
    return these is None or those is None or any(touched(these, *part) for part in those)
