"""Looking for a first example of the labels that have none."""

from functools import partial

import numpy as np

from dreamlabel.strategies.selection import ByScore
from dreamlabel.strategies.view import View

GRACE = 2  # answers for each label, within which the usual questions find most labels and teach more
PATIENCE = 50  # answers, after which each doubling halves the hunt's share: the pool may hold no example


def hunts_among(answers: int, count: int, labels: int, *, has_model: bool) -> list[bool]:
    """Which of the next questions hunt. At first every second one does, and with no model all do."""
    numbers = np.arange(answers, answers + count) - (GRACE * labels if has_model else 0)
    every = 2 ** np.log2(np.maximum(2 * numbers / PATIENCE, 1)).astype(int) * (2 if has_model else 1)
    return ((numbers >= 0) & (numbers % every == 0)).tolist()


def hunt(view: View, labels: list[int], names: list[str], count: int) -> list[int]:
    """The open items likeliest to have these labels, which take turns."""
    if not count:
        return []
    rows = view.task.by_label(view.beliefs.marginals.values).reshape(-1, len(names))
    chances, picks = view.vectors.like(rows).max(), list[int]()
    for label in view.rng.permutation(labels)[np.arange(count) % len(labels)].tolist():
        [pick] = ByScore(partial(_column, chances, label)).select(view, 1).tolist()
        view.reasons[pick] = f"No answer uses {names[label]} yet, and this text may be an example."
        view.open, view.pending = view.open[view.open != pick], np.append(view.pending, pick)
        picks.append(pick)
    return picks


def _column(chances: np.ndarray, label: int, _: View) -> np.ndarray:
    return chances[:, label]
