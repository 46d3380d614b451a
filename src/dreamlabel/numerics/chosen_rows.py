"""Some rows of a large matrix, multiplied where they lie."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

BLOCK_CELLS = 100_000  # a block stays in the core's cache, so gathering it costs no more than reading it


@dataclass(frozen=True, eq=False)
class ChosenRows:
    """Stands for `matrix[rows]` in products, without the memory of a copy."""

    matrix: np.ndarray
    rows: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), self.matrix.shape[1]

    @property
    def size(self) -> int:
        return len(self.rows) * self.matrix.shape[1]

    @property
    def dtype(self) -> np.dtype:
        return self.matrix.dtype

    def __matmul__(self, right: np.ndarray) -> np.ndarray:
        result = np.empty((len(self.rows), right.shape[1]), self.dtype)
        for part, block in self._blocks():
            np.matmul(block, right, out=result[part])
        return result

    def summed(self, weights: np.ndarray) -> np.ndarray:
        """`matrix[rows].T @ weights`."""
        weights, total = weights.astype(self.dtype), np.zeros((weights.shape[1], self.shape[1]))
        for part, block in self._blocks():
            total += weights[part].T @ block
        return total.T

    def _blocks(self) -> Iterator[tuple[slice, np.ndarray]]:
        size = max(1, BLOCK_CELLS // self.shape[1])
        for start in range(0, len(self.rows), size):
            part = slice(start, start + size)
            yield part, self.matrix[self.rows[part]]
