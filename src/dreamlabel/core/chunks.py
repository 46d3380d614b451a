"""Streams in pieces of bounded size."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Thing = TypeVar("Thing")


def chunks(things: Iterable[Thing], limit: int, size: Callable[[Thing], int]) -> Iterator[list[Thing]]:
    """Lists that each end with the thing that brings their total size to `limit`."""
    chunk, filled = [], 0
    for thing in things:
        chunk.append(thing)
        filled += size(thing)
        if filled >= limit:
            yield chunk
            chunk, filled = [], 0
    if chunk:
        yield chunk
