"""How numba kernels are compiled. NUMBA_CACHE_DIR names another folder for the compiled code."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numba import njit

Batch = tuple[np.ndarray, ...]  # the five arrays of a `Lattice`, with transitions (G, M, M) and steps

# Fused multiply-add only: the other fast-math flags assume that no score is infinite.
_compiled = partial(njit, nogil=True, error_model="numpy", fastmath={"contract"})


def kernel(function: Callable[..., Any]) -> Any:
    """Numba's cache notices changes to one file at a time, so a kernel calls only kernels of its own file."""
    try:
        return _compiled(function, cache=True)
    except RuntimeError:  # no folder can be written, as in a read-only container
        return _compiled(function)
