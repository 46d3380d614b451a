"""Many sequences of rows in one array."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np


@dataclass(frozen=True, eq=False)
class Ragged:
    """Item i owns `values[offsets[i]:offsets[i + 1]]`: a row a word, or one row for a whole document."""

    values: np.ndarray
    offsets: np.ndarray
    # Arrays or sparse matrices with the same rows, for students that read other things than vectors.
    extras: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def from_lengths(cls, values: np.ndarray, lengths: Sequence[int] | np.ndarray) -> Self:
        return cls(values, np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64))

    @classmethod
    def from_rows(cls, values: np.ndarray) -> Self:
        """One item for each row."""
        return cls(values, np.arange(len(values) + 1))

    @classmethod
    def stack(cls, parts: Sequence[np.ndarray]) -> Self:
        """One item for each array; there must be at least one."""
        return cls.from_lengths(np.concatenate(parts), [len(part) for part in parts])

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> np.ndarray:
        return self.values[self.offsets[index] : self.offsets[index + 1]]

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    @cached_property
    def owners(self) -> np.ndarray:
        """The item of each row."""
        return np.repeat(np.arange(len(self)), self.lengths)

    def rows(self, items: np.ndarray) -> np.ndarray:
        """Indices of the rows that these items own, in the items' order."""
        starts = self.offsets[items]
        if self.offsets[-1] == len(self):
            return starts
        lengths = self.offsets[items + 1] - starts
        return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())

    def take(self, items: np.ndarray) -> Self:
        rows, lengths = self.rows(items), self.offsets[items + 1] - self.offsets[items]
        taken = self.from_lengths(self.values[rows], lengths)
        return taken.carrying({name: extra[rows] for name, extra in self.extras.items()})

    def carrying(self, extras: Mapping[str, Any]) -> Self:
        """The same values with these extras."""
        return type(self)(self.values, self.offsets, extras)

    def like(self, values: np.ndarray) -> Self:
        """Other values in the same layout, without the extras."""
        return type(self)(values, self.offsets)

    def sum(self) -> np.ndarray:
        """Each item's rows, added up. No item is empty, which `reduceat` relies on."""
        if self.offsets[-1] == len(self):
            return self.values
        return np.add.reduceat(self.values, self.offsets[:-1], axis=0)

    def max(self) -> np.ndarray:
        if self.offsets[-1] == len(self):
            return self.values
        return np.maximum.reduceat(self.values, self.offsets[:-1], axis=0)

    def mean(self) -> np.ndarray:
        if self.offsets[-1] == len(self):
            return self.values
        return (self.sum().T / self.lengths.astype(self.values.dtype)).T
