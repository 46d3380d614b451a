"""One replay of active learning, and what a policy earns in it."""

from dataclasses import dataclass, replace

import numpy as np

from dreamlabel.core.ragged import Ragged
from dreamlabel.numerics.optimise import one_thread
from dreamlabel.policies.goals import Goal, score
from dreamlabel.policies.policy import Policy
from dreamlabel.policies.world import World
from dreamlabel.strategies.coverage import passage_costs
from dreamlabel.strategies.view import View

FIRST_ANSWERS = 5
FIT_STEPS = 10
EFFORT = 0.4  # the share of the usual candidates and references that a round draws
_CURVE_POINTS = 40


@dataclass(frozen=True, eq=False)
class Episode:
    """All that two policies share when they are compared, so that their difference has little noise."""

    world: World
    start: View  # the items that are neither open nor answered in it are the exam
    truth: Ragged  # the right targets for the world's items; its own answers may be noisy
    length: int  # it may spend what so many average items cost
    batch: int
    seed: int
    scores_end: bool = False  # the last student alone is scored, not the whole curve
    goal: Goal = "accuracy"

    def reward(self, policy: Policy) -> float:
        """The mean height of the learning curve against cost. At best it is 1."""
        view, costs = replace(self.start, reasons={}), passage_costs(self.start)
        exam = np.setdiff1d(np.arange(len(costs)), np.append(view.open, view.labelled))
        budget = min(self.length, len(view.open) // 2) * costs.mean()
        spent, scores = [0.0], [score(self.goal, view, self.truth, exam)]
        with one_thread():
            while spent[-1] < budget and len(view.open) >= self.batch:
                view = replace(view, rng=np.random.default_rng([self.seed, len(spent)]))
                picks = policy.select(view, self.batch, EFFORT)
                view = self.world.learn(view, picks, FIT_STEPS)
                spent.append(spent[-1] + costs[picks].sum())
                scores.append(score(self.goal, view, self.truth, exam))
        grid = [budget] if self.scores_end else np.linspace(0, budget, _CURVE_POINTS)
        height = float(np.interp(grid, spent, scores).mean())
        # Good guesses leave a pool few mistakes, so there it is the share of those that is put right.
        return (height - scores[0]) / max(1 - scores[0], 0.01) if self.goal == "pool" else height

    def advantage(self, policy: Policy, rival: Policy) -> float:
        return self.reward(policy) - self.reward(rival)


def from_scratch(world: World, pool: np.ndarray, rng: np.random.Generator) -> View:
    """A new student after a few random answers from `pool`."""
    first = rng.choice(pool, FIRST_ANSWERS, replace=False)
    return world.learn(replace(world.begin(rng), open=pool), first, 2 * FIT_STEPS)


def sample_items(
    vectors: Ragged, items: np.ndarray, most: int, most_rows: int, rng: np.random.Generator
) -> np.ndarray:
    """At random, within both limits, though never so few that no episode could be played."""
    items = rng.permutation(items)[:most]
    return items[: max(8 * FIRST_ANSWERS, (np.cumsum(vectors.lengths[items]) <= most_rows).sum())]
