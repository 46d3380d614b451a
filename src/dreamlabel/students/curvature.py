"""A guess at a CRF's inverse Hessian, which shortens the slow end of a large fit."""

import numpy as np

from dreamlabel.numerics.chosen_rows import ChosenRows
from dreamlabel.numerics.optimise import Easing

DRAWS = 4000  # words for each state, drawn by their doubt


def inverse_curvature(words: ChosenRows, firsts: np.ndarray, marginals: np.ndarray, penalty: float) -> Easing:
    """Each state on its own, as in logistic regression: (penalty + sum p (1 - p) x x')^-1, with the bias.

    The weights of the start and of the state before get the diagonal alone.
    """
    doubts, width = (marginals * (1 - marginals)).clip(0), words.shape[1] + 1
    inverses = np.empty((doubts.shape[1], width, width), np.float32)
    for state, running in enumerate(doubts.cumsum(axis=0).T):
        share = running[-1] / DRAWS
        drawn = words.matrix[words.rows[np.searchsorted(running, share * np.arange(DRAWS))]]
        drawn = np.column_stack([drawn, np.ones(DRAWS, drawn.dtype)])
        ridge = penalty + 1e-5 * running[-1]  # above the rounding errors of float32
        inverses[state] = np.linalg.inv(share * (drawn.T @ drawn) + ridge * np.eye(width))
    rest = np.vstack([doubts[firsts].sum(axis=0), marginals[:-1].T @ doubts[1:]]) + penalty

    def eased(gradient: np.ndarray) -> np.ndarray:
        own, others = np.split(gradient.reshape(-1, len(inverses)), [width])
        # Moving every state alike changes no probability, so only the penalty resists it.
        common = own.mean(axis=1, keepdims=True)
        moved = (inverses @ (own - common).T[:, :, None].astype(np.float32))[:, :, 0].T.astype(float)
        return np.append(moved - moved.mean(axis=1, keepdims=True) + common / penalty, others / rest)

    return eased
