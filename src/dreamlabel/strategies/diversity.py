"""Strategies that choose a batch as a whole, so that its items differ. Pending items count as picked."""

import warnings
from typing import Annotated

import numpy as np
from pydantic import Field

from dreamlabel.core.ragged import Ragged
from dreamlabel.strategies.geometry import nearest, points, squared_distances, squared_norms
from dreamlabel.strategies.scoring import per_cost
from dreamlabel.strategies.selection import top
from dreamlabel.strategies.view import View
from dreamlabel.students.beliefs import LabelBeliefs

MOST_CLUSTERED, MOST_CLUSTERS = 5000, 500
SMALL_CLUSTER = 5  # one of this size or less is too small to have a typical item


def core_set(view: View, count: int) -> np.ndarray:
    """The item farthest from everything answered.

    Greedy k-centre in Euclidean distance (Sener and Savarese 2018), without their integer programme.
    """
    pool, left, picks = points(view), view.open, []
    gaps = _closer(_gaps_to_answers(view), pool, view.pending)
    for _ in range(count):
        best = top(per_cost(view, left, gaps[left]), 1, view.rng)[0]
        picks.append(left[best])
        gaps, left = _closer(gaps, pool, left[[best]]), np.delete(left, best)
    return np.array(picks)


def _gaps_to_answers(view: View) -> np.ndarray:
    """Kept between rounds, and worked out anew only if an answer was taken back."""
    counted, gaps = view.memory.get("core-set", (None, None))
    if counted is None or not np.isin(counted, view.labelled).all():
        counted, gaps = [], np.full(len(view.vectors), np.inf)
    gaps = _closer(gaps, points(view), np.setdiff1d(view.labelled, counted))
    view.memory["core-set"] = view.labelled, gaps
    return gaps


def _closer(gaps: np.ndarray, pool: np.ndarray, centres: np.ndarray) -> np.ndarray:
    if len(centres) == 1:
        return np.minimum(gaps, np.sqrt(squared_distances(pool, pool[centres])[:, 0]))
    return np.minimum(gaps, nearest(pool, pool[centres], 1)[1][:, 0]) if len(centres) else gaps


def badge(view: View, count: int) -> np.ndarray:
    """Uncertain items that would each change the model in a different way.

    k-means++ seeding on the gradients that the likeliest answers would give a linear last layer (Ash et al.
    2020). As in the authors' code, the longest gradient comes first. A sequence's is the sum over its words.
    """
    gradients, left = _Gradients(view), view.open
    squares = np.full(len(view.vectors), np.inf)
    for item in view.pending:
        squares = np.minimum(squares, gradients.squared_distances(item))
    picks: list[int] = []
    for _ in range(count):
        if picks or len(view.pending):
            # The largest of weight / Exp(1) is a draw in proportion to the weights.
            keys = squares[left] / view.rng.exponential(size=len(left))
        else:
            keys = gradients.squared_norms[left]
        best = top(per_cost(view, left, keys), 1, view.rng)[0]
        picks.append(left[best])
        left = np.delete(left, best)
        if len(picks) < count:
            squares = np.minimum(squares, gradients.squared_distances(picks[-1]))
    return np.array(picks)


class _Gradients:
    """sum_t x_t (p_t - y*_t)' for each item. Inner products follow from the factors, so none is built."""

    def __init__(self, view: View) -> None:
        beliefs, self._vectors = view.beliefs, view.vectors
        if isinstance(beliefs, LabelBeliefs):
            errors = beliefs.present - beliefs.best.values.reshape(beliefs.present.shape)
        else:
            errors = beliefs.marginals.values.copy()
            errors[np.arange(len(errors)), beliefs.best.values] -= 1
        self._errors = Ragged(errors.astype(view.vectors.values.dtype), view.vectors.offsets)
        if view.task.by_word:
            own = (self._errors[item].T @ self._vectors[item] for item in range(len(self._vectors)))
            self.squared_norms = np.array([np.vdot(gradient, gradient) for gradient in own])
        else:
            self.squared_norms = squared_norms(self._vectors.values) * squared_norms(self._errors.values)

    def squared_distances(self, item: int) -> np.ndarray:
        vectors, errors = self._vectors, self._errors
        if len(vectors[item]) < errors.values.shape[1]:
            by_row = np.einsum("ij,ij->i", vectors.values @ vectors[item].T, errors.values @ errors[item].T)
        else:
            by_row = np.einsum("ij,ij->i", vectors.values @ (vectors[item].T @ errors[item]), errors.values)
        return np.maximum(self.squared_norms - 2 * errors.like(by_row).sum() + self.squared_norms[item], 0)


def typiclust(view: View, count: int, *, neighbours: Annotated[int, Field(ge=1, le=200)] = 20) -> np.ndarray:
    """The most typical item of the largest cluster that has no answer yet.

    k-means makes a cluster for each answer and each pick. Typicality is the inverse of the mean distance to
    the `neighbours` nearest in the cluster (Hacohen et al. 2022). As in the authors' code, clusters with
    fewer answers come first, and at most half of a cluster counts as neighbours.
    """
    pool, items = points(view), view.sample(max(MOST_CLUSTERED, count))
    taken = np.concatenate([view.labelled, view.pending])
    wanted = min(len(taken) + count, MOST_CLUSTERS)
    clusters = _cluster(pool[np.concatenate([items, taken])], wanted, view.rng)
    sizes, answers = (
        np.bincount(clusters, minlength=wanted),
        np.bincount(clusters[len(items) :], minlength=wanted),
    )
    clusters, picks = clusters[: len(items)], []
    for _ in range(count):
        cluster = min(np.unique(clusters), key=lambda k: (sizes[k] <= SMALL_CLUSTER, answers[k], -sizes[k]))
        members = items[clusters == cluster]
        # The nearest of all is the item itself, at no distance.
        spreads = nearest(pool[members], pool[members], 1 + min(neighbours, len(members) // 2))[1].sum(axis=1)
        picks.append(members[top(per_cost(view, members, 1 / (spreads + 1e-9)), 1, view.rng)[0]])
        answers[cluster] += 1
        items, clusters = items[items != picks[-1]], clusters[items != picks[-1]]
    return np.array(picks)


def _cluster(rows: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # repeated vectors leave clusters empty
        return KMeans(count, n_init=1, max_iter=20, random_state=rng.integers(2**31)).fit_predict(rows)
