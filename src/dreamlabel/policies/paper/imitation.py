"""DAgger (Ross et al. 2011) with an expert that tries every candidate out."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dreamlabel.policies.paper.episode import RollOut, Situation
from dreamlabel.policies.paper.parameters import Schedule
from dreamlabel.policies.paper.states import State, describe
from dreamlabel.strategies.view import View

if TYPE_CHECKING:
    from dreamlabel.policies.paper.network import Network

MEMORY, BATCH, PASSES = 10_000, 32, 5
MOST_BATCHES = 200  # after one episode; without a bound, rehearsing grows with the square of the episodes

SCHEDULES: dict[Schedule, Callable[[int], float]] = {
    "linear": lambda episode: max(0.5, 1 - 0.01 * episode),
    "exponential": lambda episode: 0.9**episode,
    "sigmoid": lambda episode: 5 / (5 + np.exp(min(episode / 5, 100))),
}


class Lesson(NamedTuple):
    state: State
    action: int  # the expert's, whoever was followed


def new_memory() -> deque[Lesson]:
    return deque(maxlen=MEMORY)


def lowest_loss(situation: Situation, tried: RollOut) -> int:
    """The roll-out expert."""
    return int(tried.losses.argmin())


def trajectory(
    situation: Situation,
    network: "Network",
    draw: Callable[[View], np.ndarray],
    length: int,
    beta: float,
    expert: Callable[[Situation, RollOut], int] = lowest_loss,
) -> Iterator[tuple[Lesson, Situation]]:
    """Each step's lesson, and where it led. The expert is followed with probability `beta`."""
    for _ in range(length):
        view = situation.view
        if not len(candidates := draw(view)):
            return
        state = describe(view, candidates, network.layout)
        tried = situation.roll_out(candidates)
        best = expert(situation, tried)
        followed = best if view.rng.random() < beta else network.scores(state).argmax()
        situation = tried.outcome(candidates[followed])
        yield Lesson(state, best), situation


def rehearse(network: "Network", memory: Sequence[Lesson], rng: np.random.Generator) -> Iterator[None]:
    """Learn from the whole memory. It yields after each mini-batch."""
    orders = (rng.permutation(len(memory)) for _ in range(PASSES))
    batches = (order[start : start + BATCH] for order in orders for start in range(0, len(order), BATCH))
    for batch in islice(batches, MOST_BATCHES):
        states, actions = zip(*(memory[at] for at in batch), strict=True)
        network.imitate(states, actions, rng)
        yield
