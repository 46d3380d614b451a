"""`sparse.only_columns`, compiled. It is apart so that a classifier never loads the compiler."""

import numpy as np
from scipy.sparse import csr_array

from dreamlabel.chain.kernel import kernel

_SPREAD = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio
_EMPTY = -1


def narrowed(matrix: csr_array, columns: np.ndarray) -> csr_array:
    """`matrix[:, columns]` for distinct columns, with no work or memory for the width of the matrix."""
    # Copied only where needed, so that numba compiles for one type of each.
    parts = (
        (matrix.data, np.float64),
        (matrix.indices, np.int64),
        (matrix.indptr, np.int64),
        (columns, np.int64),
    )
    kept = _narrow(*(np.require(part, dtype, ["C_CONTIGUOUS", "WRITEABLE"]) for part, dtype in parts))
    return csr_array(kept, shape=(matrix.shape[0], len(columns)))


@kernel
def _narrow(
    values: np.ndarray, ids: np.ndarray, starts: np.ndarray, columns: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Through a hash table of the columns' places, at most a quarter full, with linear probing."""
    bits = 2
    while 1 << bits < 4 * len(columns):
        bits += 1
    table, one = np.full(1 << bits, _EMPTY, np.int32), np.uint64(1)
    shift, last = np.uint64(64 - bits), np.uint64(len(table) - 1)
    for place in range(len(columns)):
        slot = np.uint64(columns[place]) * _SPREAD >> shift
        while table[slot] != _EMPTY:
            slot = (slot + one) & last
        table[slot] = place

    kept, places, ends = np.empty(len(ids)), np.empty(len(ids), np.int64), np.zeros(len(starts), np.int64)
    count = np.uint64(0)
    for row in range(len(starts) - 1):
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            slot = np.uint64(ids[at]) * _SPREAD >> shift
            while table[slot] != _EMPTY and columns[np.uint64(table[slot])] != ids[at]:
                slot = (slot + one) & last
            kept[count], places[count] = values[at], table[slot]
            count += np.uint64(table[slot] != _EMPTY)
        ends[row + 1] = count
    return kept[:count], places[:count], ends
