"""Active learning replayed on the user's own texts, with the student as the annotator."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dreamlabel.core.ragged import Ragged
from dreamlabel.policies.policy import Policy
from dreamlabel.strategies.coverage import passage_costs
from dreamlabel.strategies.view import View
from dreamlabel.students.optimise import one_thread

MOST_ITEMS, MOST_ROWS = 800, 4000  # the size of a dream's pool
FIRST_ANSWERS, BATCH, LENGTH = 5, 4, 40  # an episode may spend what LENGTH average items cost
FIT_STEPS = 12
EFFORT = 0.3


@dataclass(frozen=True, eq=False)
class World:
    """A small pool whose every answer is known, because the student made them up."""

    start: View  # nothing is answered yet
    answers: Ragged  # (positions, states) of bool

    @classmethod
    def imagine(cls, view: View, rng: np.random.Generator) -> Self:
        items = rng.permutation(len(view.vectors))[:MOST_ITEMS]
        fitting = int((np.cumsum(view.vectors.lengths[items]) <= MOST_ROWS).sum())
        items = items[: max(fitting, 2 * LENGTH)]
        vectors = view.vectors.take(items)
        best = view.student.believe(vectors).best
        answers = best.like(best.values[:, None] == np.arange(view.targets.values.shape[1]))
        nothing = np.empty(0, int)
        start = View(
            view.task,
            [view.passages[item] for item in items],
            vectors,
            open=np.arange(len(items)),
            labelled=nothing,
            targets=answers.take(nothing),
            student=view.untrained,
            untrained=view.untrained,
            rng=rng,
        )
        return cls(start, answers)

    def replay(self, policy: Policy, seed: int) -> float:
        """The area under the learning curve of a new student that `policy` teaches.

        The curve is agreement with the imagined annotator, against cost. One seed gives two policies the
        same first answers and the same random draws, so their difference has little noise.
        """
        view = replace(self.start, rng=np.random.default_rng(seed))
        costs = passage_costs(view)
        budget = min(LENGTH, len(costs) // 2) * costs.mean()
        spent: list[float] = []
        agreement: list[float] = []
        batch = view.sample(FIRST_ANSWERS)
        with one_thread():
            while True:
                view = self._learn(view, batch)
                best = view.beliefs.best.values
                spent.append(costs[view.labelled].sum())
                agreement.append(self.answers.values[np.arange(len(best)), best].mean())
                if spent[-1] >= budget or len(view.open) < BATCH:
                    return float(np.interp(np.linspace(spent[0], budget, 20), spent, agreement).mean())
                batch = policy.select(view, BATCH, EFFORT)

    def _learn(self, view: View, batch: np.ndarray) -> View:
        labelled = np.concatenate([view.labelled, batch])
        targets = self.answers.take(labelled)
        student = view.student.fit(view.vectors.take(labelled), targets, steps=FIT_STEPS)
        return replace(
            view, open=np.setdiff1d(view.open, batch), labelled=labelled, targets=targets, student=student
        )
