"""Wake and dream (Vu et al. 2019): real answers teach the student, and imagined ones teach the policy.

The paper imitates an expert that looks one answer ahead. Here a policy is judged by whole episodes, since
the best next answer is a noisy target and not always on the best path.
"""

from collections.abc import Iterator

import numpy as np

from dreamlabel.policies.base import Learned, Record
from dreamlabel.policies.episode import World
from dreamlabel.policies.policy import Policy
from dreamlabel.policies.policy_file import StoredPolicy
from dreamlabel.strategies.view import View

FIRST_DREAM = 15  # answers; before that the student is too poor an annotator
WAKE_GROWTH = 1.5  # the next dream comes when the answers have grown by this factor
SMALLEST_POOL = 60
PAIRS, SPREAD, STEP = 8, 0.35, 0.35
TRIALS = 5
STARTS = ("shipped", "coverage", "random")


class Dreamer(Learned):
    """The `dream` strategy: a policy that is adapted between answers."""

    KIND = "signals"

    def __init__(self, by_word: bool, start: StoredPolicy | str, *, dreams: bool) -> None:
        """`start` is a policy, or one of STARTS."""
        self.policy, self._by_word, self._dreams = Policy(), by_word, dreams
        if isinstance(start, StoredPolicy):
            self.restore(start)

    def select(self, view: View, count: int) -> np.ndarray:
        return self.policy.select(view, count)

    def is_due(self, answers: int, pool_size: int) -> bool:
        due = max(FIRST_DREAM, WAKE_GROWTH * self.record.dreamt_at)
        return self._dreams and pool_size >= SMALLEST_POOL and answers >= due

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
        if is_kept := bool(np.mean(trials) > np.std(trials, ddof=1) / np.sqrt(TRIALS)):
            self.policy = proposal
        self.record = Record(len(view.labelled), self.record.dreams + 1, self.record.kept + is_kept)

    def stored(self) -> StoredPolicy:
        return self.policy.stored(self._by_word)

    def restore(self, policy: StoredPolicy) -> None:
        self.policy = Policy(policy.tensors["weights"])


def favours(policy: StoredPolicy | None, by_word: bool, answers: int) -> str | None:
    """In plain words, what a policy looks for after so many answers. None stands for the shipped one."""
    return "texts that are like many that the model is unsure of"


def _advantage(world: World, policy: Policy, rival: Policy, rng: np.random.Generator) -> float:
    seed = int(rng.integers(2**32))
    return world.replay(policy, seed) - world.replay(rival, seed)


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) or 1)
