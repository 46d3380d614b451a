"""Checks on the arguments that several scenarios take."""

from collections.abc import Iterable, Mapping, Set
from numbers import Integral, Real
from typing import Any

import numpy as np

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.core.labels import LabelSet


def number(name: str, value: object, least: float = -np.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not np.isfinite(float(value)):
        raise DreamlabelError(f"{name} must be a finite number, not {shorten(value)}.")
    if float(value) < least:
        raise DreamlabelError(f"{name} must be at least {least:g}, not {shorten(value)}.")
    return float(value)


def matrix(name: str, rows: Any, *, has_gaps: bool = False) -> np.ndarray:
    """A float64 copy. With `has_gaps`, NaN stands for a missing value."""
    try:
        values = np.array(rows, np.float64)
    except (TypeError, ValueError):
        raise DreamlabelError(f"{name} must be rows of numbers, all of one length.") from None
    if values.ndim != 2 or not values.size:
        raise DreamlabelError(f"{name} must have rows and columns, but the shape is {values.shape}.")
    if (is_bad := (np.isinf(values) if has_gaps else ~np.isfinite(values)).any(axis=1)).any():
        raise DreamlabelError(
            f"row {is_bad.argmax()} of {name} holds {'' if has_gaps else 'NaN or '}infinity."
        )
    return values


def index_pair(name: str, pair: Any, sizes: tuple[int, ...]) -> tuple[int, int]:
    parts = list(pair) if isinstance(pair, list | tuple) or np.ndim(pair) == 1 else []
    if len(parts) != 2 or not all(
        isinstance(part, Integral) and 0 <= int(part) < size for part, size in zip(parts, sizes, strict=True)
    ):
        raise DreamlabelError(
            f"a {name} is two indices, from (0, 0) to ({sizes[0] - 1}, {sizes[1] - 1}), not {shorten(pair)}."
        )
    return int(parts[0]), int(parts[1])


def one_each(answers: Any, items: int | None = None) -> list[Any]:
    if isinstance(answers, str | Mapping | Set) or not isinstance(answers, Iterable):
        raise DreamlabelError(f"answers must be a list with one for each item, not {shorten(answers)}.")
    listed = list(answers)
    if items is not None and len(listed) != items:
        raise DreamlabelError(f"there are {len(listed)} answers for {items} items.")
    return listed


def class_answers(answers: Iterable[Any]) -> tuple[LabelSet, list[str]]:
    """The labels in order of first use, and each answer as one of them."""
    labels, names = LabelSet(is_open=True), []
    for index, answer in enumerate(answers):
        with located(f"the answer at index {index}"):
            names.append(labels.resolve(answer))
    if len(labels.names) < 2:
        raise DreamlabelError("the answers must hold examples of at least two labels.")
    return labels, names
