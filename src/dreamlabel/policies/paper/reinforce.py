"""REINFORCE (Williams 1992): no expert, only the rewards of the policy's own draws."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.special import softmax

from dreamlabel.policies.paper.course import Course
from dreamlabel.policies.paper.episode import Situation
from dreamlabel.policies.paper.parameters import RIVALS, STEPS, Rivals, Steps
from dreamlabel.policies.paper.states import State, describe
from dreamlabel.policies.paper.weights import Weights

if TYPE_CHECKING:
    from dreamlabel.policies.paper.network import Network


class Play(NamedTuple):
    states: list[State]
    actions: list[int]
    rewards: np.ndarray

    @property
    def returns(self) -> np.ndarray:
        """From each step to the end."""
        return np.cumsum(self.rewards[::-1])[::-1]


def train(course: Course, *, candidates: Rivals = RIVALS, steps: Steps = STEPS) -> Weights:
    """Each split is played twice, and each play's returns are the baseline of the other's.

    Splits differ far more than policies do, so a baseline from other splits would leave mostly noise.
    """
    network = course.network()
    for first in course.beginnings(steps):
        one, other = (play(first, network, candidates, course.budget) for _ in range(2))
        lead = one.returns - other.returns
        network.reinforce(one.states + other.states, one.actions + other.actions, np.append(lead, -lead))
    return network.weights()


def play(situation: Situation, network: "Network", candidates: int, budget: int) -> Play:
    states, actions, losses = [], [], [situation.loss]
    for _ in range(min(budget, len(situation.view.open))):
        view = situation.view
        drawn = view.sample(candidates)
        states.append(describe(view, drawn, network.layout))
        actions.append(int(view.rng.choice(len(drawn), p=softmax(network.scores(states[-1])))))
        situation = situation.after(drawn[actions[-1]])
        losses.append(situation.loss)
    return Play(states, actions, -np.diff(losses))
