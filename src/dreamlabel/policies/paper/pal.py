"""PAL (Fang et al. 2017): deep Q-learning of whether to skip or ask each item of a stream.

Their code has neither exploration nor a target network, and a rate at which the weights barely move.
"""

from collections import deque
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dreamlabel.policies.paper.course import Course
from dreamlabel.policies.paper.episode import Situation
from dreamlabel.policies.paper.parameters import STEPS, Steps
from dreamlabel.policies.paper.states import State, describe, joined
from dreamlabel.policies.paper.weights import Weights

if TYPE_CHECKING:
    from dreamlabel.policies.paper.network import Network

SKIP, ASK = range(2)
DISCOUNT, LAST_EPSILON = 0.99, 0.05
MEMORY, BATCH, COPY_EVERY = 1000, 32, 100


class Transition(NamedTuple):
    state: State
    action: int
    reward: float
    following: State  # at an episode's end, unused
    is_last: bool


def train(course: Course, *, steps: Steps = STEPS) -> Weights:
    network, rng = course.network(), course.rng
    memory, seen = deque[Transition](maxlen=MEMORY), 0
    for episode, first in enumerate(course.beginnings(steps)):
        for transition in stream(first, network, course.budget, _exploring(episode, course.episodes)):
            memory.append(transition)
            if seen % COPY_EVERY == 0:
                target = network.weights().network()
            seen += 1
            if len(memory) >= BATCH:
                _learn(network, target, [memory[at] for at in rng.choice(len(memory), BATCH, replace=False)])
    return network.weights()


def stream(
    situation: Situation, network: "Network", budget: int, epsilon: Callable[[float], float]
) -> Iterator[Transition]:
    """One episode, until the budget or the stream is spent. `epsilon` is of the share of the budget spent."""
    rng, asked = situation.view.rng, 0
    items = rng.permutation(situation.view.open)
    state = describe(situation.view, items[:1], network.layout)
    for passed, item in enumerate(items, 1):
        explores = rng.random() < epsilon(asked / budget)
        action, before = int(rng.integers(2) if explores else network.values(state)[0].argmax()), situation
        if action == ASK:
            situation, asked = situation.after(item), asked + 1
        is_last = asked == budget or passed == len(items)
        following = state if is_last else describe(situation.view, items[passed : passed + 1], network.layout)
        yield Transition(state, action, situation.quality - before.quality, following, is_last)
        if is_last:
            return
        state = following


def epsilon_at(share: float) -> float:
    """Falls from 1 over the first half of training."""
    return float(np.interp(share, [0, 0.5], [1, LAST_EPSILON]))


def q_targets(rewards: np.ndarray, following_values: np.ndarray, is_last: np.ndarray) -> np.ndarray:
    """r + DISCOUNT * max Q(s', a'), or r at an episode's end."""
    return rewards + np.where(is_last, 0, DISCOUNT * following_values.max(axis=1))


def _exploring(episode: int, episodes: int) -> Callable[[float], float]:
    return lambda spent: epsilon_at((episode + spent) / episodes)


def _learn(network: "Network", target: "Network", batch: list[Transition]) -> None:
    states, actions, rewards, following, is_last = zip(*batch, strict=True)
    targets = q_targets(np.array(rewards), target.values(joined(following)), np.array(is_last))
    network.regress(joined(states), actions, targets)
