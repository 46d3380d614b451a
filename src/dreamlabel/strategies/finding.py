"""Ranking texts by how likely they are to have one label, to find them all after reading few.

A linear support vector machine reads each text's words and, where it has been encoded, its vector. Some
unread texts stand in for more misses (Cormack and Grossman 2015).
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from dreamlabel.strategies.word_index import WordIndex

PRESUMED_MISSES = 100
STRENGTH, HITS_OVER_MISSES = 0.4, 10.0  # the machine's C; how much all hits weigh against all misses
# A vector is this long beside a text's words. Past so many shared words and pairs it shrinks in proportion.
VECTOR_LENGTH, FEW_WORDS = 0.5, 20


class Example(NamedTuple):
    """A text from outside the pool."""

    text: str
    vector: np.ndarray


@dataclass(frozen=True, eq=False)
class Finder:
    index: WordIndex
    vectors: np.ndarray  # (encoded, width)
    encoded: np.ndarray  # the row of the index that each vector is of

    def scores(
        self, answered: np.ndarray, is_hit: np.ndarray, start: Example | None, rng: np.random.Generator
    ) -> np.ndarray:
        """For each row of the index. `answered` are places among the vectors. `start` is for a first hit."""
        words = self.index.rows
        unread = rng.permutation(np.delete(np.arange(len(self.vectors)), answered))[: 2 * PRESUMED_MISSES]
        if not (is_hit.any() or start) or (is_hit.all() and len(unread) < 2):
            return rng.random(words.shape[0])
        # A presumed miss would rank too low, so each of two sets is scored by the other's machine.
        halves = unread[::2], unread[1::2]
        machines = [
            self._fit(np.append(answered, half), np.pad(is_hit, (0, len(half))), start) for half in halves
        ]
        by_word, by_vector, bias = (np.mean(parts, axis=0) for parts in zip(*machines, strict=True))
        scores = words @ by_word + bias
        scores[self.encoded] += self.vectors @ by_vector
        for half, (by_word, by_vector, bias) in zip(halves, reversed(machines), strict=True):
            scores[self.encoded[half]] = (
                words[self.encoded[half]] @ by_word + self.vectors[half] @ by_vector + bias
            )
        if is_hit.any():
            return np.asarray(scores)
        # A name such as "relevant" may lead nowhere, so every second text comes at random.
        return np.maximum(scores.argsort().argsort() / len(scores), rng.random(len(scores)))

    @cached_property
    def _scale(self) -> float:
        """Short texts share few words, so their vectors count for more."""
        usual, length = (
            self.index.rows.nnz / self.index.rows.shape[0],
            np.linalg.norm(self.vectors[:1000], axis=1),
        )
        return float(VECTOR_LENGTH * FEW_WORDS / max(usual, FEW_WORDS) / (length.mean() or 1))

    def _fit(
        self, places: np.ndarray, is_hit: np.ndarray, start: Example | None
    ) -> tuple[np.ndarray, np.ndarray, np.float32]:
        from sklearn.svm import LinearSVC  # slow to import

        words, vectors = self.index.rows[self.encoded[places]], self.vectors[places]
        if start and not is_hit.any():
            words, vectors = (
                vstack([words, self.index.row_of(start.text)], "csr"),
                np.vstack([vectors, start.vector]),
            )
            is_hit = np.append(is_hit, True)
        used, columns = np.unique(words.indices, return_inverse=True)
        narrow = csr_array(
            (words.data, columns.astype(np.int32), words.indptr.astype(np.int32)), (len(is_hit), len(used))
        )
        weights = np.where(is_hit, HITS_OVER_MISSES / is_hit.sum(), 1 / (~is_hit).sum())
        machine = LinearSVC(C=STRENGTH, dual=True, tol=0.01, random_state=0)
        machine.fit(
            hstack([narrow, csr_array(self._scale * vectors)], "csr"), is_hit, weights / weights.mean()
        )
        by_word, learnt = np.zeros(words.shape[1], np.float32), machine.coef_[0].astype(np.float32)
        by_word[used] = learnt[: len(used)]
        return by_word, self._scale * learnt[len(used) :], np.float32(machine.intercept_[0])
