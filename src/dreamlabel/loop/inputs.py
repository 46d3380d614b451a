"""Whatever a user hands to a Learner, as passages with vectors."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Passage
from dreamlabel.core.progress import Progress, silent
from dreamlabel.core.ragged import Ragged
from dreamlabel.core.tasks import Task
from dreamlabel.core.words import words_of
from dreamlabel.encoders import Encoder, cached, check_encoder_name, default_encoder, load_encoder
from dreamlabel.students.model import as_items


@dataclass(frozen=True, eq=False)
class Encoded:
    """Passages and their vectors. Several learners may share one."""

    passages: list[Passage]
    vectors: Ragged
    encoder: Encoder | None  # None for the user's own vectors

    @classmethod
    def of(cls, passages: list[Passage], encoder: Encoder, progress: Progress = silent) -> Self:
        return cls(passages, cached(encoder).encode(passages, progress), encoder)

    def take(self, indices: np.ndarray) -> Self:
        return type(self)(
            [self.passages[index] for index in indices], self.vectors.take(indices), self.encoder
        )


def encode(data: Any, task: Task, encoder: Encoder | str | None, *, vectors_only: bool = False) -> Encoded:
    """Texts, lists of tokens, a matrix with a row for each item, or a matrix for each sequence."""
    if isinstance(data, Encoded):
        return data
    if hasattr(data, "toarray"):
        data = data.toarray()
    elif hasattr(data, "to_numpy"):
        data = data.to_numpy()
    if isinstance(data, str | dict) or not hasattr(data, "__iter__"):
        raise DreamlabelError(f"expected a list of texts or an array of vectors, not {shorten(data)}.")
    data = data if isinstance(data, np.ndarray) else list(data)
    if not len(data):
        raise DreamlabelError("there are no items.")
    first = data[0]
    if isinstance(first, str) or (isinstance(first, list | tuple) and first and isinstance(first[0], str)):
        if vectors_only:
            raise DreamlabelError("this learner was given vectors, so it cannot read texts.")
        return _encode_texts(data, task, encoder)
    if encoder is not None:
        raise DreamlabelError("with an encoder the items must be texts, not vectors.")
    return _wrap_sequences(data) if task.by_word else _wrap_rows(data)


def _encode_texts(texts: Any, task: Task, encoder: Encoder | str | None) -> Encoded:
    passages = [Passage(item.text, words_of(item) if task.by_word else ()) for item in as_items(texts)]
    for index, passage in enumerate(passages):
        if task.by_word and not passage.words:
            raise DreamlabelError(f"the text at index {index} has no words.")
    if encoder is None:
        encoder = default_encoder([passage.text for passage in passages], by_word=task.by_word)
    if isinstance(encoder, str):
        encoder = load_encoder(check_encoder_name(encoder), by_word=task.by_word)
    return Encoded.of(passages, encoder)


def _wrap_rows(rows: Any) -> Encoded:
    matrix = _matrix(rows, "the vectors")
    return Encoded([Passage("")] * len(matrix), Ragged.from_rows(matrix), None)


def _wrap_sequences(sequences: Any) -> Encoded:
    matrices = [_matrix(rows, f"the sequence at index {index}") for index, rows in enumerate(sequences)]
    if len({matrix.shape[1] for matrix in matrices}) > 1:
        raise DreamlabelError("the sequences' vectors differ in their number of columns.")
    # One stand-in character for each vector, so that spans and ranges count positions.
    passages = [
        Passage("•" * len(matrix), tuple((at, at + 1) for at in range(len(matrix)))) for matrix in matrices
    ]
    return Encoded(passages, Ragged.stack(matrices), None)


def _matrix(rows: Any, what: str) -> np.ndarray:
    try:
        matrix = np.asarray(rows, np.float32)
    except (TypeError, ValueError):
        raise DreamlabelError(f"{what} must be rows of numbers, all of one length.") from None
    if matrix.ndim != 2 or not matrix.size:
        raise DreamlabelError(f"{what} must have rows and columns, but the shape is {matrix.shape}.")
    if not (finite := np.isfinite(matrix).all(axis=1)).all():
        raise DreamlabelError(f"row {finite.argmin()} of {what} holds NaN or infinity.")
    return matrix
