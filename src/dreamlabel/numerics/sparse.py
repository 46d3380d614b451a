"""Sparse features, worked on only in the columns that are in use."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from dreamlabel.numerics.symbols import places_in

SKETCH_WIDTH, AXES = 128, 256
_SKETCH_COPIES = 4  # with one, two features that met would be the same feature


def only_columns(matrix: csr_array, columns: np.ndarray) -> csr_array:
    """`matrix[:, columns]` for sorted columns, with no work or memory for the width of the matrix."""
    places = places_in(columns, matrix.indices)
    kept = places < len(columns)
    starts = np.concatenate([[0], np.cumsum(kept)])[matrix.indptr]
    return csr_array((matrix.data[kept], places[kept], starts), shape=(matrix.shape[0], len(columns)))


def sketch(matrix: csr_array) -> np.ndarray:
    """A random projection, (rows, SKETCH_WIDTH). A column's direction follows from its number alone."""
    rows = np.zeros((matrix.shape[0], SKETCH_WIDTH), np.float32)
    mixed = matrix.indices.astype(np.uint64) + np.uint64(1)
    for _ in range(_SKETCH_COPIES):
        for factor in 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9:
            mixed *= np.uint64(factor)
            mixed ^= mixed >> np.uint64(31)
        signed = np.where(mixed >> np.uint64(63), -matrix.data, matrix.data).astype(np.float32)
        places = (mixed % np.uint64(SKETCH_WIDTH)).astype(np.int64)
        rows += csr_array((signed, places, matrix.indptr), shape=rows.shape).toarray()
    return rows


@dataclass(frozen=True, eq=False)
class MainAxes:
    """Latent semantic analysis, which keeps more for a classifier than a random projection does."""

    columns: np.ndarray
    axes: np.ndarray  # (columns, AXES)

    @classmethod
    def fit(cls, sample: csr_array, seed: int) -> Self:
        from sklearn.utils.extmath import randomized_svd  # slow to import, and seldom needed

        columns = np.unique(sample.indices)
        axes = np.zeros((len(columns), AXES), np.float32)
        if count := min(AXES, len(columns), sample.shape[0]):
            state = np.random.RandomState(np.random.MT19937(seed))
            found = randomized_svd(only_columns(sample, columns), count, n_iter=2, random_state=state)
            axes[:, :count] = found[2].T
        return cls(columns, axes)

    def __call__(self, matrix: csr_array) -> np.ndarray:
        return only_columns(matrix, self.columns).astype(np.float32) @ self.axes
