"""A Gaussian posterior over the weights of a linear student of documents (Laplace's approximation).

Each label's weights have the precision K = penalty * I + sum over answers of curvature * x x', and the labels
are taken as independent. That is the exact Hessian for sigmoids, and for a softmax over two labels.
"""

from collections.abc import Iterator
from typing import cast

import numpy as np

from dreamlabel.strategies.view import View
from dreamlabel.students.beliefs import LabelBeliefs
from dreamlabel.students.heads import Head


def inputs(view: View, items: np.ndarray) -> np.ndarray:
    """[x, 1] for each item."""
    rows = view.vectors.values[items]
    return np.column_stack([rows, np.ones(len(items), rows.dtype)])


def outputs(view: View, items: np.ndarray) -> np.ndarray:
    """(items, labels): the probability of each label."""
    beliefs = view.beliefs
    return (beliefs.present if isinstance(beliefs, LabelBeliefs) else beliefs.marginals.values)[items]


def are_independent(view: View) -> bool:
    """Whether each label is a yes-or-no question of its own."""
    return isinstance(view.beliefs, LabelBeliefs)


def curvatures(view: View, items: np.ndarray) -> np.ndarray:
    """(items, labels): p (1 - p). A softmax over M labels has it in M - 1 directions, hence M / (M - 1)."""
    probabilities = outputs(view, items)
    labels = probabilities.shape[1]
    return probabilities * (1 - probabilities) * (1 if are_independent(view) else labels / max(1, labels - 1))


def penalty(view: View) -> float:
    """The precision of the prior, which every student that offers gradients states."""
    return cast(Head, view.student).penalty


def covariances(view: View, items: np.ndarray) -> Iterator[np.ndarray]:
    """For each label, K^-1 [x, 1] for each item. Its product with [u, 1] is the covariance of two logits."""
    answered, asked = inputs(view, view.labelled).astype(float), inputs(view, items)
    # Outside the span of the answers the posterior is the prior, and the span is small while they are few.
    basis = np.linalg.qr(answered.T)[0]
    answered, inside, prior = answered @ basis, asked @ basis, penalty(view) * np.eye(basis.shape[1])
    outside = ((asked - inside @ basis.T) / penalty(view)).astype(asked.dtype)
    inside, back = inside.astype(asked.dtype), basis.T.astype(asked.dtype)
    for weights in curvatures(view, view.labelled).T:
        inverse = np.linalg.inv(prior + (answered.T * weights) @ answered)
        yield outside + inside @ inverse.astype(asked.dtype) @ back
