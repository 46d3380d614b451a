"""The fits behind an assessment. Each function yields after a fit, so that other work can come between."""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from dreamlabel.core.ragged import Ragged
from dreamlabel.loop.quality.assessment import STABILITY_WINDOW
from dreamlabel.loop.quality.claims import Guesses
from dreamlabel.loop.quality.snapshot import Snapshot
from dreamlabel.students.base import Student

FOLDS, FOLDS_OF_MANY, MANY = 5, 3, 2000  # among many answers a third is hardly missed, and fits are slow
FIRST_POINT = 10  # answers
POINTS = 1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4  # of the answers so far


class Fold(NamedTuple):
    places: np.ndarray
    student: Student  # it has learnt every answer but those


class Stage(NamedTuple):
    """A student of only the first answers."""

    on_later: Guesses | None  # None if there are no later answers
    on_sample: Guesses


def cross_fit(shot: Snapshot) -> Generator[None, None, tuple[list[Fold], Guesses]]:
    """Guesses for every answer, each by a student that started untrained and never saw it."""
    shuffled = np.random.default_rng(shot.seed).permutation(len(shot))
    dealt = shuffled[np.argsort(shot.is_audit[shuffled], kind="stable")]
    count, folds, parts = FOLDS if len(shot) <= MANY else FOLDS_OF_MANY, [], []
    for places in (dealt[first::count] for first in range(count)):
        student = shot.taught(shot.untrained, np.setdiff1d(dealt, places))
        folds.append(Fold(places, student))
        parts.append(Guesses.of(student.believe(shot.vectors_at(places))))
        yield
    best = Ragged.from_lengths(
        np.concatenate([part.best.values for part in parts]),
        np.concatenate([part.best.lengths for part in parts]),
    )
    joined = Guesses(best, np.concatenate([part.marginals for part in parts]))
    return folds, joined.take(np.argsort(np.concatenate([fold.places for fold in folds])))


def replay(shot: Snapshot) -> Generator[None, None, dict[int, Stage]]:
    """The stages by their number of answers, up to all of them."""
    sizes = {round(share * len(shot)) for share in POINTS} | {len(shot) - STABILITY_WINDOW}
    student, sample, stages = shot.untrained, shot.vectors.take(shot.sample), {}
    for size in sorted({size for size in sizes if size >= FIRST_POINT} | {len(shot)}):
        student, later = shot.taught(student, np.arange(size)), np.arange(size, len(shot))
        on_later = Guesses.of(student.believe(shot.vectors_at(later))) if len(later) else None
        stages[size] = Stage(on_later, Guesses.of(student.believe(sample)))
        yield
    return stages
