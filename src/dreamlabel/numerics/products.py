"""Quick linear algebra for a linear student: scoring a large pool, and fitting to few answers."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
from scipy.linalg.blas import dtrsm

from dreamlabel.numerics.optimise import allowed_threads

# BLAS copies the operands of a product of more multiplications, which for few columns is most of the work.
SMALL_PRODUCT, FEW_COLUMNS = 900_000, 8
THREAD_BLOCKS = 20  # fewer are not worth starting a thread for


def affine(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """[rows, 1] @ weights, stored column by column, since numpy is slow to reduce along short rows."""
    slopes, result = weights[:-1].astype(rows.dtype), np.empty((len(rows), weights.shape[1]), order="F")
    size = max(1, SMALL_PRODUCT // max(1, slopes.size) if weights.shape[1] <= FEW_COLUMNS else len(rows))
    if (blocks := len(rows) // size) < 2:
        return np.add(rows @ slopes, weights[-1], out=result)

    def fill(first: int, stop: int) -> None:
        """numpy loops over the blocks itself, so that threads do not queue for the interpreter."""
        own = slice(first * size, stop * size)
        products = rows[own].reshape(stop - first, size, rows.shape[1]) @ slopes
        np.add(products.reshape(len(result[own]), -1).T, weights[-1, :, None], out=result[own].T)

    # BLAS gives a small product one thread, and one core cannot read memory at its full speed.
    threads = max(1, min(blocks // THREAD_BLOCKS, allowed_threads()))
    *others, last = pairwise(blocks * share // threads for share in range(threads + 1))
    with ThreadPoolExecutor(threads) as pool:
        begun = [pool.submit(fill, *part) for part in others]
        fill(*last)
        np.add(rows[blocks * size :] @ slopes, weights[-1], out=result[blocks * size :])
        for part in begun:
            part.result()
    return result


class RowSpace:
    """Coordinates along orthonormal axes that span the rows of `inputs`."""

    def __init__(self, inputs: np.ndarray) -> None:
        products = inputs @ inputs.T
        products.flat[:: len(inputs) + 1] *= 1 + 1e-10  # rows may repeat
        self._inputs, self.rows = inputs, np.linalg.cholesky(products)

    def narrow(self, weights: np.ndarray) -> np.ndarray:
        return dtrsm(1, self.rows.T, self._inputs @ weights, trans_a=True)

    def widen(self, weights: np.ndarray) -> np.ndarray:
        return self._inputs.T @ dtrsm(1, self.rows.T, weights)
