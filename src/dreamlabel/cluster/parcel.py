"""A function and the data that its tasks share, as a worker holds them.

All of it travels as plain bytes, so that Dask looks inside nothing and the scheduler needs no dreamlabel.
"""

from collections.abc import Callable
from functools import cached_property
from threading import Lock
from typing import Any
from weakref import WeakValueDictionary

import cloudpickle

from dreamlabel.core.build import build
from dreamlabel.core.errors import DreamlabelError

# Thread limits and tokenizers belong to the whole process, so tasks side by side would disturb each other.
_ONE_AT_A_TIME = Lock()
_here = WeakValueDictionary[str, "Parcel"]()


class Parcel:
    def __init__(self, name: str, sender: str, content: bytes) -> None:
        self._name, self._sender, self._content = name, sender, content

    def __call__(self, argument: bytes) -> bytes:
        with _ONE_AT_A_TIME:
            return pack(self._function(unpack(argument)))

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrived, (self._name, self._sender, self._content)

    def __sizeof__(self) -> int:
        """Dask weighs this before it moves a task to another worker."""
        return len(self._content)

    @cached_property
    def _function(self) -> Callable[[Any], Any]:
        # A worker that has only just joined may take over a task before the client has looked at it.
        if build() != self._sender:
            raise mismatch("a worker", build(), self._sender)
        return unpack(self._content)


def mismatch(worker: str, theirs: str, ours: str) -> DreamlabelError:
    return DreamlabelError(
        f"{worker} has {theirs}, but this is {ours}. Install the same on every worker, and restart them."
    )


def pack(value: Any) -> bytes:
    try:
        return cloudpickle.dumps(value)
    except Exception as error:  # a user's own function or classifier may hold anything
        raise DreamlabelError(f"the work cannot be sent to a cluster: {error}.") from error


def unpack(content: bytes) -> Any:
    try:
        return cloudpickle.loads(content)
    except (ImportError, AttributeError) as error:
        raise DreamlabelError(
            f"a worker lacks code that the work needs ({error}). Install it on every worker."
        ) from error


def _arrived(name: str, sender: str, content: bytes) -> Parcel:
    """A process opens a parcel once, however many copies reach it: opening may load a model."""
    return _here.setdefault(name, Parcel(name, sender, content))
