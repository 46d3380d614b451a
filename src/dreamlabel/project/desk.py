"""One annotator's place at a project: a question at a time, from the background trainer's queue."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Passage, Range
from dreamlabel.core.ranges import meet
from dreamlabel.loop.audit import AUDIT, is_audit
from dreamlabel.loop.catalogue import STRATEGIES
from dreamlabel.project import actions, overlap, reasons
from dreamlabel.project.history import Deed
from dreamlabel.project.items import SHUFFLE_BITS, Stored
from dreamlabel.project.kept_assessment import KeptAssessment
from dreamlabel.project.kept_policy import KeptPolicy
from dreamlabel.project.marks import OVERLAP, REVISITS, SEARCHED, UNASKED
from dreamlabel.project.screen import Candidate, Card, Screen, make_card
from dreamlabel.project.status import read_advice

if TYPE_CHECKING:
    from dreamlabel.project.office import Office

_MARKS = {*STRATEGIES, *REVISITS, AUDIT, OVERLAP, SEARCHED, UNASKED}


@dataclass(frozen=True)
class _Showing:
    stored: Stored
    passage: Passage
    candidate: Candidate
    chosen_by: str
    label_changes: int  # how many there had been when its suggestion was made
    checks: int | None = None  # the answer on which a second opinion is asked
    is_taken_back: bool = False

    @property
    def place(self) -> tuple[int, int]:
        return self.stored.original, self.passage.start


class Desk:
    """Each action is committed first, and then the next screen is returned."""

    def __init__(self, office: "Office", annotator: str) -> None:
        self._office, self.store, self.annotator = office, office.store, annotator
        self.showing: _Showing | None = None
        self.seen = 0.0
        self._audit_run = 0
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
    ) -> Screen:
        _check_mark(chosen_by)
        store = self.store
        earlier = store.history.standing(store.items.named(id).original).answer
        is_new = actions.answer(
            store, self.annotator, id, value, ranges, chosen_by=chosen_by, seconds=seconds, request=request
        )
        if is_new and chosen_by == AUDIT:
            self._audit_run = max(0, self._audit_run - 1)
        if is_new and earlier and meet(earlier.ranges, ranges) and chosen_by not in (OVERLAP, *REVISITS):
            return self.screen(reasons.ANSWERED_ELSEWHERE)
        return self.screen()

    def skip(
        self, id: str, *, ranges: Sequence[Range] | None, request: str, chosen_by: str | None = None
    ) -> Screen:
        _check_mark(chosen_by)
        if chosen_by not in REVISITS:
            actions.skip(self.store, self.annotator, id, ranges, chosen_by=chosen_by, request=request)
        return self.screen()

    def undo(self, *, request: str) -> Screen:
        if (deed := actions.undo(self.store, self.annotator, request)) is None:
            return self.screen()
        showing = self._about(deed, reasons.TAKEN_BACK, deed.chosen_by, deed.checks)
        value = self.store.label_changes.since_action(deed.value, deed.seq)
        value = None if value is None else self.store.task.clip(value, showing.candidate.ranges)
        showing = replace(showing, candidate=showing.candidate._replace(suggestion=value), is_taken_back=True)
        if not self._is_due(showing) or showing.place in self._office.held(but=self.annotator):
            return self.screen(reasons.CHANGE_TAKEN_BACK)
        self._show(showing)
        return self.screen()

    def ask_skipped(self) -> Screen:
        with self.store.transaction():
            self.store.history.undo_skips(self.annotator)
        return self.screen()

    def run_audit(self, count: int) -> Screen:
        """Draw the next questions at random. One that was drawn so already stays."""
        self._audit_run = count
        if count and self.showing and self.showing.chosen_by != AUDIT:
            self.showing = None
        return self.screen()

    def screen(self, notice: str | None = None) -> Screen:
        store, history, trainer = self.store, self.store.history, self._office.trainer
        answers, _, _, closed, skipped = history.counts.totals()
        if self.showing is None or not self._is_due(self.showing):
            self._show(self._next(answers))
        uses, texts = store.label_uses(), store.items.distinct()
        no_model, assessment = store.no_model(), KeptAssessment(store).read()
        quality = assessment.quality if assessment else None
        return Screen(
            project=store.database.path.parent.name,
            project_key=store.settings.project_key(),
            task=store.task.name,
            annotator=self.annotator,
            is_team=bool(store.settings["annotators"]),
            labels=list(uses),
            descriptions=store.settings.descriptions(),
            question=self._card(self.showing, has_model=no_model is None) if self.showing else None,
            is_waiting=self.showing is None and closed < texts,
            audit_run=self._audit_run,
            texts=texts,
            answers=answers,
            skipped=skipped,
            finished=max(0, closed - skipped),
            uses=uses,
            can_undo=history.last_undoable(self.annotator) is not None,
            no_model=no_model,
            quality=quality and replace(quality, labels={}),
            advice=read_advice(store, assessment, texts - closed),
            policy=KeptPolicy(store).status(answers),
            trainer=trainer.state,
            trainer_error=trainer.error,
            notice=notice,
        )

    def _show(self, showing: _Showing | None) -> None:
        self.showing = showing
        self._office.trainer.nudge(self._office.held())

    def _is_due(self, showing: _Showing) -> bool:
        if showing.checks is not None:
            return any(overlap.due(self.store, self.annotator, only=showing.checks))
        return self.store.history.standing(showing.stored.original).leaves_open(showing.passage)

    def _card(self, showing: _Showing, has_model: bool) -> Card:
        """The question, with the trainer's suggestion if that came late."""
        store, ranking = self.store, self._office.trainer.ranking
        candidate, version, chosen_by = showing.candidate, showing.label_changes, showing.chosen_by
        # A suggestion would sway a check. Marking a sentence without one is too much work, though.
        is_blind = chosen_by == OVERLAP or (chosen_by == AUDIT and not store.task.by_word)
        if is_blind and not showing.is_taken_back:
            candidate = candidate._replace(suggestion=None)
        elif has_model and candidate.suggestion is None and not is_blind:
            for late in ranking.showing:
                if (late.original, late.start) == showing.place:
                    candidate = late._replace(ranges=candidate.ranges, why=candidate.why)
                    version = ranking.label_changes
        candidate = candidate._replace(
            suggestion=store.label_changes.since_version(candidate.suggestion, version)
        )
        return make_card(
            store,
            showing.stored,
            showing.passage,
            candidate,
            chosen_by,
            with_names=not is_blind and not showing.is_taken_back,
            is_taken_back=showing.is_taken_back,
        )

    def _next(self, answers: int) -> _Showing | None:
        """A second opinion, or the first of the trainer's queue that is free, or else any open passage."""
        store, ranking, held = self.store, self._office.trainer.ranking, self._office.held(but=self.annotator)
        for deed in () if self._audit_run else self._inbox:
            if (showing := self._about(deed, reasons.SECOND_OPINION, OVERLAP, deed.seq)).place not in held:
                return showing
        audited = self._audit_run or is_audit(answers + len(held), store.settings["audit"])
        queue, chosen_by = (ranking.drawn, AUDIT) if audited else (ranking.ranked, ranking.ranked_by)
        why = reasons.AUDITED if audited else reasons.UNRANKED
        taken = {*held, *store.history.handouts.reserved()}
        closed = store.items.closed([found.original for found in queue])
        for candidate, how in chain(
            ((found, chosen_by) for found in queue if found.original not in closed),
            ((found, AUDIT if audited else "random") for found in self._at_random(answers, why)),
        ):
            stored = store.items.at(candidate.original)
            passage = store.history.passage_at(stored.item, candidate.start)
            showing = _Showing(stored, passage, candidate, how, ranking.label_changes)
            if showing.place not in taken and self._is_due(showing):
                return showing
        return None

    def _at_random(self, answers: int, why: str) -> Iterator[Candidate]:
        rng, history = np.random.default_rng([self.store.settings["seed"], answers]), self.store.history
        for stored in self.store.items.shuffled(int(rng.integers(2**SHUFFLE_BITS - 1))):
            parts = list(filter(history.standing(stored.row).leaves_open, history.passages(stored.item)))
            for part in (parts[at] for at in rng.permutation(len(parts))):
                yield Candidate(stored.row, part.start, [(part.start, part.end)], why)

    def _about(self, deed: Deed, why: str, chosen_by: str, checks: int | None) -> _Showing:
        """The question that an answer or a skip was about."""
        stored = self.store.items.at(deed.item)
        passage = self.store.history.passage_at(stored.item, deed.ranges[0][0] if deed.ranges else 0)
        ranges = [(passage.start, passage.end)]
        if deed.ranges and deed.ranges[-1][1] <= passage.end:
            ranges = list(deed.ranges)
        candidate = Candidate(stored.original, passage.start, ranges, why)
        return _Showing(stored, passage, candidate, chosen_by, self.store.label_changes.version, checks)


def _check_mark(chosen_by: str | None) -> None:
    """The page says how its question was chosen, since that may outlive the server that asked it."""
    if chosen_by is not None and chosen_by not in _MARKS:
        raise DreamlabelError(f"no question is chosen by {shorten(chosen_by)}.")
