"""Whether a tuned model is kept: a trial without some answers is judged on those, beside the quick model."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dreamlabel.core.chunks import chunks
from dreamlabel.core.items import Passage
from dreamlabel.core.ragged import Ragged
from dreamlabel.encoders import Encoder
from dreamlabel.encoders.joined import parts_of
from dreamlabel.encoders.pretrained import PretrainedEncoder
from dreamlabel.loop.decider import Decider
from dreamlabel.loop.quality.cuts import carried_over
from dreamlabel.loop.quality.snapshot import Snapshot
from dreamlabel.loop.tuning.guessed import guessed_lessons, trusted_items
from dreamlabel.loop.tuning.limits import Limits
from dreamlabel.models.card import held_out_quality, held_out_score, score_name
from dreamlabel.models.parts import ModelParts, Tuning
from dreamlabel.models.predictor import Predictor
from dreamlabel.students.advice import Advised
from dreamlabel.students.base import Student
from dreamlabel.students.catalogue import GRADIENTS
from dreamlabel.students.claims import Labellings
from dreamlabel.students.decision import Decision, HeldOut, find_lifts, label_uses, may_need_lifts
from dreamlabel.students.familiarity import MOST_ROWS
from dreamlabel.students.promise import Promise

FEWEST_ANSWERS, FEWEST_JUDGED = 50, 10
FEWEST_BESIDE_GUESSES, HELD_BESIDE_GUESSES = 20, 3  # answers; folds
MOST_HELD_OUT = 500
AGAINST = 1.0  # standard errors by which the trial may fall behind, since few answers are held out
# Of the time that is left when each begins.
TRIAL, JUDGING, FINAL, SAMPLING = 0.35, 0.2, 0.8, 0.7
_CHARACTERS_AT_ONCE = 20_000
_NO_TIME = "the time was up before tuning could be tried. Allow more minutes"


class _StaysQuick(Exception):
    """Why."""


def tuned(parts: ModelParts, decider: Decider, shot: Snapshot | None, limits: Limits) -> ModelParts:
    """The tuned model or, if not, these parts. The card says which, and why."""
    assert parts.card is not None and decider.pool.encoder is not None
    try:
        return _Attempt(parts, decider, shot, decider.pool.encoder, limits).result()
    except _StaysQuick as reason:
        return replace(parts, card=replace(parts.card, tuning=f"The encoder was not tuned: {reason}."))


@dataclass(frozen=True)
class _Attempt:
    parts: ModelParts
    decider: Decider
    shot: Snapshot | None
    encoder: Encoder
    limits: Limits

    @cached_property
    def _guessed(self) -> np.ndarray:
        return trusted_items(self.decider)

    def result(self) -> ModelParts:
        self._check_is_possible()
        decider, task, card = self.decider, self.decider.pool.task, self.parts.card
        assert card is not None
        held, verdict = self._trial()
        tuning, taken = self._train(decider.student, decider.answered, FINAL, "Tuning on every answer")
        guessed = f" It also learnt from trusted guesses on {len(self._guessed):,} texts." * bool(
            len(self._guessed)
        )
        decision, promise = self._cuts(tuning, held)
        hurry = (
            ""
            if taken == 1
            else f" The time allowed only {taken:.0%} of the steps, so more minutes may help."
        )
        card = replace(
            card,
            quality=[held_out_quality(task, held, decision.lifts)],
            tuning=f"The encoder was tuned: {verdict}.{guessed}{hurry}",
        )
        tuning = replace(tuning, quick_decision=self.parts.decision)
        return replace(self.parts, decision=decision, card=card, tuning=tuning, promise=promise)

    def _cuts(self, tuning: Tuning, held: HeldOut) -> tuple[Decision, Promise | None]:
        """They are set on a sample of the open texts, as the tuned model reads them."""
        decider, task, shot, promise = self.decider, self.decider.pool.task, self.shot, self.parts.promise
        lifts, edges = np.zeros_like(decider.lifts), decider.edge_fit.edges
        has_lifts = not task.by_word and (decider.lifts.any() or may_need_lifts(task, held.labellings))
        if shot is None or promise is None or not (has_lifts or promise.cuts.rows):
            return Decision.fit(task, lifts, held, edges), promise
        seen, points = self._judge(tuning, shot.sample.passages, SAMPLING, "Setting the cuts")
        if has_lifts:
            is_open = np.flatnonzero(shot.sample.weights[: len(points)])
            each = shot.sample.weights.sum() / max(1, len(is_open))
            lifts = find_lifts(task, held, decider.uses, seen.take(is_open) if len(is_open) else None, each)
        decision = Decision.fit(task, lifts, held, edges)
        if promise.cuts.rows:
            places = shot.places_of(shot.cross_fit.items[:MOST_ROWS])
            _, answered = self._judge(tuning, [shot.passages[at] for at in places], 1, "Reading the answers")
            promise = carried_over(promise, shot, decision, seen, places[: len(answered)], answered, points)
        return decision, promise

    def _check_is_possible(self) -> None:
        if not any(isinstance(part, PretrainedEncoder) for part in parts_of(self.encoder)):
            raise _StaysQuick("it has no layers to train")
        if not self.parts.kind.offers >= GRADIENTS:
            raise _StaysQuick(f"the student {self.parts.kind.name} gives it no gradients")
        if len(self.decider.pool.task.states(self.parts.labels)) < 2:
            raise _StaysQuick("there is only one label")
        fewest = (
            FEWEST_BESIDE_GUESSES
            if len(self._guessed) >= FEWEST_ANSWERS - FEWEST_BESIDE_GUESSES
            else FEWEST_ANSWERS
        )
        if len(self.decider.answered) < fewest:
            raise _StaysQuick(f"it takes {fewest} answers to see whether that helps")

    def _trial(self) -> tuple[HeldOut, str]:
        """What a tuned model says of answers that it has not learnt, and how that compares."""
        decider, vectors, task = self.decider, self.decider.pool.vectors, self.decider.pool.task
        folds = HELD_BESIDE_GUESSES if len(self._guessed) > len(decider.answered) else 1
        held = np.concatenate(decider.quick_cross_fit.folds[:folds])[:MOST_HELD_OUT]
        taught = np.setdiff1d(decider.answered, held)
        # A student that had learnt the held-out answers, or their guesses, would carry them into the trial.
        student = decider.cross_fit.student_of(taught, lambda items: np.isin(items, held))
        trial, _ = self._train(student, taught, TRIAL, "Trying tuning")
        by_trial, _ = self._judge(
            trial, [decider.pool.passages[at] for at in held], JUDGING, "Judging the trial"
        )
        if len(held := held[: len(by_trial.best)]) < FEWEST_JUDGED:
            raise _StaysQuick(_NO_TIME)
        by_quick = Labellings.of(
            (Advised(student, rules.advice) if (rules := self.parts.rules) else student).believe(
                vectors.take(held)
            )
        )
        both = [
            HeldOut(each, decider.targets_of(held), len(decider.answered) / len(held))
            for each in (by_trial, by_quick)
        ]
        lifts = [
            np.zeros(0)
            if task.by_word
            else find_lifts(task, each, label_uses(task, each.targets) * each.weight, None)
            for each in both
        ]
        (ours, our_mistakes), (theirs, their_mistakes) = (
            (held_out_score(task, each, own), each.mistakes(task, own))
            for each, own in zip(both, lifts, strict=True)
        )
        verdict = (
            f"on {len(held):,} held-out answers a trial made {our_mistakes.sum():,} mistakes, "
            f"and the quick model {their_mistakes.sum():,} ({score_name(task)} {ours:.1%} and {theirs:.1%})"
        )
        if (lead := their_mistakes - our_mistakes).sum() < -AGAINST * np.linalg.norm(lead):
            raise _StaysQuick(verdict)
        return both[0], verdict + (", which is within chance" if lead.sum() < 0 else "")

    def _train(self, student: Student, items: np.ndarray, share: float, stage: str) -> tuple[Tuning, float]:
        if not self.limits.seconds_left:
            raise _StaysQuick(_NO_TIME)
        from torch import OutOfMemoryError  # slow to import

        from dreamlabel.loop.tuning.training import train

        decider, limits = self.decider, self.limits.part(share)
        targets = decider.cross_fit.lessons(items)
        if len(self._guessed):
            more, guessed = guessed_lessons(decider, student, self._guessed)
            items, lengths = np.append(items, more), np.append(targets.lengths, guessed.lengths)
            targets = Ragged.from_lengths(np.vstack([targets.values, guessed.values]), lengths)
        passages = [decider.pool.passages[at] for at in items]
        try:
            tuning, taken = train(
                self.encoder, self.parts.transform, student, passages, targets, decider.seed, limits, stage
            )
        except OutOfMemoryError:
            raise _StaysQuick("the GPU's memory ran out") from None
        if not taken:
            raise _StaysQuick(_NO_TIME)
        if not all(np.isfinite(shift).all() for part in tuning.shifts for shift in part.values()):
            raise _StaysQuick("its weights diverged")
        return tuning, taken

    def _judge(
        self, tuning: Tuning, passages: list[Passage], share: float, stage: str
    ) -> tuple[Labellings, np.ndarray]:
        """As the saved model would, and for as many of the first passages as the time allows."""
        predictor, limits = (
            Predictor(replace(self.parts, tuning=tuning), self.encoder),
            self.limits.part(share),
        )
        found, points = list[Labellings](), []
        for part in chunks(passages, _CHARACTERS_AT_ONCE, lambda passage: len(passage.text)):
            limits.progress(stage, sum(len(each.best) for each in found), len(passages))
            labellings, own = predictor.read(part)
            found.append(labellings)
            points.append(own)
            if not limits.seconds_left:
                break
        return Labellings.joined(found), np.vstack(points)
