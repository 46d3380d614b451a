"""Linear students for documents: a softmax over the labels, or a sigmoid for each."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit

from dreamlabel.core.ragged import Ragged
from dreamlabel.numerics.optimise import Objective, descend, one_thread
from dreamlabel.numerics.products import RowSpace, affine
from dreamlabel.students.advice import Advice
from dreamlabel.students.base import Syllabus, label_table, silence
from dreamlabel.students.beliefs import Beliefs, ClassBeliefs, LabelBeliefs
from dreamlabel.students.evidence import PENALTY, TRUST_SPREAD, Curvature, chance_of_use, likeliest_penalty

SETTLED, MOST_REFITS = 0.1, 6  # a change of less than this share is not worth a refit
TEACHER_TRUST = 0.7  # before any answer
_GUESSED = "guessed logits"  # in the extras of targets


@dataclass(frozen=True, eq=False)
class Head(ABC):
    """logits = [x, 1] @ (learnt + trust * hint), with a Gaussian prior on `learnt` of precision `penalty`."""

    learnt: np.ndarray  # (dimension + 1, labels)
    hint: np.ndarray  # the weights that the label names suggest, or an earlier model's
    trust: float = 1.0
    penalty: float = PENALTY
    doubts_hint: bool = True  # names may be of no use at all; an earlier model was chosen for its use
    hints: np.ndarray | None = None  # (sources, dimension + 1, labels), of which a full fit mixes its hint
    heard: Sequence[Advice] = ()  # for each source, what its guesses are worth before any answer

    @classmethod
    def untrained(cls, syllabus: Syllabus) -> Self:
        zeros = np.zeros((syllabus.dimension + 1, len(syllabus.labels)))
        if syllabus.name_likeness is None:
            return cls(zeros, zeros)
        return cls(zeros, cls._name_weight(len(syllabus.labels)) * syllabus.name_likeness)

    @property
    def weights(self) -> np.ndarray:
        return self.learnt + self.trust * self.hint

    def logits(self, vectors: Ragged) -> np.ndarray:
        return affine(vectors.values, self.weights)

    def fit(self, vectors: Ragged, targets: Ragged, *, steps: int | None = None) -> Self:
        """A full fit also sets the penalty. One of a few `steps` keeps it."""
        inputs = np.column_stack([vectors.values, np.ones(len(vectors))])
        with one_thread():
            # The best weights lie in the span of the inputs: a smaller space while answers are few.
            span = RowSpace(inputs) if 0 < 2 * len(inputs) < inputs.shape[1] else None
            # From the first guess each time, so that the same answers give the same penalty.
            head = self if steps else replace(self, penalty=PENALTY)
            if self.hints is not None and not steps:
                guessed = [self._as_logits(each.shifts(vectors), len(inputs)) for each in self.heard]
                each, count = np.stack([*inputs @ self.hints, *guessed]), len(self.hints)
                shares = head._shares(inputs if span is None else span.rows, each, targets)
                head = replace(head, hint=np.tensordot(shares[:count], self.hints, 1))
                # Questions go where the guesses differ. Learnt alone, those answers would be all exceptions.
                targets = targets.carrying({_GUESSED: np.tensordot(shares[count:], each[count:], 1)})
            hinted = inputs @ head.hint
            if span is not None:
                inputs, head = span.rows, replace(head, learnt=span.narrow(self.learnt))
            head = head._descend(inputs, hinted, targets, steps)
            if not steps:
                head = head._weigh_evidence(inputs, hinted, targets)
            return head if span is None else replace(head, learnt=span.widen(head.learnt))

    def objective(self, inputs: np.ndarray, hinted: np.ndarray, targets: Ragged) -> Objective:
        """The negative log posterior, as a function of `learnt` (flattened) followed by `trust`."""
        truth, offsets = self.truth(targets), self._offsets(targets)

        def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            learnt, trust = parameters[:-1].reshape(inputs.shape[1], -1), parameters[-1]
            logits = inputs @ learnt + trust * hinted + offsets
            log_partition, expected = self._normalise(logits)
            error, surprise = expected - truth, (trust - 1) / TRUST_SPREAD
            prior = (self.penalty * np.vdot(learnt, learnt) + surprise**2) / 2
            trust_gradient = np.vdot(error, hinted) + surprise / TRUST_SPREAD
            gradient = np.append(inputs.T @ error + self.penalty * learnt, trust_gradient)
            return float(log_partition - np.vdot(logits, truth) + prior), gradient

        return loss_and_gradient

    def errors(self, vectors: Ragged, targets: Ragged) -> np.ndarray:
        """The loss's gradient at the logits."""
        return self._normalise(self.logits(vectors) + self._offsets(targets))[1] - self.truth(targets)

    def as_prior(self) -> Self:
        return type(self)(np.zeros_like(self.learnt), self.weights, doubts_hint=False)

    def taught_by(self, teachers: Sequence[Self], heard: Sequence[Advice]) -> Self:
        hints = np.stack([self.hint, *(TEACHER_TRUST / len(teachers) * each.weights for each in teachers)])
        return replace(self, hint=hints.sum(axis=0), hints=hints, heard=heard)

    def _as_logits(self, shifts: np.ndarray | None, items: int) -> np.ndarray:
        if shifts is None:
            return np.zeros((items, self.learnt.shape[1]))
        return shifts if isinstance(self, Softmax) else np.diff(shifts).reshape(items, -1)

    def _shares(self, inputs: np.ndarray, each: np.ndarray, targets: Ragged) -> np.ndarray:
        """How far to trust each of several hints, given as logits."""
        truth, offsets, count = self.truth(targets), self._offsets(targets), len(each)

        def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            learnt, surprises = parameters[count:].reshape(inputs.shape[1], -1), parameters[:count]
            logits = inputs @ learnt + np.tensordot(1 + TRUST_SPREAD * surprises, each, 1) + offsets
            log_partition, expected = self._normalise(logits)
            prior = (self.penalty * np.vdot(learnt, learnt) + surprises @ surprises) / 2
            gradient = np.append(
                TRUST_SPREAD * np.tensordot(each, expected - truth) + surprises,
                inputs.T @ (expected - truth) + self.penalty * learnt,
            )
            return float(log_partition - np.vdot(logits, truth) + prior), gradient

        start = np.zeros(count + inputs.shape[1] * truth.shape[1])
        return np.asarray(1 + TRUST_SPREAD * descend(loss_and_gradient, start, None)[:count])

    def _descend(self, inputs: np.ndarray, hinted: np.ndarray, targets: Ragged, steps: int | None) -> Self:
        found = descend(self.objective(inputs, hinted, targets), np.append(self.learnt, self.trust), steps)
        return replace(self, learnt=found[:-1].reshape(self.learnt.shape), trust=float(found[-1]))

    def _weigh_evidence(self, inputs: np.ndarray, hinted: np.ndarray, targets: Ragged) -> Self:
        """Refit with the penalty that the answers suggest, and trust the hint as far as it seems of use."""
        head, curvature = self, self._curvature(inputs, hinted, targets)
        for _ in range(MOST_REFITS):
            penalty = likeliest_penalty(curvature, head.learnt, head.penalty)
            if abs(np.log(penalty / head.penalty)) < SETTLED:
                break
            head = replace(head, penalty=penalty)._descend(inputs, hinted, targets, None)
            curvature = head._curvature(inputs, hinted, targets)
        if not (self.doubts_hint and hinted.any()):
            return head
        chance = chance_of_use(curvature, hinted, head.trust, head.penalty)
        if chance > 1 - SETTLED:
            return head
        free = head.objective(inputs, hinted, targets)

        def with_trust_held(learnt: np.ndarray) -> tuple[float, np.ndarray]:
            loss, gradient = free(np.append(learnt, chance * head.trust))
            return loss, gradient[:-1]

        learnt = descend(with_trust_held, head.learnt.ravel(), None).reshape(head.learnt.shape)
        return replace(head, learnt=learnt, trust=chance * head.trust)

    def _curvature(self, inputs: np.ndarray, hinted: np.ndarray, targets: Ragged) -> Curvature:
        expected = self._normalise(inputs @ self.learnt + self.trust * hinted + self._offsets(targets))[1]
        return Curvature(inputs, expected, is_softmax=isinstance(self, Softmax))

    def _offsets(self, targets: Ragged) -> np.ndarray | float:
        """What is added to the logits while these answers are learnt."""
        return targets.extras.get(_GUESSED, 0.0)

    @staticmethod
    def _name_weight(labels: int) -> float:
        """Logits for a standard deviation of likeness. The right name must stand out more among many."""
        return float(0.7 * np.log2(max(labels, 2)) ** 0.7)

    def tensors(self) -> dict[str, np.ndarray]:
        return {"weights": self.weights}

    def with_tensors(self, tensors: Mapping[str, np.ndarray]) -> Self:
        return type(self)(tensors["weights"], np.zeros_like(tensors["weights"]))

    @abstractmethod
    def believe(self, vectors: Ragged) -> Beliefs: ...

    @abstractmethod
    def truth(self, targets: Ragged) -> np.ndarray:
        """(items, labels) of 0 and 1."""

    @abstractmethod
    def _normalise(self, logits: np.ndarray) -> tuple[float, np.ndarray]:
        """The summed log partition, and the probabilities."""


