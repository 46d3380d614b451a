"""How numba kernels are compiled."""

from collections.abc import Callable
from typing import Any

from numba import njit

# Fused multiply-add only: the other fast-math flags assume that no score is infinite.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"contract"}}


def kernel(function: Callable[..., Any]) -> Any:
    """Numba's cache notices changes to one file at a time, so a kernel calls only kernels of its own file."""
    try:
        return njit(function, cache=True, **_OPTIONS)
    except RuntimeError:  # it can write no cache, as in a read-only container
        return njit(function, **_OPTIONS)
