"""Jobs with another goal than accuracy, and how a learner fares in each."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import f1_score

from benchmarks.guesses.__main__ import guesses_of, score
from benchmarks.quality.runs import Case, jobs_of
from dreamlabel.core.items import Answer
from dreamlabel.core.ragged import Ragged
from dreamlabel.loop.learner import Learner, engine_of
from dreamlabel.policies.world import World

SHARE, POOL = 0.02, 1200
HEARD = 30  # answers, from which a world's student knows how far to trust the guesses


@dataclass(frozen=True)
class Job:
    goal: str
    case: Case
    source: str | None = None  # of guesses. Without one, a label is thinned out and the rest is "other"

    @property
    def looks(self):
        return np.linspace(0, self.case.answers, 6)[1:].astype(int).tolist()


class Run:
    """One seed's pool of a job. Each seed thins out another label."""

    def __init__(self, options, job, seed):
        self.job, self.seed, self.jobs = job, seed, jobs_of(job.case, options.data, options.output)
        self.labels, (self.pool, self.truth), _ = self.jobs.sets
        self.guesses = job.source and guesses_of(options, self.jobs, job.source, seed)
        if not job.source:
            self._thin()

    def play(self, **options):
        """The goal's figure in points, as the mean over the job's looks."""
        learner, figures = self._learner(**options), []
        for count in np.diff(self.job.looks, prepend=0):
            self._answer(learner, count)
            figures.append(self._with_guesses(learner) if self.guesses else 100 * self._rare(learner))
        return np.mean(figures)

    def world(self):
        """The pool with its true labels."""
        self._answer(learner := self._learner(strategy="random"), HEARD if self.guesses else 0)
        view = engine_of(learner).picker.dream_view()
        answers = [
            view.task.target(Answer(value), passage, self.labels)
            for value, passage in zip(self.truth, view.passages, strict=True)
        ]
        return World.of(view, np.arange(len(answers)), Ragged.stack(answers))

    def _thin(self):
        truth, few = np.array(self.truth), int(SHARE * POOL)
        common = [label for label in self.labels if 0.1 < (truth == label).mean() < 0.55]
        self.rare = common[self.seed % len(common)]
        order = np.random.default_rng(self.seed).permutation(len(truth))
        is_rare = truth[order] == self.rare
        chosen = np.sort(np.append(order[is_rare][:few], order[~is_rare][: POOL - few]))
        rest = np.setdiff1d(order, chosen)
        self.test, self.is_rare_in_test = self.pool.take(rest), truth[rest] == self.rare
        self.labels, self.pool = [self.rare, "other"], self.pool.take(chosen)
        self.truth = np.where(truth[chosen] == self.rare, self.rare, "other").tolist()

    def _learner(self, **options):
        if self.job.goal == "find":
            options["audit"] = 0  # as in a search
        task = self.job.case.task
        learner = Learner(self.pool, self.labels, task=task, seed=self.seed, cost="items", **options)
        if self.guesses:
            learner.guess(self.job.source, self.guesses)
        return learner

    def _answer(self, learner, count):
        for _ in range(count // self.job.case.batch):
            for index in learner.ask(self.job.case.batch):
                learner.tell(index, self.truth[index])

    def _with_guesses(self, learner):
        said, left = list(self.truth), engine_of(learner).picker.open().tolist()
        for index, own in zip(left, learner.suggest(left, whole=True), strict=True):
            said[index] = own.value if own else self.guesses.get(index)
        return score(self.jobs, said, range(len(said)))

    def _rare(self, learner):
        engine, is_rare = engine_of(learner), np.array(self.truth) == self.rare
        left = engine.picker.open()
        if self.job.goal == "find":
            return 1 - is_rare[left].sum() / is_rare.sum()
        if learner.no_model:
            return 0
        if self.job.goal == "pool":
            said = is_rare.copy()
            said[left] = engine.best(engine.pool.vectors.take(left)).values == 0
            return f1_score(is_rare, said)
        # Weights give the test the pool's shares, with far more rare texts to measure on.
        truth = self.is_rare_in_test
        weights = np.where(truth, SHARE / truth.mean(), (1 - SHARE) / (1 - truth.mean()))
        return f1_score(
            truth, engine.best(engine.pool.transformed(self.test)).values == 0, sample_weight=weights
        )
