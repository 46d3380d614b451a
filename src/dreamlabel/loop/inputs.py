"""Whatever a user hands to a Learner, as passages with vectors."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Passage
from dreamlabel.core.progress import Progress, silent
from dreamlabel.core.ragged import Ragged
from dreamlabel.core.tasks import Task
from dreamlabel.core.words import words_of
from dreamlabel.encoders import Encoder, cached, check_encoder_name, default_encoder, load_encoder
from dreamlabel.loop.arrays import read_documents, read_sequences
from dreamlabel.models.model import as_items
from dreamlabel.students.base import FEATURES, SYMBOLS, TIMES
from dreamlabel.students.catalogue import Form

NO_WORD = "•"  # stands for a vector that came without its word


@dataclass(frozen=True, eq=False)
class Encoded:
    """Passages and their vectors. Several learners may share one."""

    passages: list[Passage]
    vectors: Ragged
    encoder: Encoder | None  # None for the user's own vectors

    @classmethod
    def of(cls, passages: list[Passage], encoder: Encoder, progress: Progress = silent) -> Self:
        return cls(passages, cached(encoder).encode(passages, progress), encoder)

    @property
    def form(self) -> Form:
        if self.encoder is not None:
            return Form.TEXTS
        signs = (SYMBOLS, Form.SYMBOLS), (FEATURES, Form.SPARSE), (TIMES, Form.TIMED)
        return next((form for name, form in signs if name in self.vectors.extras), Form.VECTORS)

    @property
    def width(self) -> int:
        """The number of columns that the items came with."""
        return int(self.vectors.extras.get(FEATURES, self.vectors.values).shape[1])

    def take(self, indices: np.ndarray) -> Self:
        passages = [self.passages[index] for index in indices]
        return replace(self, passages=passages, vectors=self.vectors.take(indices))


def encode(data: Any, task: Task, encoder: Encoder | str | None, *, vectors_only: bool = False) -> Encoded:
    """Items in any `Form`: texts or lists of tokens, or the user's own numbers."""
    data, form = recognise(data, task)
    if isinstance(data, Encoded):
        return data
    if form is Form.TEXTS:
        if vectors_only:
            raise DreamlabelError("this learner was given vectors, so it cannot read texts.")
        return _encode_texts(data, task, encoder)
    if encoder is not None:
        raise DreamlabelError(f"with an encoder the items must be texts, but the first is {_first(data)}.")
    if not task.by_word:
        rows = read_documents(data, form)
        return Encoded([Passage("")] * len(rows), rows, None)
    vectors = read_sequences(data, form)
    # One stand-in character for each vector, so that spans and ranges count positions.
    passages = [
        Passage(NO_WORD * length, tuple((at, at + 1) for at in range(length)))
        for length in vectors.lengths.tolist()
    ]
    return Encoded(passages, vectors, None)


def recognise(data: Any, task: Task) -> tuple[Any, Form]:
    """The data, fit to be read again, and its form, which the first item tells. Nothing is encoded yet."""
    if isinstance(data, Encoded):
        return data, data.form
    if issparse(data):
        if task.by_word:
            raise DreamlabelError(f"{task.name} needs a list with a sparse matrix for each sequence.")
        return data, Form.SPARSE
    data = _listed(data, task)
    first = data[0]
    depth, leaf = _innermost(first)
    if isinstance(leaf, str) and depth < 2:
        return data, Form.TEXTS
    if issparse(first):
        return data, Form.SPARSE
    if depth == 0:
        raise DreamlabelError(f"the item at index 0 is {shorten(first)}, not a text or an array.")
    if not task.by_word:
        return data, Form.VECTORS
    if isinstance(leaf, str | Mapping | Set) or (depth == 2 and leaf is None):
        return data, Form.SPARSE
    if depth == 1:
        return data, Form.SYMBOLS if isinstance(leaf, Integral) else Form.VECTORS
    # A tuple that holds other things than tuples is a pair, even if its vectors lack an axis.
    is_pair = depth == 3 or (isinstance(first, tuple) and not isinstance(first[0], tuple))
    return data, Form.TIMED if is_pair and len(first) == 2 else Form.VECTORS


def _listed(data: Any, task: Task) -> Any:
    if hasattr(data, "columns"):
        data = np.asarray(data)
        if task.by_word or any(isinstance(cell, str) for row in data[:1] for cell in row):
            raise DreamlabelError(
                'a table is read as numbers, a row an item. Give one column: table["text"].'
            )
    if isinstance(data, str | bytes | Mapping | Set) or not isinstance(data, Iterable):
        raise DreamlabelError(f"expected a list of texts or an array of vectors, not {shorten(data)}.")
    data = np.atleast_1d(np.asarray(data)) if isinstance(data, np.ndarray) else list(data)
    if not len(data):
        raise DreamlabelError("there are no items.")
    return data


def _innermost(value: Any) -> tuple[int, Any]:
    """How deeply the first entry of nested lists and arrays lies, and that entry; None if there is none."""
    depth = 0
    while isinstance(value, list | tuple | range) or (hasattr(value, "__array__") and np.ndim(value)):
        entries = value if isinstance(value, list | tuple | range) else np.asarray(value)
        depth, value = depth + 1, next(iter(entries), None)
    return depth, value


def _first(data: Any) -> str:
    return "a sparse row" if issparse(data) else shorten(data[0])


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
