"""The answers so far, and the student that follows them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Protocol, cast

import numpy as np

from dreamlabel.core.edges import Edges
from dreamlabel.core.items import Answer
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.ragged import Ragged
from dreamlabel.loop.cross_fit import Choosing, Unheard
from dreamlabel.loop.decider import Decider
from dreamlabel.loop.pool import Pool
from dreamlabel.loop.teachers import Teachers
from dreamlabel.loop.word_questions import EVERYTHING, WordRule, safe_threshold, spot_checks
from dreamlabel.students.advice import Advice, Advised
from dreamlabel.students.base import Apprentice, Student, taken_for
from dreamlabel.students.beliefs import ChainBeliefs
from dreamlabel.students.catalogue import StudentKind
from dreamlabel.students.decision import Decision
from dreamlabel.students.edge_fit import EdgeFit
from dreamlabel.students.presuming import presumed

_FIRST_REVIEW = 5  # answers
FEWEST_KEPT = 5000  # words; fewer are learnt from nothing in under a second
STALE = 0.1  # the share of answers that may change before a suggestion's confidence is calibrated again
STEPS_TO_KEEP = 1000  # a student that was kept short of its optimum would be slow to go on from


class Keeper(Protocol):
    """Holds a student's weights from one fitter to the next."""

    def keep(self, student: Student) -> None: ...

    def recall(self, blank: Student) -> Student | None: ...


