"""What a linear student would believe after one more answer, for several such answers at once."""

from typing import TypeGuard

import numpy as np
from scipy.special import expit

from dreamlabel.numerics.products import affine
from dreamlabel.students.base import Student
from dreamlabel.students.evidence import TRUST_SPREAD
from dreamlabel.students.heads import Head, Softmax

MOMENTUM = 0.5
MOST_ROWS = 300  # the work grows as their cube
MOST_LABELS = 16  # among more, the bound is so loose that a few steps do not get far


def can_try(student: Student, rows: int) -> TypeGuard[Head]:
    return isinstance(student, Head) and rows <= MOST_ROWS and student.learnt.shape[1] <= MOST_LABELS


def tried(
    head: Head, rows: np.ndarray, truth: np.ndarray, trials: int, judged: np.ndarray, steps: int
) -> np.ndarray:
    """(trials, judged, labels) of probabilities, each after learning one of the last `trials` rows.

    `head` has learnt the other rows, and keeps its penalty. Its weights become X' shares, and each
    step bounds the loss's curvature by a constant (Böhning 1992), so all trials share one matrix.
    """
    is_softmax, taught = isinstance(head, Softmax), len(rows) - trials
    bound, everything = 0.5 if is_softmax else 0.25, np.concatenate([rows, judged])
    products = rows @ everything.T + 1
    among = products[:, : len(rows)].astype(float)
    step = np.linalg.inv(bound * among + head.penalty * np.eye(len(rows)))
    counts = np.hstack([np.ones((trials, taught)), np.eye(trials)]) / bound

    def probabilities(logits: np.ndarray) -> np.ndarray:
        if not is_softmax:
            return expit(logits)
        weights = np.exp(logits - logits.max(axis=0))
        return weights / weights.sum(axis=0)

    # From here on the axes are (labels, trials, rows).
    hints = affine(everything, head.hint).T[:, None]
    hinted, wanted = hints[..., : len(rows)], truth.T[:, None]
    unabsorbed = head.penalty * bound * hinted @ step  # what the weights cannot do in the hint's place
    precision = np.vdot(unabsorbed, hinted) + TRUST_SPREAD**-2
    logits = ahead = (rows @ head.learnt[:-1] + head.learnt[-1]).T[:, None] + head.trust * hinted
    for _ in range(steps):
        aims = ahead + counts * (wanted - probabilities(ahead))
        trust = ((unabsorbed * aims).sum(axis=(0, 2))[:, None] + TRUST_SPREAD**-2) / precision
        shares = bound * (aims - trust * hinted) @ step
        logits, before = aims - head.penalty / bound * shares, logits
        ahead = logits + MOMENTUM * (logits - before)
    return probabilities(shares @ products[:, len(rows) :] + trust * hints[..., len(rows) :]).transpose(
        1, 2, 0
    )
