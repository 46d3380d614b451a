"""The CRF over sparse features."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from dreamlabel.core.ragged import Ragged
from dreamlabel.numerics.narrowing import narrowed
from dreamlabel.numerics.symbols import places_in
from dreamlabel.students.base import FEATURES, Syllabus
from dreamlabel.students.beliefs import ChainBeliefs
from dreamlabel.students.crf import CRF


@dataclass(frozen=True, eq=False)
class SparseCRF:
    """A CRF over the columns that the answers use. The best weight of any other column is its prior's."""

    columns: np.ndarray
    crf: CRF
    prior: "SparseCRF | None" = None  # without one, zero
    reads_in_place: ClassVar[bool] = True

    @classmethod
    def untrained(cls, syllabus: Syllabus) -> Self:
        return cls(np.empty(0, np.int64), CRF.untrained(replace(syllabus, dimension=0)))

    def believe(self, vectors: Ragged) -> ChainBeliefs:
        return self.crf.believe(_narrowed(vectors, self.columns))

    def fit(self, vectors: Ragged, targets: Ragged, *, steps: int | None = None) -> Self:
        ids = np.sort(vectors.extras[FEATURES].indices)
        used = ids[np.diff(ids, prepend=-1) > 0]  # several times quicker than np.unique
        prior = 0.0 if self.prior is None else self.prior._weights_over(used)
        start = replace(self.crf, weights=self._weights_over(used), prior=prior)
        fitted = start.fit(_narrowed(vectors, used), targets, steps=steps)
        if self.prior is None:
            return type(self)(used, fitted)
        columns = np.union1d(self.prior.columns, used)
        weights = self.prior._weights_over(columns)
        weights[places_in(columns, used)], weights[len(columns) :] = np.split(fitted.weights, [len(used)])
        return replace(self, columns=columns, crf=replace(self.crf, weights=weights))

    def as_prior(self) -> Self:
        return replace(self, prior=self)

    def tensors(self) -> dict[str, np.ndarray]:
        return self.crf.tensors() | {"columns": self.columns}

    def with_tensors(self, tensors: Mapping[str, np.ndarray]) -> Self:
        return replace(self, columns=tensors["columns"], crf=self.crf.with_tensors(tensors))

    def _weights_over(self, columns: np.ndarray) -> np.ndarray:
        own, places = len(self.columns), places_in(self.columns, columns)
        weights = self.crf.weights.take(np.append(places, np.arange(own, len(self.crf.weights))), axis=0)
        weights[np.flatnonzero(places == own)] = 0
        return weights


def _narrowed(vectors: Ragged, columns: np.ndarray) -> Ragged:
    return vectors.like(narrowed(vectors.extras[FEATURES], columns))
