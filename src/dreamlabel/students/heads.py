"""Linear students for documents: a softmax over the labels, or a sigmoid for each."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from scipy.special import expit

from dreamlabel.core.ragged import Ragged
from dreamlabel.students.base import Syllabus
from dreamlabel.students.beliefs import Beliefs, ClassBeliefs, LabelBeliefs
from dreamlabel.students.optimise import Objective, descend, one_thread

# The prior on how far label names can be trusted. It is wide enough for answers to overrule a bad name.
TRUST_IN_NAMES, TRUST_SPREAD = 0.7, 0.5


@dataclass(frozen=True, eq=False)
class Head(ABC):
    """logits = [x, 1] @ (learnt + trust * name_likeness), with a unit Gaussian prior on `learnt`."""

    learnt: np.ndarray  # (dimension + 1, labels)
    name_likeness: np.ndarray
    trust: float = TRUST_IN_NAMES
    penalty: ClassVar[float] = 1.0

    @classmethod
    def untrained(cls, syllabus: Syllabus) -> Self:
        zeros = np.zeros((syllabus.dimension + 1, len(syllabus.labels)))
        return cls(zeros, zeros if syllabus.name_likeness is None else syllabus.name_likeness)

    @property
    def weights(self) -> np.ndarray:
        return self.learnt + self.trust * self.name_likeness

    def logits(self, vectors: Ragged) -> np.ndarray:
        weights = self.weights
        return vectors.values @ weights[:-1].astype(vectors.values.dtype) + weights[-1]

    def fit(self, vectors: Ragged, targets: Ragged, *, steps: int | None = None) -> Self:
        inputs = np.column_stack([vectors.values, np.ones(len(vectors))])
        with one_thread():
            likeness = inputs @ self.name_likeness
            # The best weights lie in the span of the inputs: a smaller space while answers are few.
            basis = np.linalg.qr(inputs.T)[0] if 2 * len(inputs) < inputs.shape[1] else None
            start = self.learnt if basis is None else basis.T @ self.learnt
            objective = self.objective(inputs if basis is None else inputs @ basis, likeness, targets)
            found = descend(objective, np.append(start, self.trust), steps)
            learnt = found[:-1].reshape(start.shape)
            return replace(self, learnt=learnt if basis is None else basis @ learnt, trust=float(found[-1]))

    def objective(self, inputs: np.ndarray, likeness: np.ndarray, targets: Ragged) -> Objective:
        """The negative log posterior, as a function of `learnt` (flattened) followed by `trust`."""
        truth = self._truth(targets)

        def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            learnt, trust = parameters[:-1].reshape(inputs.shape[1], -1), parameters[-1]
            logits = inputs @ learnt + trust * likeness
            log_partition, expected = self._normalise(logits)
            error, surprise = expected - truth, (trust - TRUST_IN_NAMES) / TRUST_SPREAD
            loss = log_partition - np.vdot(logits, truth) + (np.vdot(learnt, learnt) + surprise**2) / 2
            trust_gradient = np.vdot(error, likeness) + surprise / TRUST_SPREAD
            return float(loss), np.append(inputs.T @ error + learnt, trust_gradient)

        return loss_and_gradient

    def as_prior(self) -> Self:
        return type(self)(np.zeros_like(self.learnt), self.weights / TRUST_IN_NAMES)

    def tensors(self) -> dict[str, np.ndarray]:
        return {"weights": self.weights}

    def with_tensors(self, tensors: Mapping[str, np.ndarray]) -> Self:
        return type(self)(tensors["weights"], np.zeros_like(tensors["weights"]))

    @abstractmethod
    def believe(self, vectors: Ragged) -> Beliefs: ...

    @abstractmethod
    def _truth(self, targets: Ragged) -> np.ndarray:
        """(items, labels) of 0 and 1."""

    @abstractmethod
    def _normalise(self, logits: np.ndarray) -> tuple[float, np.ndarray]:
        """The summed log partition, and the probabilities."""


class Softmax(Head):
    def believe(self, vectors: Ragged) -> ClassBeliefs:
        return ClassBeliefs(self._normalise(self.logits(vectors))[1])

    def _truth(self, targets: Ragged) -> np.ndarray:
        return targets.values.astype(float)

    def _normalise(self, logits: np.ndarray) -> tuple[float, np.ndarray]:
        highest = logits.max(axis=1, keepdims=True)
        weights = np.exp(logits - highest)
        totals = weights.sum(axis=1, keepdims=True)
        return float((highest + np.log(totals)).sum()), weights / totals


class Sigmoid(Head):
    def believe(self, vectors: Ragged) -> LabelBeliefs:
        return LabelBeliefs(expit(self.logits(vectors)))

    def _truth(self, targets: Ragged) -> np.ndarray:
        return targets.values[:, 1].reshape(len(targets), self.learnt.shape[1]).astype(float)

    def _normalise(self, logits: np.ndarray) -> tuple[float, np.ndarray]:
        return float(np.logaddexp(0, logits).sum()), expit(logits)
