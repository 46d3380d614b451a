"""The published policies at work on a target task."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from dreamlabel.policies.base import Learned, Record
from dreamlabel.policies.paper.candidates import best_of, wake_candidates
from dreamlabel.policies.paper.dreams import FEWEST_ANSWERS, Dream, Dreams
from dreamlabel.policies.paper.imitation import new_memory
from dreamlabel.policies.paper.pal import ASK, SKIP
from dreamlabel.policies.paper.parameters import WakeMode
from dreamlabel.policies.paper.states import describe
from dreamlabel.policies.paper.weights import Weights
from dreamlabel.policies.policy_file import StoredPolicy
from dreamlabel.strategies.view import View


@dataclass(frozen=True)
class Waking:
    mode: WakeMode
    candidates: int  # for a batch of one
    shortlist: int


class Asker(Learned):
    def __init__(self, weights: Weights, waking: Waking) -> None:
        self.weights, self._waking = weights, waking

    def select(self, view: View, count: int) -> np.ndarray:
        self.weights, waking = self.weights.suited(view), self._waking
        candidates = wake_candidates(view, waking.mode, self.draws(count), waking.shortlist)
        values = self.weights.network().values(describe(view, candidates, self.weights.layout))
        return best_of(view, candidates, self.merits(values), count)

    @abstractmethod
    def draws(self, count: int) -> int:
        """How many candidates a batch is picked from."""

    @abstractmethod
    def merits(self, values: np.ndarray) -> np.ndarray:
        """From the network's outputs to a positive number for each candidate."""

    def stored(self) -> StoredPolicy:
        return self.weights.stored()


class Ranker(Asker):
    """Asks the candidate with the highest score."""

    def draws(self, count: int) -> int:
        return count * self._waking.candidates

    def merits(self, values: np.ndarray) -> np.ndarray:
        return softmax(values[:, 0])


class Streamer(Asker):
    """Asks the first candidate that is worth more asked than skipped; failing that, the nearest to it."""

    def draws(self, count: int) -> int:
        """One stream serves the batch, so that a shortlist stays short."""
        return max(self._waking.candidates, 2 * count - 1)

    def merits(self, values: np.ndarray) -> np.ndarray:
        shortfall = np.maximum(values[:, SKIP] - values[:, ASK], 0)
        return len(values) - np.argsort(np.argsort(shortfall, kind="stable"))


class WakeDreamer(Ranker):
    def __init__(self, weights: Weights, waking: Waking, dreams: Dreams) -> None:
        super().__init__(weights, waking)
        self._dreams, self.memory, self._memory_sizes = dreams, new_memory(), weights.sizes

    def is_due(self, answers: int, pool_size: int) -> bool:
        dreams, record = self._dreams, self.record
        has_woken = answers >= max(FEWEST_ANSWERS, record.dreamt_at + dreams.wake_length)
        return dreams.episodes > 0 and record.dreams < dreams.cycles and has_woken and answers < pool_size

    def dream(self, view: View) -> Iterator[None]:
        """The policy changes only at the end, so questions asked between slices see no half-learnt one."""
        weights, has_pool = self.weights.suited(view), len(view.open) > 1
        if not self._dreams.keeps_memory or weights.sizes != self._memory_sizes:
            self.memory, self._memory_sizes = new_memory(), weights.sizes
        if has_pool:
            network = weights.network()
            yield from Dream(view, self._dreams).teach(network, self.memory)
            self.weights = network.weights()
        self.record = Record(len(view.labelled), self.record.dreams + 1, self.record.kept + has_pool)
