"""One annotator's place at a project: a question at a time, from the background trainer's queue."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Range
from dreamlabel.loop.audit import AUDIT, FIND
from dreamlabel.loop.catalogue import STRATEGIES
from dreamlabel.loop.choice import strategy_name
from dreamlabel.project import actions, overlap, undoing
from dreamlabel.project.focus import read_focus
from dreamlabel.project.preferences import configure
from dreamlabel.project.questions import (
    Candidate,
    as_shown,
    is_due,
    next_question,
    passage_of,
    question_of,
    said_of,
    why_none,
)
from dreamlabel.project.status import read_advice
from dreamlabel.serving import reading
from dreamlabel.serving.cards import Card, make_card
from dreamlabel.serving.screen import Screen
from dreamlabel.serving.showing import Showing
from dreamlabel.serving.trainer_client import TrainerClient
from dreamlabel.store.action import Outcome
from dreamlabel.store.items import Place
from dreamlabel.store.kept_assessment import KeptAssessment
from dreamlabel.store.kept_policy import KeptPolicy
from dreamlabel.store.origins import NEW_LABEL, OVERLAP, READ, REVISITS, SEARCHED, UNASKED
from dreamlabel.store.state import REMOVED
from dreamlabel.store.store import Store

TAKEN_BACK = "You took back what you had said."
_LATE = (
    "ID {} was decided after you opened it, and that decision stands. "
    "Your answer is kept as a differing opinion, to settle under Team."
)
_ORIGINS = {*STRATEGIES, *REVISITS, AUDIT, FIND, OVERLAP, READ, SEARCHED, UNASKED}


class Session:
    """Each action is committed first, and then the next screen is returned."""

    def __init__(self, store: Store, trainer: TrainerClient, annotator: str, showing: Showing) -> None:
        self.store, self._trainer, self.annotator, self._showing = store, trainer, annotator, showing
        self._audit_run = 0
        self._waiting: Candidate | None = None  # their question, while they go through a long text
        self._inbox = overlap.Inbox(self.store, annotator)

    def answer(
        self,
        id: str,
        value: Any,
        *,
        ranges: Sequence[Range] | None,
        seconds: float | None,
        request: str,
        chosen_by: str | None = None,
        seen: int = 0,
        labels_seen: int | None = None,
    ) -> Screen:
        """`seen` is its card's. An answer that does not say is taken to know of no other."""
        _check_origin(self.store, chosen_by)
        gone, now = self.store.items.removed_after(id, seen), self.store.items.find(id)
        if self.store.items.was_removed(id) or (gone and now and gone.item.text != now.item.text):
            return self.screen(f"ID {id} has been removed from the project, so your answer was not saved.")
        how: dict[str, Any] = {"chosen_by": chosen_by, "seconds": seconds, "request": request, "seen": seen}
        outcome = actions.answer(
            self.store, self.annotator, id, value, ranges, labels_seen=labels_seen, **how
        )
        if outcome is Outcome.TAKEN and chosen_by == AUDIT:
            self._audit_run = max(0, self._audit_run - 1)
        self._read_on(id, ranges)
        return self.screen(_LATE.format(id) if outcome is Outcome.LATE else None)

    def skip(
        self, id: str, *, ranges: Sequence[Range] | None, request: str, chosen_by: str | None = None
    ) -> Screen:
        _check_origin(self.store, chosen_by)
        if (chosen_by not in REVISITS or chosen_by == NEW_LABEL) and not self.store.items.was_removed(id):
            actions.skip(self.store, self.annotator, id, ranges, chosen_by=chosen_by, request=request)
        self._read_on(id, ranges)
        return self.screen()

    def read(self, id: str, part: int) -> Screen:
        """Go to a part of a long text, counted from 1. Each answer then leads to the next part."""
        found = reading.numbered_part(self.store, id, part)
        if self._reading is None:
            self._waiting = self._showing.of(self.annotator)
        self._show(found)
        return self.screen()

    def stop_reading(self) -> Screen:
        if self._reading:
            self._show(self._take_waiting())
        return self.screen()

    def undo(self, *, request: str, seq: int | None = None) -> Screen:
        """`seq` is what the page meant to take back."""
        if (undone := undoing.undo(self.store, self.annotator, request, seq)) is None:
            return self.screen()
        if row := undone.row:
            found = question_of(
                self.store, row, row.chosen_by, TAKEN_BACK, None if row.is_late else row.checks
            )
            value = row.value and said_of(self.store, row.value, found.ranges)
            showing = replace(found, suggestion=value, label_changes=row.seq)
            is_read = self._reading is not None and self._reading.place[0] == row.original
            if self._is_due(showing, may_be_answered=False) and showing.place not in self._held():
                self._show(replace(showing, chosen_by=READ, checks=None) if is_read else showing)
                return self.screen()
            if is_read:
                self._show(reading.part_at(self.store, found.place))
        return self.screen(f"Took back {undone.what}.")

    def ask_skipped(self) -> Screen:
        with self.store.transaction():
            self.store.recorder.undo_skips(self.annotator)
        return self.screen()

    def configure(self, changes: dict[str, Any]) -> Screen:
        before = read_focus(self.store)
        configure(self.store, changes)
        if read_focus(self.store).only != before.only:
            self._show(None)
        return self.screen()

    def run_audit(self, count: int) -> Screen:
        """Draw the next questions at random. One that was drawn so already stays."""
        self._audit_run = count
        if count and (showing := self._showing.of(self.annotator)) and showing.chosen_by != AUDIT:
            self._show(None)
        return self.screen()

    def screen(self, notice: str | None = None) -> Screen:
        store, history, trainer = self.store, self.store.history, self._trainer
        seen = history.last_seq  # first, so that the card claims no more than it shows
        answers, _, _, closed, skipped = history.counts.totals()
        focus, taken = read_focus(store), set[Place]()
        if (showing := self._showing.of(self.annotator)) is None or not self._is_due(showing):
            taken, audit = {*self._held(), *history.handouts.reserved()}, self._audit_run > 0
            self._show(
                showing := next_question(
                    store, trainer.ranking, taken, self._inbox, audit=audit, at_random=True
                )
            )
        uses, texts = store.label_uses(), store.items.distinct()
        no_model, assessment = store.no_model(), KeptAssessment(store).read()
        quality = assessment.quality if assessment else None
        is_narrowed = focus.only is not None or focus.precision is not None
        is_waiting = showing is None and closed < texts and (bool(taken) or not is_narrowed)
        search = trainer.searched.progress if trainer.searched.focus == focus else None
        return Screen(
            project=store.folder.name,
            project_key=store.settings.project_key(),
            stamp=store.stamp(),
            task=store.task.name,
            annotator=self.annotator,
            is_team=bool(store.settings.annotators) or store.reports.has_second_opinions(),
            labels=list(uses),
            labels_seen=seen,
            label_steps=store.label_changes.steps(),
            descriptions=store.settings.descriptions,
            question=self._card(showing, seen, has_model=no_model is None) if showing else None,
            is_waiting=is_waiting,
            why_none=why_none(store) if showing is None and is_narrowed else None,
            precision=focus.precision,
            search=search and replace(search, curve=[]),
            audit_run=self._audit_run,
            texts=texts,
            answers=answers,
            skipped=skipped,
            finished=max(0, closed - skipped),
            uses=uses,
            undoable=history.last_undoable(self.annotator),
            no_model=no_model,
            quality=quality and replace(quality, labels={}),
            advice=read_advice(store, assessment, texts - closed, search),
            policy=KeptPolicy(store).status(answers),
            trainer=trainer.activity.state,
            trainer_error=trainer.activity.error,
            notice=notice,
        )

    def _show(self, showing: Candidate | None) -> None:
        self._showing.show(self.annotator, showing)
        # A part that is about to be read gets its suggestion in time.
        ahead = (reading.part_after(self.store, place) for place in self._showing.being_read())
        self._trainer.nudge([*self._showing.places(), *(part.place for part in ahead if part)])

    @property
    def _reading(self) -> Candidate | None:
        showing = self._showing.of(self.annotator)
        return showing if showing and showing.chosen_by == READ else None

    def _read_on(self, id: str, ranges: Sequence[Range] | None) -> None:
        """If that was about the part that is being read."""
        if not ((part := self._reading) and (stored := self.store.items.find(id))):
            return
        if (stored.original, passage_of(self.store, stored.original, ranges).start) == part.place:
            self._show(reading.part_after(self.store, part.place) or self._take_waiting())

    def _take_waiting(self) -> Candidate | None:
        waiting, self._waiting = self._waiting, None
        return None if waiting is None or waiting.place in self._held() else waiting

    def _held(self) -> list[Place]:
        return self._showing.places(but=self.annotator)

    def _is_due(self, showing: Candidate, *, may_be_answered: bool = True) -> bool:
        if showing.checks is not None:
            return any(overlap.due(self.store, self.annotator, only=showing.checks))
        if showing.place[0] > self.store.items.last_row:
            return False
        if showing.chosen_by == READ and may_be_answered:
            return self.store.history.state(showing.place[0]) is not REMOVED
        return is_due(self.store, showing)

    def _card(self, showing: Candidate, seen: int, has_model: bool) -> Card:
        if showing.chosen_by != READ:
            return self._asking(showing, seen, has_model)
        waiting = self._waiting
        if waiting and waiting.place == showing.place and showing.why != TAKEN_BACK and self._is_due(waiting):
            # So a random question stays one, with no suggestion.
            ranges = waiting.ranges if waiting.chosen_by in (OVERLAP, NEW_LABEL) else showing.ranges
            card = self._asking(replace(waiting, ranges=ranges), seen, has_model)
        elif answered := reading.as_answered(self.store, showing):
            card = make_card(self.store, self.store.items.first(showing.place[0]), seen, answered)
        else:
            card = self._asking(showing, seen, has_model)
        return replace(card, is_reading=True)

    def _asking(self, showing: Candidate, seen: int, has_model: bool) -> Card:
        """The question, with the trainer's suggestion if that came late."""
        stored = self.store.items.first(showing.place[0])
        if showing.why == TAKEN_BACK:
            said = self.store.label_changes.since(showing.suggestion, showing.label_changes)
            return make_card(self.store, stored, seen, replace(showing, suggestion=said), is_taken_back=True)
        ranking = self._trainer.ranking
        ready = [*ranking.ranked, *ranking.showing] if showing.chosen_by == READ else ranking.showing
        for late in ready if has_model and showing.suggestion is None else ():
            if late.place == showing.place:
                showing = replace(late, ranges=showing.ranges, chosen_by=showing.chosen_by, why=showing.why)
        return make_card(self.store, stored, seen, *as_shown(self.store, showing))


def _check_origin(store: Store, chosen_by: str | None) -> None:
    """The page says how its question was chosen, since that may outlive the server that asked it."""
    if chosen_by not in (None, *_ORIGINS, strategy_name(store.settings.strategy)):
        raise DreamlabelError(f"no question is chosen by {shorten(chosen_by)}.")
