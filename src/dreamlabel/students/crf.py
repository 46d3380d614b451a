"""A linear-chain conditional random field over word vectors."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse import csr_array, issparse

from dreamlabel.chain.lattice import Lattice
from dreamlabel.core.ragged import Ragged
from dreamlabel.numerics.chosen_rows import ChosenRows
from dreamlabel.numerics.optimise import Easing, Objective, descend
from dreamlabel.students.base import Syllabus
from dreamlabel.students.beliefs import ChainBeliefs
from dreamlabel.students.curvature import inverse_curvature

PENALTY = 0.1
DOUBT = 0.03  # about p (1 - p) for one word and state, once a CRF is fitted
TEACHER_TRUST, TEACHER_SPREAD = 0.5, 0.15  # before any answer, for each state


@dataclass(frozen=True, eq=False)
class CRF:
    """`weights` has a column a state. Its rows: the features, the bias, the start, the state before."""

    weights: np.ndarray  # (dimension + 2 + states, states)
    may_start: np.ndarray  # (states,) bool
    may_follow: np.ndarray  # (states, states) bool
    prior: np.ndarray | float = 0.0  # the weights' mean before any answer
    teachers: np.ndarray | None = (
        None  # (states, rows of the weights, teachers). A share of each joins the mean
    )
    penalty: ClassVar[float] = PENALTY
    reads_in_place: ClassVar[bool] = True

    @classmethod
    def untrained(cls, syllabus: Syllabus) -> Self:
        may_start, may_follow = syllabus.task.legal_steps(syllabus.labels)
        states = len(may_start)
        return cls(np.zeros((syllabus.dimension + 2 + states, states)), may_start, may_follow)

    def believe(self, vectors: Ragged) -> ChainBeliefs:
        return ChainBeliefs(self._lattice(self.weights, vectors))

    def fit(self, vectors: Ragged, targets: Ragged, *, steps: int | None = None) -> Self:
        rows, states = vectors.values, len(self.may_start)
        ease = _ease(rows, len(vectors), states) if issparse(rows) else 1.0
        easing_at = None
        if isinstance(rows, ChosenRows) and 4 * self.weights.size <= rows.shape[0]:  # else it is too large
            easing_at = partial(self._easing, vectors)
        objective = self.objective(vectors, targets)
        found = descend(objective, self.weights.ravel(), steps, ease, rows.size, easing_at)
        return replace(self, weights=found.reshape(self.weights.shape))

    def objective(self, vectors: Ragged, targets: Ragged) -> Objective:
        """sum(log Z - log Z_allowed) + PENALTY / 2 * |weights - prior|^2. Unknown words allow any state."""
        allowed, firsts, dimension = targets.values, vectors.offsets[:-1], vectors.values.shape[1]
        known, summed, ones = _only_path(targets), _summing(vectors.values), np.ones(len(allowed))
        has_prior = np.any(self.prior)

        def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            weights = parameters.reshape(self.weights.shape)
            lattice = self._lattice(weights, vectors)
            log_z, error, pairs = lattice.expectations()
            if known is None:
                clamped = lattice.constrain(allowed).expectations()
                score, marginals, counts = clamped.log_z.sum(), clamped.marginals, clamped.transitions
            else:
                marginals, steps = known
                score = np.vdot(lattice.emissions, marginals) + np.vdot(weights[dimension + 1 :], steps)
                counts = steps[1:]
            error -= marginals
            moved = weights - self.prior if has_prior else weights
            moved, doubt = (moved, 0.0) if self.teachers is None else _beyond(self.teachers, moved)
            gradient = PENALTY * moved
            gradient[:dimension] += summed(error)
            gradient[dimension] += ones @ error
            gradient[dimension + 1] += error[firsts].sum(axis=0)
            gradient[dimension + 2 :] += pairs - counts
            return float(log_z.sum() - score + doubt + PENALTY / 2 * np.vdot(moved, moved)), gradient.ravel()

        return loss_and_gradient

    def errors(self, vectors: Ragged, targets: Ragged) -> np.ndarray:
        """The loss's gradient at each word's scores."""
        lattice = self._lattice(self.weights, vectors)
        return np.asarray(lattice.marginals()[1] - lattice.constrain(targets.values).marginals()[1])

    def as_prior(self) -> Self:
        return replace(self, prior=self.weights)

    def taught_by(self, teachers: Sequence[Self], heard: object) -> Self:
        """A passage is asked for a few of its words, so the guesses hardly bias its lesson."""
        if not teachers:
            return self
        each = np.stack([teacher.weights.T / len(teachers) for teacher in teachers], axis=2)
        mean = self.prior + TEACHER_TRUST * each.sum(axis=2).T
        return replace(self, weights=mean, prior=mean, teachers=each)

    def tensors(self) -> dict[str, np.ndarray]:
        return {"weights": self.weights}

    def with_tensors(self, tensors: Mapping[str, np.ndarray]) -> Self:
        return replace(self, weights=tensors["weights"])

    def _easing(self, vectors: Any, parameters: np.ndarray) -> Easing:
        marginals = self._lattice(parameters.reshape(self.weights.shape), vectors).marginals()[1]
        return inverse_curvature(vectors.values, vectors.offsets[:-1], marginals, PENALTY)

    def _lattice(self, weights: np.ndarray, vectors: Ragged) -> Lattice:
        dimension = vectors.values.shape[1]
        products = vectors.values @ weights[:dimension].astype(vectors.values.dtype, copy=False)
        emissions = products.astype(float, copy=False)
        emissions += weights[dimension]
        start = np.where(self.may_start, weights[dimension + 1], -np.inf)
        transitions = np.where(self.may_follow, weights[dimension + 2 :], -np.inf)
        return Lattice(emissions, vectors.offsets, start, transitions)


def _beyond(teachers: np.ndarray, moved: np.ndarray) -> tuple[np.ndarray, float]:
    """What is left of a move after the best change of trust in each teacher, and that change's cost."""
    across, stiffness = teachers.transpose(0, 2, 1), np.eye(teachers.shape[2]) / (PENALTY * TEACHER_SPREAD**2)
    changes = np.linalg.solve(across @ teachers + stiffness, across @ moved.T[..., None])
    return moved - (teachers @ changes)[..., 0].T, float(np.vdot(changes, changes) / TEACHER_SPREAD**2 / 2)


