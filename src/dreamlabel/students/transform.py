"""What a student learns from the unlabelled pool: one transform of the encoder's vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

DOCUMENT_LENGTH, WORD_LENGTH = 3.6, 3.0  # the students' priors are stated for rows of these lengths
FEWEST_TO_NORMALISE = 32  # in fewer dimensions a vector's length is information, not noise
AXIS_POWER = 0.06
NEIGHBOURS, RIDGE = 16, 0.1
DOCUMENT_PULL, WORD_PULL = 0.5, 1.0
FEWEST_TO_PULL = 10 * NEIGHBOURS  # among fewer rows the nearest are not near
MOST_TO_PULL = 5000  # every pair of them is compared
_BLOCK = 4096


@dataclass(frozen=True, eq=False)
class Transform:
    """Centre, reweigh and rescale. Columns past those of `centre` are flags, and pass unchanged."""

    centre: np.ndarray  # (columns,)
    weighting: np.ndarray  # (columns,) or (columns, columns)
    length: float  # every row is scaled to this; 0 leaves lengths alone

    @classmethod
    def fit(cls, sample: np.ndarray, *, by_word: bool, flags: int = 0, parts: Sequence[int] = ()) -> Self:
        """`parts` are the widths of joined encoders, which get an equal say."""
        sample = sample[:, : sample.shape[1] - flags]
        centre = sample.mean(axis=0, dtype=np.float64)
        centred = sample - (centre.astype(np.float32) if by_word else centre)  # words are many
        length = WORD_LENGTH if by_word else DOCUMENT_LENGTH
        if sample.shape[1] < FEWEST_TO_NORMALISE:
            # A typical row gets about the usual length, and a few columns cannot be overfitted anyway.
            spread = _standardise(centred, floor=0) * length / np.sqrt(sample.shape[1])
            return cls(centre.astype(np.float32), spread.astype(np.float32), 0.0)
        edges = np.cumsum(parts, dtype=int)[:-1]
        blocks = list(zip(np.hsplit(sample, edges), np.hsplit(centred, edges), strict=True))
        # Standardising counts of features would inflate the rare ones.
        is_dense = [by_word and 2 * np.count_nonzero(raw) >= raw.size for raw, _ in blocks]
        scales = [
            _standardise(block, floor=0.05) if standardises else np.ones(block.shape[1])
            for (_, block), standardises in zip(blocks, is_dense, strict=True)
        ]
        if len(blocks) > 1:
            spreads = (
                np.linalg.norm(block * scale) for (_, block), scale in zip(blocks, scales, strict=True)
            )
            scales = [
                scale / (spread / len(sample) ** 0.5 or 1)
                for scale, spread in zip(scales, spreads, strict=True)
            ]
        weighting = np.concatenate(scales)
        if not by_word:
            weighting = weighting[:, None] * _favour_main_axes(centred * weighting)
            if len(centred) >= FEWEST_TO_PULL:
                weighting = weighting @ _pull_to_neighbours(centred[:MOST_TO_PULL] @ weighting, DOCUMENT_PULL)
        elif any(is_dense) and len(centred) >= FEWEST_TO_PULL:
            weighting = weighting[:, None] * _pull_to_neighbours(
                centred[:MOST_TO_PULL] * weighting, WORD_PULL
            )
        return cls(centre.astype(np.float32), weighting.astype(np.float32), length)

    def __call__(self, vectors: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """float32 rows. Works in blocks, so that a large pool is never held twice."""
        result = np.empty(vectors.shape, np.float32) if out is None else out
        for start in range(0, len(vectors), _BLOCK):
            block = result[start : start + _BLOCK]
            block[:] = vectors[start : start + _BLOCK]
            body = block[:, : len(self.centre)]
            body -= self.centre
            if self.weighting.ndim == 1:
                body *= self.weighting
            else:
                body[:] = body @ self.weighting
            if self.length:
                body *= (self.length / np.sqrt(np.einsum("ij,ij->i", body, body) + 1e-20))[:, None]
        return result


def name_likeness(names: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """The linear map, bias last, from a vector to its similarity to each name, standardised over the pool.

    A row of zeros stands for a name that says nothing.
    """
    says = np.count_nonzero(names, axis=1) > 0
    if says.sum() > 1:
        # What the names share, such as being one short word, tells no label from another.
        names = names - names[says].mean(axis=0) * says[:, None]
    similarities = sample @ names.T
    spread = similarities.std(axis=0, dtype=np.float64)
    scale = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-3)
    return np.vstack([names.T, -similarities.mean(axis=0)]) * scale


def _standardise(centred: np.ndarray, floor: float) -> np.ndarray:
    """1 / standard deviation. The floor, a share of the mean one, keeps near-constant columns quiet."""
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(centred))
    spread = np.maximum(spread, floor * spread.mean())
    return 1 / np.where(spread > 0, spread, 1)


def _favour_main_axes(centred: np.ndarray) -> np.ndarray:
    """Weigh each principal axis by a power of its variance: the topic tends to vary most."""
    count, dimension = centred.shape
    variances, axes = np.linalg.eigh(centred.T @ centred / count)
    if variances[-1] <= 0:
        return np.eye(dimension)
    # A small sample says little about the axes that it misses, so they keep some weight.
    variances = np.maximum(variances, 0) + variances.mean() * dimension / (4 * count)
    weighting = (axes * (variances / variances[-1]) ** AXIS_POWER) @ axes.T
    # A constant column mixes with no other. Rounding says otherwise, and a user's scaler would learn from it.
    varies = centred.any(axis=0)
    return weighting * (np.outer(varies, varies) | np.eye(dimension, dtype=bool))


def _pull_to_neighbours(rows: np.ndarray, pull: float) -> np.ndarray:
    """The matrix that best moves each row toward its nearest ones, which tend to share its label.

    As a matrix it serves new texts too, and a saved model need not hold the pool.
    """
    rows, same = _unit(rows).astype(np.float32), np.eye(rows.shape[1])
    likeness = rows @ rows.T
    np.fill_diagonal(likeness, -np.inf)
    nearest = np.array([np.argpartition(row, -NEIGHBOURS)[-NEIGHBOURS:].copy() for row in likeness])
    pulls = _unit(sum((rows[column] for column in nearest.T), np.zeros_like(rows)))
    return same + pull * np.linalg.solve(rows.T @ rows + RIDGE * len(rows) / len(same) * same, rows.T @ pulls)


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.sqrt(np.square(rows).sum(axis=1, keepdims=True) + 1e-20)
