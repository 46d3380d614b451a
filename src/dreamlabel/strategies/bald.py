"""Bayesian active learning by disagreement (Houlsby et al. 2011)."""

from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.special import entr, softmax

from dreamlabel.strategies import committee, laplace
from dreamlabel.strategies.parameters import Candidates, Members
from dreamlabel.strategies.scoring import over_pool, shortlist, slices
from dreamlabel.strategies.view import View
from dreamlabel.students.heads import Head


def bald(
    view: View,
    *,
    candidates: Candidates = 1000,
    draws: Annotated[int, Field(ge=2, le=10_000)] = 100,
    members: Members = 5,
) -> np.ndarray:
    """The item whose answer would say most about the model's weights.

    H(mean P(y)) - mean H(P(y)) over a posterior. A linear head has Laplace's, from which come `draws` logits
    for each of the `candidates` with the most entropy. For any other student the posterior is the bootstrap,
    `members` refits, which makes this the committee's KL, added up over the words of a sequence.
    """
    if not isinstance(view.student, Head):
        return (committee.total_kl if view.task.by_word else committee.kl)(view, members=members)
    items = shortlist(view, candidates)
    own, logits = laplace.inputs(view, items), view.student.logits(view.vectors.take(items))
    variances = np.stack(
        [np.einsum("ij,ij->i", solved, own) for solved in laplace.covariances(view, items)], 1
    )
    # All items share the noise, so that less of it shows in their order.
    spreads, noise = np.sqrt(np.maximum(variances, 0)), view.rng.normal(size=(draws, 1, logits.shape[1]))

    def information(drawn: np.ndarray) -> np.ndarray:
        """(draws, items, labels) of logits -> (items,)."""
        questions = np.stack([0 * drawn, drawn], 3) if laplace.are_independent(view) else drawn[:, :, None]
        p = softmax(questions, axis=3)
        return (entr(p.mean(axis=0)) - entr(p).mean(axis=0)).sum(axis=2).mean(axis=1)

    each = [information(logits[part] + spreads[part] * noise) for part in slices(len(items), noise.size)]
    return over_pool(view, items, np.concatenate(each))
