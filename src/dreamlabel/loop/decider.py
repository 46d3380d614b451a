"""A student's decision, fitted to held-out answers and to the pool."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from dreamlabel.core.ragged import Ragged
from dreamlabel.loop.cross_fit import FOLDS, CrossFit, Unheard
from dreamlabel.loop.pool import Pool
from dreamlabel.students.advice import Advice, Advised, Held
from dreamlabel.students.base import Student
from dreamlabel.students.decision import Decision, HeldOut, find_lifts, label_uses, may_need_lifts
from dreamlabel.students.edge_fit import EdgeFit

ENOUGH_DOCUMENTS, ENOUGH_PASSAGES = 500, 200  # no further fold is held out after so many
MOST_PASSAGES = 1000  # more would make the fits slow, and hardly move a calibration
SAMPLE = 5000  # unanswered documents


@dataclass(eq=False)
class Decider:
    """For one state of the answers. Each part is worked out when it is first wanted."""

    pool: Pool
    labels: list[str]
    earlier: Decision  # an earlier model's, or one that changes nothing
    student: Student
    untrained: Student
    answered: np.ndarray
    targets_of: Callable[[np.ndarray], Ragged]
    edge_fit: EdgeFit
    seed: int
    doubted: frozenset[str] = frozenset()  # sources
    unheard: Unheard | None = None
    _advised: dict[tuple[str, ...], "Decider"] = field(default_factory=dict, init=False)

    @property
    def advice(self) -> Advice | None:
        return self.student.advice if isinstance(self.student, Advised) else None

    def advised_by(self, sources: tuple[str, ...]) -> "Decider":
        """For a student that also hears these sources' guesses. It shares the fitted folds."""
        if sources and sources not in self._advised:
            advice = Advice.fit(self.pool.task, self.labels, sources, self._held(), self.doubted)
            other = replace(
                self, student=Advised(self.student, advice), untrained=Advised(self.untrained, advice)
            )
            other.cross_fit = self.cross_fit.advised(advice)
            if self.quick_cross_fit is not self.cross_fit:
                other.quick_cross_fit = self.quick_cross_fit.advised(advice)
            self._advised[sources] = other
        return self._advised[sources] if sources else self

    @cached_property
    def afresh(self) -> "Decider":
        """For new texts, of which no guess was learnt. It predicts the same, but may be less confident."""
        if self.unheard is None:
            return self
        other = replace(self)
        other.lifts, other.cross_fit = self.lifts, self.cross_fit.afresh()
        is_whole = self.quick_cross_fit is self.cross_fit
        other.quick_cross_fit = other.cross_fit if is_whole else self.quick_cross_fit.afresh()
        return other

    @cached_property
    def decision(self) -> Decision:
        if self.held_out is None:
            return replace(self.earlier, edges=self.edge_fit.edges)
        return Decision.fit(self.pool.task, self.lifts, self.held_out, self.edge_fit.edges)

    @cached_property
    def lifts(self) -> np.ndarray:
        task = self.pool.task
        if task.by_word or len(self.answered) < FOLDS:
            return self.earlier.lifts
        sample, weight = self.unanswered()
        seen = self.cross_fit.labellings(self.student, sample if len(sample) else self.answered)
        found = np.zeros_like(self.earlier.lifts)
        if may_need_lifts(task, seen) and self.held_out is not None:
            found = find_lifts(task, self.held_out, self.uses, seen if len(sample) else None, weight)
        return np.where(self.uses, found, self.earlier.lifts) if self.earlier.lifts.any() else found

    @cached_property
    def uses(self) -> np.ndarray:
        return label_uses(self.pool.task, self.targets_of(self.answered))

    def unanswered(self, most: int = SAMPLE) -> tuple[np.ndarray, float]:
        """A sample of them, and how many each stands for."""
        others = np.delete(np.arange(len(self.pool)), self.answered)
        sample = np.random.default_rng(self.seed).permutation(others)[:most]
        return sample, len(others) / max(1, len(sample))

    @cached_property
    def cross_fit(self) -> CrossFit:
        """Dealt by the texts, since a project that is opened again numbers its items otherwise."""
        texts = self.pool.passages
        ordered = np.array(sorted(self.answered.tolist(), key=lambda index: texts[index].text), int)
        dealt = np.random.default_rng(self.seed).permutation(ordered)
        task, vectors = self.pool.task, self.pool.vectors
        return CrossFit(task, self.untrained, texts, vectors, self.targets_of, dealt, self.unheard)

    @cached_property
    def quick_cross_fit(self) -> CrossFit:
        whole = self.cross_fit
        if not self.pool.task.by_word or len(whole.items) <= MOST_PASSAGES:
            return whole
        return replace(whole, items=whole.items[:MOST_PASSAGES])

    @cached_property
    def held_out(self) -> HeldOut | None:
        if len(self.answered) < FOLDS:
            return None
        held, labellings = self.quick_cross_fit.held_out(self._enough_folds)
        return HeldOut(labellings, self.targets_of(held), len(self.answered) / len(held))

    @property
    def _enough_folds(self) -> int:
        enough = ENOUGH_PASSAGES if self.pool.task.by_word else ENOUGH_DOCUMENTS
        return -(-enough // max(1, len(self.quick_cross_fit.folds[-1])))

    def _held(self) -> list[Held]:
        if len(self.answered) < FOLDS:
            return []
        fit = self.quick_cross_fit
        return [
            Held(student.believe(own := self.pool.vectors.take(items)), own, self.targets_of(items).values)
            for items, student in zip(fit.folds[: self._enough_folds], fit.students(), strict=False)
        ]
