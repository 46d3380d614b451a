"""Looking for a first example of the labels that have none."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from scipy.special import logit

from dreamlabel.strategies.selection import ByScore
from dreamlabel.strategies.view import View

GRACE = 2  # answers for each label, within which the usual questions find most labels and teach more
PATIENCE = 50  # answers, after which each doubling halves the hunt's share: the pool may hold no example
NAME_WEIGHT = 1.4  # log odds for a standard deviation of likeness to the name
_SUREST = 1e-6


def hunts_among(answers: int, count: int, labels: int, *, has_model: bool) -> list[bool]:
    """Which of the next questions hunt. At first every second one does, and with no model all do."""
    numbers = np.arange(answers, answers + count) - (GRACE * labels if has_model else 0)
    every = 2 ** np.log2(np.maximum(2 * numbers / PATIENCE, 1)).astype(int) * (2 if has_model else 1)
    return ((numbers >= 0) & (numbers % every == 0)).tolist()


def hunt(view: View, sought: Mapping[int, np.ndarray], names: Sequence[str], count: int) -> list[int]:
    """The open documents likeliest to have the `sought` labels, given as places and their names' vectors.

    The student alone would not do: after a few misses it stops trusting the name. But it steers away from
    texts like those misses.
    """
    picks: list[int] = []
    for label in view.rng.permutation(list(sought))[np.arange(count) % len(sought)].tolist():
        scores = partial(_scores, label, sought[label], len(names))
        [pick] = ByScore(scores).select(view, 1).tolist()
        view.reasons[pick] = f"No answer uses {names[label]} yet, and this text may be an example."
        view.open, view.pending = view.open[view.open != pick], np.append(view.pending, pick)
        picks.append(pick)
    return picks


def _scores(label: int, name: np.ndarray, labels: int, view: View) -> np.ndarray:
    chances = view.task.by_label(view.beliefs.marginals.values).reshape(-1, labels)[:, label]
    likeness = view.vectors.values @ name
    return np.asarray(
        logit(chances.clip(_SUREST, 1 - _SUREST)) + NAME_WEIGHT * likeness / (likeness.std() or 1)
    )
