"""What a student is taught of words that were judged before an entity's label was added.

Left wholly unknown, they would say nothing against the label, and a student would give it to every plain
word. So those least like the label's examples are presumed not to have it.
"""

import numpy as np

from dreamlabel.core.ragged import Ragged
from dreamlabel.core.tasks import Task

LEFT_OPEN = 0.1  # the share of such words


def presumed(task: Task, vectors: Ragged, items: np.ndarray, targets: Ragged) -> Ragged:
    """The targets of these items, with fewer words open to each new label."""
    allowed = targets.values
    if (
        task.name != "spans"
        or not (is_partly_open := allowed[:, 0] & allowed[:, 1:].any(axis=1) & ~allowed.all(axis=1)).any()
    ):
        return targets
    width, rows, allowed = 1 if task.full_name == "spans:io" else 2, vectors.rows(items), allowed.copy()
    for first in range(1, allowed.shape[1], width):
        states = slice(first, first + width)
        may_have = allowed[:, states].any(axis=1)
        unknown, examples = (
            np.flatnonzero(may_have & is_partly_open),
            np.flatnonzero(may_have & ~allowed[:, 0]),
        )
        if len(unknown) and len(examples):
            likeness = (vectors.values @ vectors.values[rows[examples]].mean(axis=0))[rows[unknown]]
            unknown = unknown[likeness < np.quantile(likeness, 1 - LEFT_OPEN)]
        allowed[unknown, states] = False
    return targets.like(allowed)
