"""Ask for the answer that would move a log-linear student most, or pin its weights down best.

The `candidates` with the most entropy are scored, since all these scores vanish as the student grows sure.
For a sequence, sums over answers run over the `n` best labellings (Settles and Craven 2008).
"""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import Field

from dreamlabel.strategies import laplace
from dreamlabel.strategies.geometry import squared_norms
from dreamlabel.strategies.parameters import Candidates, Paths, References
from dreamlabel.strategies.paths import path_gradients
from dreamlabel.strategies.scoring import over_pool, shortlist, slices
from dreamlabel.strategies.view import View

MOST_ANSWERS = 1000  # beyond this many sequences, a sample stands for them


def gradient_length(view: View, *, candidates: Candidates = 1000, n: Paths = 15) -> np.ndarray:
    """The item whose answer is expected to change the model most.

    sum_y P(y) |gradient of -log P(y)| (Settles et al. 2007). For a softmax the gradient is [x, 1] (p - y)'.
    """
    items = shortlist(view, candidates)
    if view.task.by_word:
        lengths = [
            chances @ np.sqrt(squared_norms(gradients.reshape(n, -1)))
            for chances, gradients in path_gradients(view, items, n)
        ]
        return over_pool(view, items, lengths)
    p = laplace.outputs(view, items)
    if laplace.are_independent(view):
        errors = (2 * p * (1 - p)).mean(axis=1)
    else:
        errors = (p * np.sqrt(np.maximum(squared_norms(p)[:, None] - 2 * p + 1, 0))).sum(axis=1)
    return over_pool(view, items, errors * np.sqrt(squared_norms(laplace.inputs(view, items))))


def fisher(
    view: View,
    *,
    candidates: Candidates = 1000,
    references: References = 500,
    n: Paths = 15,
    delta: Annotated[float, Field(ge=1e-9, le=1000)] = 1e-3,
) -> np.ndarray:
    """The item that informs the weights that matter most to the pool.

    -sum_j (I_U[j] + delta) / (I_x[j] + delta), on the diagonals of the Fisher information of the item and of
    the pool (Zhang and Oles 2000). The pool's is the mean over `references` random items.
    """
    items, pool = shortlist(view, candidates), _pool_information(view, references, n) + delta
    ratios = np.array([(pool / (own + delta)).sum() for own in informations(view, items, n)])
    return over_pool(view, items, -ratios / (len(pool) if laplace.are_independent(view) else 1))


def variance_reduction(
    view: View, *, candidates: Candidates = 1000, references: References = 500, n: Paths = 15
) -> np.ndarray:
    """The item whose answer would most steady the predictions on the pool.

    trace(I_U K^-1) - trace(I_U (K + I_x)^-1), where K is the prior's precision plus the Fisher information of
    the answers (Schein and Ungar 2007). Documents keep a full matrix for each label, sequences the diagonal.
    """
    items = shortlist(view, candidates)
    if not view.task.by_word:
        return over_pool(view, items, _variance_drops(view, items, view.sample(references)))
    pool, known = (
        _pool_information(view, references, n),
        laplace.penalty(view) + _answered_information(view, n),
    )
    drops = [(pool * own / (known * (known + own))).sum() for own in informations(view, items, n)]
    return over_pool(view, items, drops)


def informations(view: View, items: np.ndarray, n: int) -> Iterator[np.ndarray]:
    """For each item the diagonal of its Fisher information, sum_y P(y) gradient^2, with a row a state."""
    if view.task.by_word:
        for chances, gradients in path_gradients(view, items, n):
            yield np.tensordot(chances.astype(gradients.dtype), np.square(gradients, out=gradients), 1)
    else:
        p = laplace.outputs(view, items)
        yield from map(np.outer, p * (1 - p), laplace.inputs(view, items) ** 2)


def _pool_information(view: View, references: int, n: int) -> np.ndarray:
    sample = view.sample(references)
    return np.asarray(sum(informations(view, sample, n)), float) / len(sample)


def _answered_information(view: View, n: int) -> np.ndarray:
    """A partly answered sequence counts for the share of its words that are known."""
    drawn = view.rng.permutation(len(view.labelled))[:MOST_ANSWERS]
    shares = view.targets.like(np.where(view.targets.values.all(axis=1), 0.0, 1.0)).mean()[drawn]
    total = sum(map(np.multiply, shares, informations(view, view.labelled[drawn], n)))
    return np.asarray(total) * len(view.labelled) / max(1, len(drawn))


def _variance_drops(view: View, items: np.ndarray, references: np.ndarray) -> np.ndarray:
    """w x' K^-1 I_U K^-1 x / (1 + w x' K^-1 x) for each label, where w is the curvature at x."""
    own, others = laplace.inputs(view, items), laplace.inputs(view, references)
    own_weights, other_weights = laplace.curvatures(view, items).T, laplace.curvatures(view, references).T
    drops = np.zeros(len(items))
    for label, solved in enumerate(laplace.covariances(view, items)):
        weights, shares = own_weights[label], (other_weights[label] / len(references)).astype(own.dtype)
        reach = np.concatenate(
            [(solved[part] @ others.T) ** 2 @ shares for part in slices(len(own), len(others))]
        )
        drops += weights * reach / (1 + weights * np.einsum("ij,ij->i", solved, own))
    labels = len(own_weights)
    return drops / labels * (1 if laplace.are_independent(view) else labels - 1)
