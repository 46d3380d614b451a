"""Wake and dream (Vu et al. 2019): real answers teach the student, and imagined ones teach the policy.

The paper imitates an expert that looks one answer ahead. Here a policy is judged by whole episodes, since
the best next answer is a noisy target and not always on the best path.
"""

from collections.abc import Generator, Iterator

import numpy as np

from dreamlabel.policies.base import Learned, Record
from dreamlabel.policies.imagination import Imagination
from dreamlabel.policies.policy import KIND, Policy
from dreamlabel.policies.policy_file import StoredPolicy
from dreamlabel.policies.search import nudges
from dreamlabel.policies.signals import SIGNALS, costs_vary, telling
from dreamlabel.strategies.view import View

FIRST_DREAM = 10  # answers; before that the student is too poor an annotator
WAKE_GROWTH = 1.6  # the next dream comes when the answers have grown by this factor
SMALLEST_POOL = 60  # of items not yet answered
SPREAD, STEP = 0.9, 0.9  # in lengths of the policy's weights
TRIALS, LEAD = 6, 1.5  # a proposal must win these paired episodes by so many standard errors
MOST_STEPS = 3  # in one dream, which goes on only while its steps win
STARTS = ("shipped", "coverage", "random")


class Dreamer(Learned):
    """The `dream` strategy: a policy that is adapted between answers."""

    def __init__(self, by_word: bool, start: StoredPolicy | str, imagination: Imagination | None) -> None:
        """`start` is a policy, or one of STARTS. Without imagination it never dreams."""
        self._by_word, self._imagination = by_word, imagination
        # A random policy is drawn at first use, so that it follows the learner's seed.
        self._is_undrawn = start == "random"
        if isinstance(start, StoredPolicy):
            self.policy = Policy.restored(start)
        elif self._is_undrawn:
            self.policy = Policy.random(np.random.default_rng(0))
        else:
            self.policy = Policy.shipped(by_word) if start == "shipped" else Policy.coverage()
        # Dreams have improved the shipped policy on no goal, so they take its time only when asked to.
        is_shipped = np.array_equal(self.policy.weights, Policy.shipped(by_word).weights)
        if is_shipped and imagination == Imagination():
            self._imagination = None

    def select(self, view: View, count: int) -> np.ndarray:
        return self._policy_for(view).select(view, count)

    def is_due(self, answers: int, pool_size: int) -> bool:
        due = max(FIRST_DREAM, WAKE_GROWTH * self.record.dreamt_at)
        return self._imagination is not None and pool_size - answers >= SMALLEST_POOL and answers >= due

    def dream(self, view: View) -> Iterator[None]:
        """It yields after each pair of episodes, so that the caller can see to real answers."""
        before = self._policy_for(view)
        for _ in range(MOST_STEPS):
            if (better := (yield from self._improve(view))) is None:
                break
            self.policy = better
        is_kept = self.policy is not before
        self.record = Record(len(view.labelled), self.record.dreams + 1, self.record.kept + is_kept)

    def stored(self) -> StoredPolicy:
        return self.policy.stored(self._by_word)

    def draw(self, rng: np.random.Generator, costs_vary: bool) -> None:
        """Take up random weights."""
        self.policy = Policy(Policy.random(rng).weights * telling(costs_vary)).normalised()
        self._is_undrawn = False

    def _improve(self, view: View) -> Generator[None, None, Policy | None]:
        """A step from the present policy, if it wins in episodes that played no part in finding it."""
        assert self._imagination is not None
        rng, policy, imagine = view.rng, self.policy.normalised(), self._imagination.episode

        # A short episode cannot tell how the weights should shift later, so only the midway ones move.
        slope, axes = np.zeros(len(SIGNALS)), np.eye(len(SIGNALS))[telling(costs_vary(view), view.is_advised)]
        for direction in nudges(len(axes), rng) @ axes:
            nudge = Policy.of(SPREAD * direction).weights
            slope += direction * imagine(view, rng).advantage(policy.moved(nudge), policy.moved(-nudge))
            yield
        proposal = policy.moved(STEP * Policy.of(slope).normalised().weights)

        leads = []
        for _ in range(TRIALS):
            leads.append(imagine(view, rng).advantage(proposal, policy))
            yield
        return proposal if np.mean(leads) > LEAD * np.std(leads, ddof=1) / np.sqrt(TRIALS) else None

    def _policy_for(self, view: View) -> Policy:
        if self._is_undrawn:
            self.draw(view.rng, costs_vary(view))
        return self.policy


def favours(policy: StoredPolicy, answers: int) -> str | None:
    """In plain words, what a policy looks for after so many answers. None if it is a network."""
    return Policy.restored(policy).favours(answers) if policy.kind == KIND else None