class Softmax(Head):
    def believe(self, vectors: Ragged) -> ClassBeliefs:
        weights = self.logits(vectors)
        weights -= weights.max(axis=1, keepdims=True)
        weights /= np.exp(weights, out=weights).sum(axis=1, keepdims=True)
        return ClassBeliefs(weights)

    def truth(self, targets: Ragged) -> np.ndarray:
        return targets.values.astype(float)

    def _normalise(self, logits: np.ndarray) -> tuple[float, np.ndarray]:
        highest = logits.max(axis=1, keepdims=True)
        weights = np.exp(logits - highest)
        totals = weights.sum(axis=1, keepdims=True)
        return float((highest + np.log(totals)).sum()), weights / totals


class Sigmoid(Head):
    def believe(self, vectors: Ragged) -> LabelBeliefs:
        return LabelBeliefs(expit(self.logits(vectors)))

    def truth(self, targets: Ragged) -> np.ndarray:
        return label_table(targets)[0].reshape(len(targets), self.learnt.shape[1]).astype(float)

    def _offsets(self, targets: Ragged) -> np.ndarray:
        return silence(targets).reshape(len(targets), self.learnt.shape[1]) + super()._offsets(targets)

    def _normalise(self, logits: np.ndarray) -> tuple[float, np.ndarray]:
        return float(np.logaddexp(0, logits).sum()), expit(logits)