class Fitter:
    """It refits only when the student is wanted, so a batch of answers costs one fit."""

    untrained: Student
    _unheard: Unheard | None

    def __init__(self, pool: Pool, labels: LabelSet, kind: StudentKind, rule: WordRule, seed: int) -> None:
        self._pool, self.labels, self._kind, self._rule, self._seed = pool, labels, kind, rule, seed
        self.answers: dict[int, Answer] = {}
        self.order: dict[int, None] = {}  # by first answer: a correction keeps its place
        self._label_uses: Counter[str] = Counter()
        self._targets: dict[int, np.ndarray] = {}
        self._filled: dict[int, np.ndarray] = {}  # targets with the model's tags for the unasked words
        self._checks: dict[int, tuple[np.ndarray, np.ndarray]] = {}  # confidences, and whether each was right
        self._reviewed: set[int] = set()
        self._student: Student | None = None
        self._is_stale = True
        self.keeper: Keeper | None = None
        self.has_backlog = False  # earlier answers are still being told
        self._recalled: Student | None = None
        self._lessons: tuple[np.ndarray, Ragged] | None = None
        self._decider: Decider | None = None
        self._teachers, self._sources = Teachers(pool, seed), pool.guesses.sources
        self._decided_for = 0  # the pool's size then
        self._changes = 0  # of answers, since the decider was made

    @property
    def no_model(self) -> str | None:
        return self._pool.task.lacking(self._known_labels())

    def keep(self, index: int, answer: Answer) -> None:
        if (known := self.answers.get(index)) and vars(known) == vars(answer):
            self.answers[index] = self.answers.pop(index)  # a review follows the order of telling
            return
        self._unlearn(index)
        self.answers[index], self.order[index] = answer, None
        self._label_uses.update(self._pool.task.labels_in(answer.value))
        self._note_change()

    def drop(self, index: int) -> None:
        self._unlearn(index)
        self.order.pop(index, None)

    def start_over(self) -> None:
        """Drop the weights, after the labels, the guesses or the pool's transform changed."""
        self._teachers.forget()
        self._sources = self._pool.guesses.sources
        self._student = self._decider = None
        self._note_change()
        for derived in self._targets, self._filled, self._checks, self._reviewed:
            derived.clear()

    def blank(self) -> Student:
        """A student that has learnt no answer."""
        return self._blanks()[0]

    def _blanks(self) -> tuple[Student, Unheard | None]:
        """And, if it starts from guesses, how to make one that knows none about some items."""
        syllabus = self._pool.syllabus(self.labels.names, self.labels.descriptions)
        blank = (self._pool.warm or self._kind).untrained(syllabus)
        if not (self._pool.guesses.sources and isinstance(blank, Apprentice)):
            return blank, None
        cold = self._kind.untrained(replace(syllabus, name_likeness=None))
        labels, task = self.labels.names, self._pool.task
        teachers = self._teachers.of(cold, labels)
        heard = [Advice.fit(task, labels, [one], [], self._teachers.doubted) for one in self._sources]

        def taught_by(students: Any) -> Student:
            return cast(Student, blank.taught_by(students, heard))

        def unheard(is_left_out: Choosing) -> Student:
            return taught_by([teacher.without(is_left_out) for teacher in teachers])

        return taught_by([teacher.student for teacher in teachers]), unheard if teachers else None

    def student(self) -> Student:
        if self._sources != self._pool.guesses.sources or self._teachers.are_behind:
            self.start_over()
        reviews = self._rule.threshold == "auto" or self._rule.unasked == "model"
        keeper = None if reviews else self.keeper  # a review needs a student that has not seen the answers
        if self._student is None:
            self.untrained, self._unheard = self._blanks()
            self._recalled = keeper.recall(self.untrained) if keeper else None
            self._student = self._recalled or self.untrained
        # Fitted to a part of the answers, a recalled student would forget the rest.
        if self._is_stale and not (self.has_backlog and self._student is self._recalled):
            if reviews:
                self._review_new_answers()
            indices = list(self.answers)
            is_large = keeper and (self._recalled or self._pool.vectors.lengths[indices].sum() >= FEWEST_KEPT)
            if keeper and is_large and not self.has_backlog:
                self._student = self._fitted(indices, STEPS_TO_KEEP)
                keeper.keep(self._student)
            else:
                self._student = self._fitted(indices)
            self._is_stale = False
        return self._student

    def decider(self, *, may_lag: bool = False) -> Decider:
        """It takes several fits, so for the questions' suggestions it `may_lag` a little."""
        student, pool, known = self.student(), self._pool, self._decider
        is_current = known and known.student is student and self._decided_for == len(pool)
        is_recent = self.has_backlog or self._changes <= STALE * len(self.answers)
        if known and (is_current or (may_lag and is_recent)):
            return known
        answers, labels = dict(self.answers), list(self.labels.names)

        def targets_of(items: np.ndarray) -> Ragged:
            """Only what people said, and as it stood then."""
            return Ragged.stack([pool.task.target(answers[at], pool.passages[at], labels) for at in items])

        answered = np.array(sorted(answers), int)
        earlier = pool.warm.decision(labels) if pool.warm else Decision(np.zeros(len(labels)))
        self._decider = Decider(
            pool,
            labels,
            earlier,
            student,
            self.untrained,
            answered,
            targets_of,
            EdgeFit(answers if pool.task.name == "spans" else {}, pool.passages, labels, earlier.edges),
            self._seed,
            frozenset(self._teachers.doubted),
            self._unheard,
        )
        self._changes, self._decided_for = 0, len(pool)
        return self._decider

    def advised(self, sources: tuple[str, ...], *, may_lag: bool = False) -> tuple[Student, Decider]:
        """The student of every answer as it hears these sources, and what decides for it."""
        student, decider = self.student(), self.decider(may_lag=may_lag).advised_by(sources)
        return Advised(student, decider.advice) if decider.advice else student, decider

    def edges(self) -> Edges:
        return self.decider().edge_fit.edges

    def unseen_labels(self) -> list[int]:
        """The places of those that no answer uses, and that no earlier model knew."""
        known = self._known_labels()
        return [place for place, label in enumerate(self.labels.names) if label not in known]

    def lessons(self) -> tuple[np.ndarray, Ragged]:
        """The answered items in order, and what the student is taught of them."""
        if self._lessons is None:
            self._lessons = self.lessons_of(list(self.answers))
        return self._lessons

    def lessons_of(self, indices: Sequence[int]) -> tuple[np.ndarray, Ragged]:
        if not (labelled := sorted(indices)):
            states = len(self._pool.task.states(self.labels.names))
            return np.empty(0, int), Ragged.from_rows(np.empty((0, states), bool))
        targets = [self._filled[at] if at in self._filled else self._target(at) for at in labelled]
        items, pool = np.array(labelled), self._pool
        return items, presumed(pool.task, pool.vectors, items, Ragged.stack(targets))

    def threshold(self) -> float:
        """The confidence below which a word is asked at present."""
        rule = self._rule
        if rule.threshold == EVERYTHING or self.no_model:
            return EVERYTHING
        if rule.delay and sum(self._is_known(index).sum() for index in self.answers) < rule.delay:
            return EVERYTHING
        if rule.threshold != "auto":
            return EVERYTHING if rule.threshold > 1 else rule.threshold
        self.student()
        if not self._checks:
            return EVERYTHING
        return safe_threshold(*map(np.concatenate, zip(*self._checks.values(), strict=True)))

    def least_sure_word(self, index: int) -> int | None:
        """An item's least confident unjudged word, given its judged ones, if it is below the threshold."""
        beliefs = self.student().believe(self._pool.vectors.take(np.array([index])))
        assert isinstance(beliefs, ChainBeliefs)
        confidence = 1 - beliefs.doubts
        if index in self.answers:
            given = ChainBeliefs(beliefs.lattice.constrain(self._target(index)))
            confidence = np.where(self._is_known(index), np.inf, 1 - given.doubts)
        return int(confidence.argmin()) if confidence.min() < self.threshold() else None

    def _note_change(self) -> None:
        self._is_stale, self._lessons = True, None
        self._changes += 1

    def _known_labels(self) -> set[str]:
        warm = self._pool.warm
        return {*+self._label_uses, *(warm.shared(self.labels.names) if warm else ())}

    def _unlearn(self, index: int) -> None:
        if (answer := self.answers.pop(index, None)) is not None:
            self._label_uses.subtract(self._pool.task.labels_in(answer.value))
            for derived in self._targets, self._filled, self._checks:
                derived.pop(index, None)
            self._reviewed.discard(index)
            self._note_change()

    def _fitted(self, indices: list[int], steps: int | None = None) -> Student:
        if not indices:
            return self.untrained
        is_all = len(indices) == len(self.answers)
        labelled, targets = self.lessons() if is_all else self.lessons_of(indices)
        assert self._student is not None
        return self._student.fit(taken_for(self._student, self._pool.vectors, labelled), targets, steps=steps)

    def _target(self, index: int) -> np.ndarray:
        if index not in self._targets:
            passage = self._pool.passages[index]
            self._targets[index] = self._pool.task.target(self.answers[index], passage, self.labels.names)
        return self._targets[index]

    def _is_known(self, index: int) -> np.ndarray:
        return np.logical_not(self._target(index).all(axis=1))

    def _review_new_answers(self) -> None:
        """Show each new answer to a student that has not learnt it.

        That is the student that asked. When many answers come at once, as on opening a project, they are
        replayed in order, with a refit each time their number doubles.
        """
        new = [index for index in self.answers if index not in self._reviewed]
        while new:
            size = max(_FIRST_REVIEW, len(self._reviewed))
            batch, new = new[:size], new[size:]
            if self._student is not self.untrained:
                self._review(batch)
            self._reviewed.update(batch)
            self._lessons = None
            if new:
                self._student = self._fitted(list(self._reviewed))

    def _review(self, batch: list[int]) -> None:
        assert self._student is not None
        beliefs = self._student.believe(taken_for(self._student, self._pool.vectors, np.array(batch)))
        assert isinstance(beliefs, ChainBeliefs)
        targets = Ragged.stack([self._target(index) for index in batch])
        agreeing = targets.like(beliefs.lattice.constrain(targets.values).viterbi()[0])
        confidences = targets.like(1 - beliefs.doubts)
        for place, index in enumerate(batch):
            target, is_known = targets[place], self._is_known(index)
            if self._rule.unasked == "model":
                self._filled[index] = agreeing[place][:, None] == np.arange(target.shape[1])
            # Words asked for their doubt are no fair sample; whole answers and spot checks are.
            fair = is_known & (is_known.all() | spot_checks(self._pool, index, self._seed))
            were_right = target[np.arange(len(target)), beliefs.best[place]]
            self._checks[index] = confidences[place][fair], were_right[fair]
