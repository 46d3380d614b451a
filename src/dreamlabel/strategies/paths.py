"""Whole labellings of an item, and the gradients that they would give a chain student."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from dreamlabel.strategies.scoring import BLOCK_CELLS, BLOCK_ROWS, blocks
from dreamlabel.strategies.view import View
from dreamlabel.students.beliefs import Beliefs, ChainBeliefs

if TYPE_CHECKING:
    from dreamlabel.chain.lattice import Lattice


def lattice_of(beliefs: Beliefs) -> "Lattice":
    """Beliefs about documents are a chain whose positions are independent."""
    if isinstance(beliefs, ChainBeliefs):
        return beliefs.lattice
    from dreamlabel.chain.lattice import Lattice  # loads the compiler, which most classifiers never need

    marginals = beliefs.marginals
    states = marginals.values.shape[1]
    with np.errstate(divide="ignore"):
        return Lattice(
            np.log(marginals.values), marginals.offsets, np.zeros(states), np.zeros((states, states))
        )


def path_gradients(view: View, items: np.ndarray, n: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each item, P(y) of its `n` best labellings, and E[F] - F(y) for each.

    A gradient has a row for each state. Its columns: the features, the bias, the start, the state before.
    """
    states, dimension = view.targets.values.shape[1], view.vectors.values.shape[1]
    ranks = np.arange(n)[:, None]
    for block in blocks(view.vectors, items, min(BLOCK_ROWS, max(1, 8 * BLOCK_CELLS // states**2))):
        lattice = lattice_of(view.student.believe(block))
        # With a transition matrix for each item, the expected pair counts come back for each item.
        matrices = np.broadcast_to(lattice.transitions, (len(block), states, states))
        log_z, marginals, pairs = replace(lattice, transitions=matrices, steps=block.owners).expectations()
        paths, scores = lattice.n_best(n)
        for item in range(len(block)):
            rows = slice(*block.offsets[item : item + 2])
            own = paths[:, rows]
            errors = (marginals[rows].T - (own[:, None] == np.arange(states)[:, None])).astype(np.float32)
            gradients = np.empty((n, states, dimension + 2 + states), np.float32)
            gradients[..., :dimension] = (errors.reshape(n * states, -1) @ block[item]).reshape(n, states, -1)
            gradients[..., dimension] = errors.sum(axis=2)
            gradients[..., dimension + 1] = errors[..., 0]
            gradients[..., dimension + 2 :] = pairs[item].T
            np.subtract.at(gradients, (ranks, own[:, 1:], dimension + 2 + own[:, :-1]), np.float32(1))
            yield np.exp(scores[item] - log_z[item]), gradients
