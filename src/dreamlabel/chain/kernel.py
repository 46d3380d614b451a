"""How numba kernels are compiled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache


def kernel(function: Callable[..., Any]) -> Any:
    """Numba's cache notices changes to one file at a time, so a kernel calls only kernels of its own file."""
    # Fused multiply-add only: the other fast-math flags assume that no score is infinite.
    compiled = njit(function, nogil=True, error_model="numpy", fastmath={"contract"})
    with suppress(RuntimeError):  # no folder can be written, as in a read-only container
        compiled._cache = _OptionalCache(function)
    return compiled


class _OptionalCache(FunctionCache):
    """What `cache=True` gives, except that a damaged file or a full disk costs only a compilation."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        with self._emptied_on_failure():
            return super().load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with self._emptied_on_failure():
            super().save_overload(signature, compiled)

    @contextmanager
    def _emptied_on_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception:  # damage can raise anything
            with suppress(OSError):
                self.flush()
