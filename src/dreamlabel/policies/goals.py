"""What an episode is scored on. Each score runs from 0 to 1."""

from typing import Literal

import numpy as np

from dreamlabel.core.metrics import state_score
from dreamlabel.core.ragged import Ragged
from dreamlabel.strategies.view import View
from dreamlabel.students.decision import RARE

Goal = Literal["accuracy", "rare", "pool", "find"]


def goal_of(view: View) -> Goal:
    """The project's own. Guesses are about its pool, and a label is lifted only if it is rare."""
    if view.is_advised:
        return "pool"
    return "rare" if view.lifts is not None and view.lifts.any() else "accuracy"


def score(goal: Goal, view: View, truth: Ragged, exam: np.ndarray) -> float:
    """`truth` has the right targets for all the view's items, and those of the `exam` cannot be asked."""
    is_answered = np.isin(np.arange(len(truth)), view.labelled)
    if goal == "find":
        has = _by_label(view, truth.values)
        has = has[:, np.where(has.any(axis=0), has.sum(axis=0), np.inf).argmin()]
        return float(has[is_answered].sum() / max(1, has.sum()))
    # A labelled pool has people's answers where there are any, and predictions for the rest.
    items = np.append(view.open, view.labelled) if goal == "pool" else exam
    if goal != "accuracy" and not view.task.by_word:
        has = _by_label(view, truth.values)
        if goal == "rare" or (has.mean(axis=0) < RARE / has.shape[1]).any():
            chances = np.where(is_answered[:, None], has, _by_label(view, view.beliefs.marginals.values))
            return _mean_average_precision(has[items], chances[items])
    rows = truth.rows(items)
    rows = rows[truth.values[rows].sum(axis=1) == 1]
    states = np.where(is_answered[truth.owners], truth.values.argmax(axis=1), view.beliefs.best.values)
    return state_score(view.task, truth.values[rows], states[rows])


def _by_label(view: View, rows: np.ndarray) -> np.ndarray:
    return view.task.by_label(rows).reshape(len(view.vectors), -1)


def _mean_average_precision(has: np.ndarray, chances: np.ndarray) -> float:
    """Over the labels that occur. It needs no cut, which for a rare label only the real student sets."""
    ranked = np.take_along_axis(has, np.argsort(-chances, axis=0, kind="stable"), axis=0)[:, has.any(axis=0)]
    precisions = ranked.cumsum(axis=0) / np.arange(1, len(ranked) + 1)[:, None]
    return float(((precisions * ranked).sum(axis=0) / ranked.sum(axis=0)).mean()) if ranked.size else 0.0
