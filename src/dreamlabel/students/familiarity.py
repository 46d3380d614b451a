"""How far a text lies from the answered ones: the Mahalanobis distance to the nearest label's mean.

A linear student is surest far from all its examples, so its confidence cannot tell (Lee et al. 2018).
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dreamlabel.core.precision import UNFAMILIAR
from dreamlabel.core.ragged import Ragged
from dreamlabel.numerics.optimise import one_thread

MOST_AXES, MOST_ROWS, FOLDS = 128, 1000, 5


def points_of(vectors: Ragged) -> np.ndarray:
    """Each passage's mean vector, at length 1."""
    means = vectors.mean()
    return np.asarray(means / np.linalg.norm(means, axis=1, keepdims=True).clip(1e-12), np.float32)


@dataclass(frozen=True, eq=False)
class Familiarity:
    centres: np.ndarray  # (groups, width)
    axes: np.ndarray  # (width, axes) along which a group's texts vary, so that a step there counts for less
    limit: float = np.inf

    @classmethod
    def of(cls, points: np.ndarray, groups: np.ndarray) -> Self:
        """The covariance is that within the groups, mixed evenly with a sphere."""
        found, places = np.unique(groups, return_inverse=True)
        centres = np.array([points[groups == group].mean(axis=0) for group in found])
        with one_thread():
            _, lengths, axes = np.linalg.svd((points - centres[places])[:MOST_ROWS], full_matrices=False)
        spreads = lengths**2
        shrinking = np.sqrt(spreads / (spreads + spreads.sum() / points.shape[1] + 1e-20))
        return cls(centres, (axes.T * shrinking)[:, :MOST_AXES])

    @classmethod
    def among(
        cls, answered: np.ndarray, groups: np.ndarray, others: np.ndarray, weights: np.ndarray
    ) -> tuple[Self, np.ndarray]:
        """With a limit that suits these texts, and the distance of each: the answered ones, then the others.

        The answered points come shuffled, and each is measured without its own fold.
        """
        whole, own, folds = (
            cls.of(answered, groups),
            np.zeros(len(answered)),
            np.arange(len(answered)) % FOLDS,
        )
        for held in (folds == fold for fold in range(FOLDS)):
            own[held] = cls.of(answered[~held], groups[~held]).distances(answered[held])
        distances = np.append(own, whole.distances(others))
        limit = np.quantile(distances, 1 - UNFAMILIAR, weights=weights, method="inverted_cdf")
        return replace(whole, limit=float(limit)), distances

    def distances(self, points: np.ndarray) -> np.ndarray:
        """Squared."""
        along = _squared_distances(points @ self.axes, self.centres @ self.axes)
        return np.asarray((_squared_distances(points, self.centres) - along).min(axis=1))


def _squared_distances(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    return np.square(these).sum(axis=1)[:, None] - 2 * these @ those.T + np.square(those).sum(axis=1)
