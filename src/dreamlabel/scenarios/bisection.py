"""Membership query synthesis for vectors: halve the way between two items with different labels."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.scenarios.checks import class_answers, matrix, number, one_each


class Bisection:
    """`ask` makes up a vector near the border between two labels; `tell` its label, or `skip` it.

    It halves the closest pair of the given vectors whose labels differ. Once that bracket is no wider than
    `tolerance`, or its midpoint is skipped, it goes on to the next closest pair.
    """

    def __init__(self, vectors: Any, answers: Iterable[Any], *, tolerance: float = 0.0) -> None:
        given = matrix("the vectors", vectors)
        self._vectors = list(given)
        self._labels, self._answers = class_answers(one_each(answers, len(given)))
        self._tolerance = number("tolerance", tolerance, least=0)
        names = np.array(self._answers)
        firsts, seconds = np.nonzero(np.triu(names[:, None] != names))
        order = np.argsort(cdist(given, given)[firsts, seconds], kind="stable")
        self._pairs = zip(firsts[order], seconds[order], strict=True)
        self._ends: tuple[int, int] | None = next(self._pairs)
        self._meaningless: set[bytes] = set()
        self._known = {vector.tobytes(): index for index, vector in enumerate(given)}
        self._advance()

    @property
    def vectors(self) -> np.ndarray:
        """The given vectors, then the answered ones. With `answers`, a training set."""
        return np.array(self._vectors)

    @property
    def answers(self) -> list[str]:
        return list(self._answers)

    @property
    def bracket(self) -> np.ndarray | None:
        """(2, columns): the ends between which a border is being sought."""
        return None if self._ends is None else np.array([self._vectors[end] for end in self._ends])

    def ask(self) -> np.ndarray | None:
        """The bracket's midpoint, which stays open until told; None when no pair is left."""
        bracket = self.bracket
        return None if bracket is None else bracket.mean(axis=0)

    def tell(self, vector: Any, label: Any) -> None:
        """Answer the open question. The label may be a new one."""
        midpoint = self._open(vector)
        self._answers.append(self._labels.resolve(label))
        self._known[midpoint.tobytes()] = len(self._vectors)
        self._vectors.append(midpoint)
        self._advance()

    def skip(self, vector: Any) -> None:
        """The open question is meaningless."""
        self._meaningless.add(self._open(vector).tobytes())
        self._advance()

    def _open(self, vector: Any) -> np.ndarray:
        if (midpoint := self.ask()) is None or not np.array_equal(vector, midpoint):
            raise DreamlabelError("this vector is not the open question. Answer the one that `ask` gives.")
        return midpoint

    def _advance(self) -> None:
        """Move on until the midpoint is new, using the answers that there are."""
        while self._ends is not None:
            first, second = self._ends
            ends = np.array([self._vectors[first], self._vectors[second]])
            key = ends.mean(axis=0).tobytes()
            is_narrow = np.linalg.norm(ends[0] - ends[1]) <= self._tolerance
            # Floats run out too: then the midpoint is one of the ends.
            if is_narrow or key in self._meaningless or key in (ends[0].tobytes(), ends[1].tobytes()):
                self._ends = next(self._pairs, None)
            elif (middle := self._known.get(key)) is None:
                return
            elif self._answers[middle] == self._answers[first]:
                self._ends = middle, second
            else:
                self._ends = first, middle
