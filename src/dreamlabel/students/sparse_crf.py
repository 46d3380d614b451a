"""The CRF over sparse features."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dreamlabel.core.ragged import Ragged
from dreamlabel.students.base import FEATURES, Syllabus
from dreamlabel.students.beliefs import ChainBeliefs
from dreamlabel.students.crf import CRF
from dreamlabel.students.sparse import only_columns
from dreamlabel.students.symbols import places_in


@dataclass(frozen=True, eq=False)
class SparseCRF:
    """A CRF over the columns that the answers use. The best weight of any other column is zero."""

    columns: np.ndarray
    crf: CRF

    @classmethod
    def untrained(cls, syllabus: Syllabus) -> Self:
        return cls(np.empty(0, np.int64), CRF.untrained(replace(syllabus, dimension=0)))

    def believe(self, vectors: Ragged) -> ChainBeliefs:
        return self.crf.believe(_narrowed(vectors, self.columns))

    def fit(self, vectors: Ragged, targets: Ragged, *, steps: int | None = None) -> Self:
        columns = np.unique(vectors.extras[FEATURES].indices)
        features, rest = np.split(self.crf.weights, [len(self.columns)])
        carried = np.pad(features, [(0, 1), (0, 0)])[places_in(self.columns, columns)]
        start = replace(self.crf, weights=np.vstack([carried, rest]))
        return type(self)(columns, start.fit(_narrowed(vectors, columns), targets, steps=steps))


def _narrowed(vectors: Ragged, columns: np.ndarray) -> Ragged:
    return vectors.like(only_columns(vectors.extras[FEATURES], columns))