def _ease(rows: csr_array, items: int, states: int) -> np.ndarray:
    """Sparse features differ vastly in how often they occur, and the rare ones need the longer steps.

    This is the root of one over each weight's curvature. Without the root it is worse, as features overlap.
    """
    words, dimension = rows.shape
    uses = np.bincount(rows.indices, rows.data**2, dimension)
    uses = np.concatenate([uses, [words, items], np.full(states, words / states)])
    return np.repeat((DOUBT * uses + PENALTY) ** -0.5, states)


def _summing(rows: Any) -> Callable[[np.ndarray], np.ndarray]:
    """`rows.T @ error`. BLAS is quicker with the narrow matrix on the left, and in the vectors' own type."""
    if isinstance(rows, ChosenRows):
        return rows.summed
    return rows.T.dot if issparse(rows) else lambda error: (error.T.astype(rows.dtype) @ rows).T


def _only_path(targets: Ragged) -> tuple[np.ndarray, np.ndarray] | None:
    """When every word is known, which spares half the lattice work: its marginals, and counts of its steps.

    The first row of counts is for the start, and the others for the state before.
    """
    states = targets.values.shape[1]
    marginals = targets.values.astype(float)
    if (marginals @ np.ones(states) != 1).any():
        return None
    path = marginals.argmax(axis=1)
    before = np.roll(path, 1) + 1
    before[targets.offsets[:-1]] = 0
    counts = np.bincount(before * states + path, minlength=(1 + states) * states)
    return marginals, counts.reshape(-1, states).astype(float)
