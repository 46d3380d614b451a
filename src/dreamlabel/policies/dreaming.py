"""Wake and dream (Vu et al. 2019): real answers teach the student, and imagined ones teach the policy.

The paper imitates an expert that looks one answer ahead. Here a policy is judged by whole episodes, since
the best next answer is a noisy target and not always on the best path.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from dreamlabel.policies.episode import World
from dreamlabel.policies.policy import Policy
from dreamlabel.policies.signals import SIGNALS
from dreamlabel.strategies.view import View

FIRST_DREAM = 15  # answers; before that the student is too poor an annotator
WAKE_GROWTH = 1.5  # the next dream comes when the answers have grown by this factor
SMALLEST_POOL = 60
PAIRS, SPREAD, STEP = 8, 0.35, 0.35
TRIALS = 5


class Dreamer:
    """The `dream` strategy: a policy that is adapted between answers."""

    def __init__(self) -> None:
        self.policy = Policy()
        self.dreamt_at = 0  # the number of answers at the last dream
        self.dreams = 0
        self.kept = 0  # dreams that changed the policy

    def select(self, view: View, count: int) -> np.ndarray:
        return self.policy.select(view, count)

    def is_due(self, answers: int, pool_size: int) -> bool:
        return pool_size >= SMALLEST_POOL and answers >= max(FIRST_DREAM, WAKE_GROWTH * self.dreamt_at)

    def dream(self, view: View) -> Iterator[None]:
        """One dream. It yields after each pair of episodes, so that the caller can see to real answers."""
        rng, weights = view.rng, self.policy.weights
        world, fresh_world = World.imagine(view, rng), World.imagine(view, rng)

        nudges, advantages = rng.normal(scale=SPREAD, size=(PAIRS, len(weights))), []
        for nudge in nudges:
            advantages.append(_advantage(world, Policy(weights + nudge), Policy(weights - nudge), rng))
            yield
        proposal = Policy(_unit(weights + STEP * _unit(np.array(advantages) @ nudges)))

        trials = []
        for _ in range(TRIALS):
            trials.append(_advantage(fresh_world, proposal, self.policy, rng))
            yield
        if np.mean(trials) > np.std(trials, ddof=1) / np.sqrt(TRIALS):
            self.policy = proposal
            self.kept += 1
        self.dreams += 1
        self.dreamt_at = len(view.labelled)

    def memory(self) -> dict[str, Any]:
        """What has been dreamt so far, as JSON."""
        weights = dict(zip(SIGNALS, self.policy.weights.tolist(), strict=True))
        return {"weights": weights, "dreamt_at": self.dreamt_at, "dreams": self.dreams, "kept": self.kept}

    def recall(self, memory: Mapping[str, Any]) -> None:
        self.policy = Policy(np.array([memory["weights"].get(signal, 0.0) for signal in SIGNALS]))
        self.dreamt_at, self.dreams, self.kept = memory["dreamt_at"], memory["dreams"], memory["kept"]


def _advantage(world: World, policy: Policy, rival: Policy, rng: np.random.Generator) -> float:
    seed = int(rng.integers(2**32))
    return world.replay(policy, seed) - world.replay(rival, seed)


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) or 1)
