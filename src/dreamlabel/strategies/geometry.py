"""Items as points."""

import numpy as np

from dreamlabel.strategies.scoring import blocks, slices
from dreamlabel.strategies.selection import unit
from dreamlabel.strategies.view import View


def points(view: View) -> np.ndarray:
    """(items, dimension). A sequence has its words' mean direction and mean length.

    A plain mean would shrink as the words grow in number, and make every short sentence an outlier.
    """
    if not view.task.by_word:
        return view.vectors.values
    if "points" not in view.memory:
        view.memory["points"] = np.concatenate(
            [
                unit(block.sum()) * block.like(np.sqrt(squared_norms(block.values))).mean()[:, None]
                for block in blocks(view.vectors, np.arange(len(view.vectors)))
            ]
        )
    return view.memory["points"]


def squared_norms(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows)


def squared_distances(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.maximum(squared_norms(rows)[:, None] - 2 * (rows @ others.T) + squared_norms(others), 0)


def nearest(rows: np.ndarray, others: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's `count` nearest `others`, in no order: their positions and distances, (rows, count)."""
    positions, distances = np.empty((len(rows), count), int), np.empty((len(rows), count))
    for part in slices(len(rows), len(others)):
        squares = squared_distances(rows[part], others)
        positions[part] = np.argpartition(squares, count - 1, axis=1)[:, :count]
        distances[part] = np.sqrt(np.take_along_axis(squares, positions[part], axis=1))
    return positions, distances
