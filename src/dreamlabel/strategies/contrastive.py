"""Contrastive active learning (Margatina et al. 2021)."""

from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.special import entr

from dreamlabel.core.ragged import Ragged
from dreamlabel.strategies.geometry import nearest
from dreamlabel.strategies.scoring import score_blocks, shortlist
from dreamlabel.strategies.view import View

MOST_ANCHORS = 4000  # answered rows; beyond this many, a sample stands for them
MOST_SEQUENCES = 200  # every word is compared with every anchor, so only the most uncertain are scored
LEAST_PROBABILITY = 1e-7  # a forbidden tag would otherwise make a divergence infinite


def contrastive(view: View, *, neighbours: Annotated[int, Field(ge=1, le=100)] = 10) -> np.ndarray:
    """The item whose prediction differs most from those of the answered items nearest to it.

    The mean of KL(P(y | neighbour) || P(y | x)) over the `neighbours` nearest answered items. In a sequence
    each word is set against the nearest answered words, and the mean is taken.
    """
    rows = view.vectors.rows(view.labelled)
    if view.task.by_word:
        rows = rows[~view.targets.values.all(axis=1)]
    if not len(rows):
        return np.zeros(len(view.vectors))
    rows = view.rng.permutation(rows)[:MOST_ANCHORS]
    marginals, pool_rows = view.beliefs.marginals.values, len(view.vectors.values)
    anchors, theirs = view.vectors.values[rows], marginals.reshape(pool_rows, -1)[rows]
    entropies, questions_a_row = entr(theirs).sum(axis=1), len(marginals) // pool_rows

    def divergences(block: Ragged) -> np.ndarray:
        own = view.student.believe(block).marginals.values.reshape(len(block.values), -1)
        near = nearest(block.values, anchors, min(neighbours, len(rows)))[0].T
        surprise = -(sum(theirs[one] for one in near) * np.log(np.maximum(own, LEAST_PROBABILITY))).sum(
            axis=1
        )
        return block.like(surprise / len(near) - entropies[near].mean(axis=0)).mean() / questions_a_row

    return score_blocks(
        view, shortlist(view, MOST_SEQUENCES) if view.task.by_word else view.open, divergences
    )
