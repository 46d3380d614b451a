"""How far a model's probabilities can be believed: Platt scaling on held-out answers."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, logit

from dreamlabel.numerics.optimise import descend

SUREST = 1e-4  # no probability is taken to be nearer than this to 0 or 1


class Prior(NamedTuple):
    """Of the offset and the slope."""

    mean: tuple[float, float]
    spread: tuple[float, float]


AS_CLAIMED = Prior((0.0, 1.0), (1.0, 0.5))


@dataclass(frozen=True, eq=False)
class Calibration:
    """P(event) = expit(offset + slope * logit(the model's probability))."""

    weights: np.ndarray = field(default_factory=lambda: np.array(AS_CLAIMED.mean))  # these change nothing

    @classmethod
    def fit(cls, probabilities: np.ndarray, happened: np.ndarray, prior: Prior = AS_CLAIMED) -> Self:
        inputs, mean, precision = _inputs(probabilities), np.array(prior.mean), np.array(prior.spread) ** -2

        def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
            logits, moved = inputs @ weights, weights - mean
            loss = np.logaddexp(0, logits).sum() - logits @ happened + precision @ moved**2 / 2
            return float(loss), (expit(logits) - happened) @ inputs + precision * moved

        return cls(descend(loss_and_gradient, mean, None))

    def __call__(self, probabilities: np.ndarray) -> np.ndarray:
        return np.asarray(expit(_inputs(probabilities) @ self.weights))


def _inputs(probabilities: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(probabilities)), logit(probabilities.clip(SUREST, 1 - SUREST))])
