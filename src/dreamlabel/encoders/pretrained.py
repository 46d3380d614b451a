"""Vectors from a pretrained transformer. Nothing is cut: a long text is read in windows."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Passage
from dreamlabel.core.progress import Progress, silent
from dreamlabel.core.ragged import Ragged
from dreamlabel.encoders.base import Encoder, encode_in_chunks, word_texts
from dreamlabel.encoders.shapes import SHAPE_FLAGS, shape_flags
from dreamlabel.encoders.windows import even_windows, overlapping_windows

if TYPE_CHECKING:
    from dreamlabel.encoders.transformer import Transformer

_LARGEST = float(np.finfo(np.float16).max)


class PretrainedEncoder:
    def __init__(self, name: str, revision: str, by_word: bool, fetch: Callable[[], Path]) -> None:
        self.name, self.revision, self.by_word = name, revision, by_word
        self.flags = SHAPE_FLAGS if by_word else 0
        self.float32_only = _is_float32_forced()
        self._fetch = fetch

    def encode(self, passages: Sequence[Passage], progress: Progress = silent) -> Ragged:
        encode_chunk = self._words if self.by_word else self._documents
        return encode_in_chunks(encode_chunk, passages, self.by_word, progress)

    @cached_property
    def _transformer(self) -> "Transformer":
        folder = self._fetch()  # first, so that a failed download does not wait for torch
        from dreamlabel.encoders.transformer import Transformer

        return Transformer(folder, self.name, by_word=self.by_word, float32_only=self.float32_only)

    def _documents(self, passages: list[Passage]) -> list[np.ndarray]:
        """The pooled windows of each text, averaged by their length and scaled to length 1."""
        model = self._transformer
        owners, windows = [], []
        for owner, passage in enumerate(passages):
            pieces = model.text_pieces(passage.text)
            for start, end in even_windows(len(pieces), model.room):
                owners.append(owner)
                windows.append(pieces[start:end])
        sums = np.zeros((len(passages), model.width * len(model.pooling)))
        for index, states in model.read(windows):
            sums[owners[index]] += max(len(windows[index]), 1) * model.pooled(states)
        return list((sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-12))[:, None])

    def _words(self, passages: list[Passage]) -> list[np.ndarray]:
        """The mean of each word's pieces, then its shape. A piece counts in the window that centres it."""
        model = self._transformer
        words = [word_texts(passage) for passage in passages]
        pieces = model.word_pieces([word for passage in words for word in passage])
        edges = np.cumsum([0, *map(len, words)])
        windows, kept = [], []
        for first, stop in pairwise(pieces.offsets[edges]):
            for (start, end), (left, right) in overlapping_windows(stop - first, model.room):
                windows.append(pieces.values[first + start : first + end])
                skipped = len(model.opening) + left - start
                kept.append((slice(skipped, skipped + right - left), slice(first + left, first + right)))
        sums = np.zeros((len(pieces), model.width), np.float32)
        for index, states in model.read(windows):
            in_window, in_chunk = kept[index]
            owners, starts = np.unique(pieces.owners[in_chunk], return_index=True)
            sums[owners] += np.add.reduceat(states[in_window], starts)
        sums /= pieces.lengths[:, None]
        means = np.split(sums.clip(-_LARGEST, _LARGEST), edges[1:-1])
        return [np.hstack([rows, shape_flags(texts)]) for rows, texts in zip(means, words, strict=True)]


def is_float32_only(encoder: Encoder) -> bool:
    return isinstance(encoder, PretrainedEncoder) and encoder.float32_only


def _is_float32_forced() -> bool:
    if (precision := os.environ.get("DREAMLABEL_PRECISION", "")) not in ("", "float32"):
        raise DreamlabelError(
            f"DREAMLABEL_PRECISION is {shorten(precision)}. Set it to float32, or unset it for the fastest."
        )
    return bool(precision)
