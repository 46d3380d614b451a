"""What a student is taught of texts and words that were judged before a label was added.

Left wholly unknown, they would say nothing against the label, and a student would give it to every plain
one. So those least like the label's examples are presumed not to have it.
"""

import numpy as np

from dreamlabel.core.ragged import Ragged
from dreamlabel.core.tasks import Task

WORDS_LEFT_OPEN, TEXTS_LEFT_OPEN = 0.1, 0.4  # shares


def presumed(task: Task, vectors: Ragged, items: np.ndarray, targets: Ragged) -> Ragged:
    """The targets of these items, with fewer rows open to each new label."""
    if task.name == "spans":
        return _of_words(task, vectors, items, targets)
    if not task.has_background or not (is_unknown := targets.values.all(axis=1)).any():
        return targets
    allowed = targets.values.reshape(len(items), -1, 2).copy()
    for own, unknown in zip(allowed.transpose(1, 0, 2), is_unknown.reshape(len(items), -1).T, strict=True):
        if unknown.any() and not own[:, 0].all():
            own[_least_alike(vectors, items, unknown, ~own[:, 0], TEXTS_LEFT_OPEN), 1] = False
    return targets.like(allowed.reshape(-1, 2))


def _of_words(task: Task, vectors: Ragged, items: np.ndarray, targets: Ragged) -> Ragged:
    allowed = targets.values
    if not (is_partly_open := allowed[:, 0] & allowed[:, 1:].any(axis=1) & ~allowed.all(axis=1)).any():
        return targets
    width, rows, allowed = 1 if task.full_name == "spans:io" else 2, vectors.rows(items), allowed.copy()
    for first in range(1, allowed.shape[1], width):
        may_have = allowed[:, first : first + width].any(axis=1)
        absent = _least_alike(
            vectors, rows, may_have & is_partly_open, may_have & ~allowed[:, 0], WORDS_LEFT_OPEN
        )
        allowed[absent, first : first + width] = False
    return targets.like(allowed)


def _least_alike(
    vectors: Ragged, rows: np.ndarray, is_unknown: np.ndarray, is_example: np.ndarray, left_open: float
) -> np.ndarray:
    """Places in `rows`."""
    unknown = np.flatnonzero(is_unknown)
    if not (len(unknown) and is_example.any()):
        return unknown
    likeness = (vectors.values @ vectors.values[rows[is_example]].mean(axis=0))[rows[unknown]]
    return np.asarray(unknown[likeness < np.quantile(likeness, 1 - left_open)])
