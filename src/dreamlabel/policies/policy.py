"""A policy: a weighted sum of signals, with weights that shift as the answers grow."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.policies.policy_file import StoredPolicy, read_policy
from dreamlabel.policies.signals import SIGNALS, standardise, steady_signals
from dreamlabel.strategies.coverage import survey
from dreamlabel.strategies.view import View

KIND = "signals"
EARLY, LATE = 8, 128  # answers; the weights shift between the two, evenly in the logarithm
NOTABLE = 0.4  # of the greatest weight: a smaller one is not put in words
SHIPPED = Path(__file__).parent / "shipped"


@dataclass(frozen=True, eq=False)
class Policy:
    weights: np.ndarray  # (2, signals): the weights midway, and how far they have shifted by LATE

    @classmethod
    def of(cls, midway: np.ndarray) -> Self:
        return cls(np.stack([midway, np.zeros_like(midway)]))

    @classmethod
    def coverage(cls) -> Self:
        """The policy that asks exactly as that rule does."""
        return cls.of(np.eye(len(SIGNALS))[0])

    @classmethod
    def random(cls, rng: np.random.Generator) -> Self:
        return cls.of(rng.normal(size=len(SIGNALS))).normalised()

    @classmethod
    def shipped(cls, by_word: bool) -> Self:
        return cls.restored(read_policy(SHIPPED / f"{'sequences' if by_word else 'documents'}.policy"))

    @classmethod
    def restored(cls, stored: StoredPolicy) -> Self:
        """A signal that the file lacks gets no weight, so files outlive the adding of signals."""
        stored.check_kind(KIND)
        names, given = stored.settings.get("signals"), stored.tensors.get("weights")
        if not isinstance(names, list) or given is None or given.shape != (2, len(names)):
            raise DreamlabelError("the policy is damaged: its weights do not match its signals.")
        if unknown := [name for name in names if name not in list(SIGNALS)]:
            raise DreamlabelError(
                f"the policy reads unknown signals, {shorten(unknown)}. Upgrade dreamlabel."
            )
        return cls(given.astype(float) @ np.equal.outer(np.array(names, str), np.array(list(SIGNALS))))

    def stored(self, by_word: bool) -> StoredPolicy:
        return StoredPolicy(KIND, by_word, {"weights": self.weights}, {"signals": list(SIGNALS)})

    def normalised(self) -> Self:
        """It asks the same, and a step of a given size turns any such policy equally far."""
        return type(self)(self.weights / (np.linalg.norm(self.weights) or 1))

    def moved(self, step: np.ndarray) -> Self:
        return type(self)(self.weights + step).normalised()

    def at(self, answers: int) -> np.ndarray:
        stage = np.interp(np.log(max(answers, 1)), np.log([EARLY, LATE]), [-1, 1])
        return self.weights[0] + stage * self.weights[1]

    def select(self, view: View, count: int, effort: float = 1) -> np.ndarray:
        weights, found = self.at(len(view.labelled)), survey(view, count, effort)
        signals = np.column_stack([standardise(found.gains()), steady_signals(view, found)])
        steady = signals[:, 1:] @ weights[1:]
        picks = found.pick(count, lambda: weights[0] * standardise(found.gains()) + steady, view.rng)
        for pick in picks.tolist():
            shares = signals[found.candidates == pick][0] * weights
            if shares.max() > 0:
                view.reasons[pick] = f"It is {_phrase(weights, shares.argmax())}."
        return picks

    def favours(self, answers: int) -> str:
        weights = self.at(answers)
        sizes = np.abs(weights)
        notable = [signal for signal in np.argsort(-sizes)[:2] if sizes[signal] >= NOTABLE * sizes.max()]
        return "texts that are " + ", or ".join(_phrase(weights, signal) for signal in notable)


def _phrase(weights: np.ndarray, signal: int | np.integer) -> str:
    wording = list(SIGNALS.values())[signal]
    return wording.high if weights[signal] >= 0 else wording.low
