"""A user's own numbers, checked: vectors, sparse features, symbols and times."""

from collections.abc import Iterator, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse, vstack

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.ragged import Ragged
from dreamlabel.numerics.sparse import AXES, sketch
from dreamlabel.numerics.symbols import NAME_SPACE, name_hash
from dreamlabel.students.base import FEATURES, SYMBOLS, TIMES
from dreamlabel.students.catalogue import Form


def read_documents(data: Any, form: Form) -> Ragged:
    """Wide sparse rows get no values here: the pool finds their main axes."""
    if form is not Form.SPARSE:
        return Ragged.from_rows(_matrix(data, "the vectors"))
    if not issparse(data):
        rows = [_sparse(row, f"the item at index {index}") for index, row in enumerate(data)]
        if any(row.shape[0] != 1 for row in rows):
            raise DreamlabelError("each item must be one sparse row. Give one matrix, with a row an item.")
        data = _stack(rows)
    matrix = _sparse(data, "the sparse matrix")
    count, width = matrix.shape
    values = matrix.toarray() if width <= AXES else np.empty((count, 0))
    return Ragged.from_rows(values.astype(np.float32)).carrying({FEATURES: matrix})


def read_sequences(data: Sequence[Any], form: Form) -> Ragged:
    read = {Form.VECTORS: _matrix, Form.TIMED: _timed, Form.SYMBOLS: _symbols, Form.SPARSE: _features}[form]
    parts: list[Any] = [read(part, f"the sequence at index {index}") for index, part in enumerate(data)]
    if form is Form.VECTORS:
        return _stack_dense(parts)
    if form is Form.TIMED:
        matrices, times = zip(*parts, strict=True)
        return _stack_dense(matrices).carrying({TIMES: np.concatenate(times)})
    if form is Form.SPARSE:
        extras = {FEATURES: _stack(parts)}
    else:
        symbols = np.concatenate(parts)
        one_hot = (np.ones(len(symbols)), symbols % NAME_SPACE, np.arange(len(symbols) + 1))
        extras = {SYMBOLS: symbols[:, None], FEATURES: csr_array(one_hot, (len(symbols), NAME_SPACE))}
    return Ragged.from_lengths(sketch(extras[FEATURES]), [part.shape[0] for part in parts]).carrying(extras)


def _matrix(rows: Any, what: str) -> np.ndarray:
    try:
        with np.errstate(over="ignore"):
            matrix = np.array(rows, np.float32)
    except (TypeError, ValueError):
        raise DreamlabelError(f"{what} must be rows of numbers, all of one length.") from None
    if matrix.ndim != 2 or not matrix.size:
        raise DreamlabelError(f"{what} must have rows and columns, but the shape is {matrix.shape}.")
    if not (finite := np.isfinite(matrix).all(axis=1)).all():
        raise DreamlabelError(f"row {finite.argmin()} of {what} holds NaN or infinity.")
    return matrix


def _timed(pair: Any, what: str) -> tuple[np.ndarray, np.ndarray]:
    if not isinstance(pair, list | tuple) or len(pair) != 2:
        raise DreamlabelError(f"{what} must be a (vectors, times) pair, as the first one is.")
    matrix = _matrix(pair[0], f"the vectors of {what}")
    times = _row(pair[1], "iuf", f"the times of {what} must be a list of numbers").astype(float)
    if len(times) != len(matrix):
        raise DreamlabelError(f"{what} has {len(matrix)} vectors but {len(times)} times.")
    if not np.isfinite(times).all():
        raise DreamlabelError(f"the times of {what} hold NaN or infinity.")
    if len(falls := np.flatnonzero(np.diff(times) < 0)):
        raise DreamlabelError(f"the time of {what} falls at row {falls[0] + 1}. Sort the rows by time.")
    return matrix, times


def _symbols(sequence: Any, what: str) -> np.ndarray:
    return _row(sequence, "iu", f"{what} must be a list of integer symbols").astype(np.int64)


def _row(values: Any, kinds: str, rule: str) -> np.ndarray:
    try:
        row = np.asarray(values)
    except ValueError:
        row = np.empty(0)
    if row.ndim != 1 or not row.size or row.dtype.kind not in kinds:
        raise DreamlabelError(f"{rule}, not {shorten(values)}.")
    return row


def _features(sequence: Any, what: str) -> csr_array:
    """A sparse matrix, or for each position its features as python-crfsuite takes them."""
    if not isinstance(sequence, list | tuple):
        return _sparse(sequence, what)
    columns, weights, starts = [], [], [0]
    for position, features in enumerate(sequence):
        for name, weight in _flatten(features, "", f"position {position} of {what}"):
            columns.append(name_hash(name))
            weights.append(weight)
        starts.append(len(columns))
    parts = (np.array(weights, float), np.array(columns, np.int64), starts)
    return _sparse(csr_array(parts, (len(sequence), NAME_SPACE)), what)


def _flatten(features: Any, prefix: str, what: str) -> Iterator[tuple[str, float]]:
    if isinstance(features, list | tuple | set) and all(isinstance(name, str) for name in features):
        yield from ((prefix + name, 1.0) for name in features)
        return
    if not isinstance(features, Mapping):
        raise DreamlabelError(
            f"{what} holds {shorten(features)}, where features must be a dict or a list of names, "
            "and their values numbers or strings."
        )
    for key, value in features.items():
        if isinstance(value, str):
            yield f"{prefix}{key}:{value}", 1.0
        elif isinstance(value, Real | np.bool_):
            yield f"{prefix}{key}", float(value)
        else:
            yield from _flatten(value, f"{prefix}{key}:", what)


def _sparse(given: Any, what: str) -> csr_array:
    if not issparse(given):
        raise DreamlabelError(f"{what} must be sparse, as the first one is, not {shorten(given)}.")
    if given.ndim != 2 or not all(given.shape):
        raise DreamlabelError(f"{what} must have rows and columns, but the shape is {given.shape}.")
    matrix = csr_array(given, dtype=np.float64, copy=True)
    if len(bad := np.flatnonzero(~np.isfinite(matrix.data))):
        row = np.searchsorted(matrix.indptr, bad[0], side="right") - 1
        raise DreamlabelError(f"row {row} of {what} holds NaN or infinity.")
    matrix.sum_duplicates()
    return matrix


def _stack(matrices: Sequence[csr_array]) -> csr_array:
    _check_widths(matrices)
    return vstack(matrices, format="csr")


def _stack_dense(matrices: Sequence[np.ndarray]) -> Ragged:
    _check_widths(matrices)
    return Ragged.stack(matrices)


def _check_widths(matrices: Sequence[Any]) -> None:
    for index, matrix in enumerate(matrices):
        if matrix.shape[1] != matrices[0].shape[1]:
            raise DreamlabelError(
                f"the item at index {index} has {describe_width(matrix.shape[1])}, "
                f"but the first has {describe_width(matrices[0].shape[1])}."
            )


def describe_width(width: int) -> str:
    return "named features" if width == NAME_SPACE else f"{width} columns"
