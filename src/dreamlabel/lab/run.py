"""One run: a learner asks, the annotator answers, and the student is scored along the way."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from dreamlabel.core.ragged import Ragged
from dreamlabel.lab.annotator import Annotator, Reply
from dreamlabel.lab.budget import Budget
from dreamlabel.lab.exam import Exam, Marker
from dreamlabel.lab.guesses import Guesses
from dreamlabel.lab.searching import Outcome, Quest
from dreamlabel.loop.audit import FIND
from dreamlabel.loop.costs import Cost
from dreamlabel.loop.inputs import Encoded
from dreamlabel.loop.learner import Learner, engine_of
from dreamlabel.models.parts import ModelParts
from dreamlabel.policies.policy_file import StoredPolicy
from dreamlabel.strategies.selection import Score


@dataclass(frozen=True)
class Experiment:
    """What all runs share."""

    pool: Encoded
    annotator: Annotator
    exam: Exam
    budget: Budget
    grid: np.ndarray
    batch: int
    student: Any
    audit: float
    descriptions: dict[str, str]
    model: ModelParts | None = None  # for the student to start from
    # For each strategy that names a policy file: the rest of its name, and what the file held at the start.
    policies: dict[str, tuple[str, StoredPolicy]] = field(default_factory=dict)
    quest: Quest | None = None  # in place of the exam
    guesses: Guesses = field(default_factory=dict)

    def strategy_of(self, job: "Job") -> tuple[str | Score, StoredPolicy | None]:
        plain = job.strategy, None
        return self.policies.get(job.strategy, plain) if isinstance(job.strategy, str) else plain


class Start(NamedTuple):
    """What the runs of one repeat share."""

    seed: int
    initial: list[int]


class Job(NamedTuple):
    strategy: str | Score
    cost: Cost | None
    start: Start


class Run(NamedTuple):
    points: np.ndarray  # (grid, 5): score, cost spent, items, words shown, words asked
    picks: list[int]  # the pool's items in the order answered
    seconds: float | None  # in `ask`, for each question after the initial ones
    lengths: list[int]  # the words shown for each pick
    token_f1: float | None  # for spans, at the end
    search: Outcome | None = None


def run(experiment: Experiment, job: Job) -> Run:
    # Sums depend on how many threads share them, so one thread keeps a result the same everywhere.
    with threadpool_limits(1):
        return _Sitting(experiment, job).play()


class _Sitting:
    def __init__(self, experiment: Experiment, job: Job) -> None:
        self._experiment, self._initial, exam = experiment, job.start.initial, experiment.exam
        strategy, policy = experiment.strategy_of(job)
        sought = experiment.quest.label if experiment.quest and strategy == FIND else None
        self._has_stopping_rule = strategy in (
            FIND,
            "random",
        )  # it presumes that hits come no later than by chance
        self._stopped_at: int | None = None
        self._learner = Learner(
            experiment.pool,
            {label: experiment.descriptions.get(label) for label in exam.labels},
            task=exam.task.full_name,
            strategy=strategy if sought is None else "random",
            find=sought,
            policy=policy,
            student=experiment.student,
            model=experiment.model,
            cost=job.cost,
            audit=experiment.audit,
            seed=job.start.seed,
        )
        for source, guesses in experiment.guesses.items():
            self._learner.guess(source, guesses)
        self._marker, self._test = Marker(exam), engine_of(self._learner).pool.transformed(exam.encoded)
        self._points: list[tuple[float, ...]] = []
        self._picks: list[int] = []
        self._lengths: list[int] = []
        self._spent, self._shown, self._asked = 0.0, 0, 0
        self._seconds, self._questions = 0.0, 0

    def play(self) -> Run:
        budget = self._experiment.budget
        self._tell(list(filter(None, map(self._experiment.annotator.reply_in_full, self._initial))))
        while self._spent < budget.limit and not self._has_found_all() and (replies := self._next_batch()):
            affordable, spent = [], self._spent
            for reply in replies:
                if (after := budget.after(spent, [reply.work])) > budget.limit:
                    break
                affordable.append(reply)
                spent = after
            self._score_before(spent)
            self._tell(affordable)
            self._check_stop()
            # Shopping for a cheaper question would make the last point unlike the others.
            if len(affordable) < len(replies):
                break
        self._score_before(np.inf)
        seconds = self._seconds / self._questions if self._questions else None
        exam = self._experiment.exam
        token_f1 = exam.token_f1(self._best()) if exam.task.name == "spans" else None
        search = quest.outcome(self._picks, self._stopped_at) if (quest := self._experiment.quest) else None
        return Run(np.array(self._points), self._picks, seconds, self._lengths, token_f1, search)

    def _check_stop(self) -> None:
        quest, is_due = self._experiment.quest, self._has_stopping_rule and self._stopped_at is None
        if quest and is_due and quest.may_stop(self._picks, len(self._initial)):
            self._stopped_at = len(self._picks)

    def _has_found_all(self) -> bool:
        quest, has_stopped = self._experiment.quest, self._stopped_at or not self._has_stopping_rule
        return bool(quest and has_stopped and quest.found(self._picks) == 1)

    def _next_batch(self) -> list[Reply]:
        """Empty once the learner stops asking."""
        learner, replies = self._learner, list[Reply]()
        while not replies:
            began = perf_counter()
            if not (indices := learner.ask(self._experiment.batch)):
                break
            self._seconds += perf_counter() - began
            self._questions += len(indices)
            for index in indices:
                if reply := self._experiment.annotator.reply(learner.work(index), learner.ranges(index)):
                    replies.append(reply)
                else:
                    learner.skip(index)
        return replies

    def _tell(self, replies: Sequence[Reply]) -> None:
        for value, ranges, work in replies:
            self._learner.tell(work.index, value, ranges=ranges)
            self._picks.append(work.index)
            self._lengths.append(work.shown)
            self._spent = self._experiment.budget.after(self._spent, [work])
            self._shown += work.shown
            self._asked += work.asked

    def _best(self) -> Ragged:
        return engine_of(self._learner).best(self._test)

    def _score(self) -> float:
        return self._marker.score(self._best(), engine_of(self._learner).fitter.edges())

    def _score_before(self, next_cost: float) -> None:
        """Give the present student every open grid point that the next one will be too dear for."""
        if count := int(np.searchsorted(self._experiment.grid, next_cost)) - len(self._points):
            quest = self._experiment.quest
            score = quest.found(self._picks) if quest else self._score()
            self._points += [(score, self._spent, len(self._picks), self._shown, self._asked)] * count
