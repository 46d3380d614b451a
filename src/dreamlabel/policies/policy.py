"""A policy: a weighted sum of signals."""

from dataclasses import dataclass, field

import numpy as np

from dreamlabel.policies.policy_file import StoredPolicy
from dreamlabel.policies.signals import SIGNALS, standardise, steady_signals
from dreamlabel.strategies.coverage import survey
from dreamlabel.strategies.view import View


@dataclass(frozen=True, eq=False)
class Policy:
    """A weight for each of SIGNALS. By default all is on coverage, so it asks as that rule does."""

    weights: np.ndarray = field(default_factory=lambda: np.eye(len(SIGNALS))[0])

    def select(self, view: View, count: int, effort: float = 1) -> np.ndarray:
        found = survey(view, count, effort)
        steady = steady_signals(view, found) @ self.weights[1:]
        picks = found.pick(count, lambda: self.weights[0] * standardise(found.gains()) + steady, view.rng)
        view.reasons |= dict.fromkeys(picks.tolist(), "It is like many texts that the model is unsure of.")
        return picks

    def stored(self, by_word: bool) -> StoredPolicy:
        return StoredPolicy("signals", by_word, {"weights": self.weights}, {"signals": list(SIGNALS)})
