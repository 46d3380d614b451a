"""Policy search: whole episodes are compared in pairs, and the weights move toward the better ones."""

from collections.abc import Sequence
from concurrent.futures import Executor
from copy import deepcopy
from itertools import chain, count, islice
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from dreamlabel.core.progress import Progress, silent
from dreamlabel.policies.episode import FIRST_ANSWERS, Episode, from_scratch, sample_items
from dreamlabel.policies.goals import Goal
from dreamlabel.policies.policy import Policy
from dreamlabel.policies.policy_file import StoredPolicy
from dreamlabel.policies.signals import costs_vary, telling
from dreamlabel.policies.world import World

EPISODES = 1600
BUDGET, BATCHES = 100, 16
MOST_ITEMS, MOST_ROWS = 1600, 12_000  # of an episode's pool and exam together
SPREAD = 0.9  # of a nudge, in lengths of the policy's weights
RATE = 3.0  # how far the weights move, in their own length, for an advantage of 1
MOST_ADVANTAGE = 0.04  # one lucky episode may not count for more


def nudges(size: int, rng: np.random.Generator) -> np.ndarray:
    """Random unit rows at right angles, which together probe every direction once."""
    return np.linalg.qr(rng.normal(size=(size, size)))[0]


def pretrain(
    sources: Sequence[World],
    rng: np.random.Generator,
    *,
    episodes: int | None = None,
    budget: int | None = None,
    start: StoredPolicy | None = None,
    goal: Goal = "accuracy",
    executor: Executor | None = None,
    progress: Progress = silent,
) -> StoredPolicy:
    """Climb the area under the learning curve, on each source in turn.

    Single steps are mostly noise, so the result is the mean of the later half of the path.
    Each step starts where the last one ended, so an executor gets only the two plays of a pair at a time.
    """
    policy = Policy.coverage() if start is None else Policy.restored(start).normalised()
    shape, pairs, path = policy.weights.shape, max(1, (episodes or EPISODES) // 2), []
    directions = chain.from_iterable(nudges(policy.weights.size, rng) for _ in count())
    for pair, direction in enumerate(islice(directions, pairs)):
        nudge = direction.reshape(shape)
        rivals = policy.moved(SPREAD * nudge), policy.moved(-SPREAD * nudge)
        draw = _Draw(pair % len(sources), budget or BUDGET, goal, rng)
        if executor is None:
            lead = draw.episode(sources).advantage(*rivals)
        else:
            # A worker draws the episode again from a copy of the generator, which is far less to send.
            plays = [executor.submit(_reward, sources, (deepcopy(draw), rival)) for rival in rivals]
            draw.episode(sources)  # moves this generator on as far
            lead = plays[0].result() - plays[1].result()
        policy = policy.moved(RATE * np.clip(lead, -MOST_ADVANTAGE, MOST_ADVANTAGE) * nudge)
        path.append(policy.weights)
        progress("Playing episodes", 2 * (pair + 1), 2 * pairs)
    tried = np.any([telling(costs_vary(each.start), each.start.is_advised) for each in sources], axis=0)
    return (
        Policy(np.mean(path[pairs // 2 :], axis=0) * tried).normalised().stored(sources[0].start.task.by_word)
    )


class _Draw(NamedTuple):
    source: int
    budget: int
    goal: Goal
    rng: np.random.Generator

    def episode(self, sources: Sequence[World]) -> Episode:
        return _episode(sources[self.source], self.budget, self.goal, self.rng)


def _reward(sources: Sequence[World], play: tuple[_Draw, Policy]) -> float:
    draw, policy = play
    with threadpool_limits(1):
        return draw.episode(sources).reward(policy)


def _episode(source: World, budget: int, goal: Goal, rng: np.random.Generator) -> Episode:
    world = source.part(
        sample_items(source.start.vectors, np.arange(len(source)), MOST_ITEMS, MOST_ROWS, rng)
    )
    start = from_scratch(world, np.arange(max(FIRST_ANSWERS, len(world) * 3 // 5)), rng)
    batch, seed = max(1, budget // BATCHES), int(rng.integers(2**32))
    return Episode(world, start, world.answers, budget, batch, seed, goal=goal)
