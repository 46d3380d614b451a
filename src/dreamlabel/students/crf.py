"""A linear-chain conditional random field over word vectors."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from dreamlabel.chain.lattice import Lattice
from dreamlabel.core.ragged import Ragged
from dreamlabel.students.base import Syllabus
from dreamlabel.students.beliefs import ChainBeliefs
from dreamlabel.students.optimise import Objective, descend

PENALTY = 0.1


@dataclass(frozen=True, eq=False)
class CRF:
    """`weights` has a column a state. Its rows: the features, the bias, the start, the state before."""

    weights: np.ndarray  # (dimension + 2 + states, states)
    may_start: np.ndarray  # (states,) bool
    may_follow: np.ndarray  # (states, states) bool
    prior: np.ndarray | float = 0.0  # the weights' mean before any answer
    penalty: ClassVar[float] = PENALTY

    @classmethod
    def untrained(cls, syllabus: Syllabus) -> Self:
        may_start, may_follow = syllabus.task.legal_steps(syllabus.labels)
        states = len(may_start)
        return cls(np.zeros((syllabus.dimension + 2 + states, states)), may_start, may_follow)

    def believe(self, vectors: Ragged) -> ChainBeliefs:
        return ChainBeliefs(self._lattice(self.weights, vectors))

    def fit(self, vectors: Ragged, targets: Ragged, *, steps: int | None = None) -> Self:
        found = descend(self.objective(vectors, targets), self.weights.ravel(), steps)
        return replace(self, weights=found.reshape(self.weights.shape))

    def objective(self, vectors: Ragged, targets: Ragged) -> Objective:
        """sum(log Z - log Z_allowed) + PENALTY / 2 * |weights - prior|^2. Unknown words allow any state."""
        allowed, firsts = targets.values, vectors.offsets[:-1]
        known_path = _only_path(targets)

        def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            weights = parameters.reshape(self.weights.shape)
            lattice = self._lattice(weights, vectors)
            free = lattice.expectations()
            if known_path is None:
                clamped = lattice.constrain(allowed).expectations()
                score, marginals, pairs = clamped.log_z.sum(), clamped.marginals, clamped.transitions
            else:
                path, pairs = known_path
                score, marginals = lattice.path_scores(path[None]).sum(), allowed
            error = free.marginals - marginals
            gradient = np.vstack(
                [
                    (error.T.astype(vectors.values.dtype) @ vectors.values).T,
                    error.sum(axis=0),
                    error[firsts].sum(axis=0),
                    free.transitions - pairs,
                ]
            )
            moved = (weights - self.prior).ravel()
            loss = free.log_z.sum() - score + PENALTY / 2 * moved @ moved
            return float(loss), gradient.ravel() + PENALTY * moved

        return loss_and_gradient

    def as_prior(self) -> Self:
        return replace(self, prior=self.weights)

    def tensors(self) -> dict[str, np.ndarray]:
        return {"weights": self.weights}

    def with_tensors(self, tensors: Mapping[str, np.ndarray]) -> Self:
        return replace(self, weights=tensors["weights"])

    def _lattice(self, weights: np.ndarray, vectors: Ragged) -> Lattice:
        dimension = vectors.values.shape[1]
        emissions = vectors.values @ weights[:dimension].astype(vectors.values.dtype) + weights[dimension]
        start = np.where(self.may_start, weights[dimension + 1], -np.inf)
        transitions = np.where(self.may_follow, weights[dimension + 2 :], -np.inf)
        return Lattice(emissions, vectors.offsets, start, transitions)


def _only_path(targets: Ragged) -> tuple[np.ndarray, np.ndarray] | None:
    """When every word is known, its states and their pair counts, which spare half the lattice work."""
    if (targets.values.sum(axis=1) != 1).any():
        return None
    path = targets.values.argmax(axis=1)
    follows = np.flatnonzero(targets.owners[1:] == targets.owners[:-1])
    pairs = np.zeros((targets.values.shape[1],) * 2)
    np.add.at(pairs, (path[follows], path[follows + 1]), 1)
    return path, pairs
