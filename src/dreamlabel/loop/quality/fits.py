"""The fits behind an assessment. Each function yields after a fit, so that other work can come between."""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from dreamlabel.loop.quality.assessment import STABILITY_WINDOW
from dreamlabel.loop.quality.snapshot import Snapshot
from dreamlabel.students.base import Student
from dreamlabel.students.claims import Labellings

FOLDS, FOLDS_OF_MANY, MANY = 5, 3, 2000  # among many answers a third is hardly missed, and fits are slow
FIRST_POINT = 10  # answers
POINTS = 1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4  # of the answers so far


class Fold(NamedTuple):
    places: np.ndarray
    student: Student  # it has learnt every answer but those


class Stage(NamedTuple):
    """A student of only the first answers."""

    on_later: Labellings | None  # None if there are no later answers
    on_sample: Labellings


def cross_fit(shot: Snapshot) -> Generator[None, None, tuple[list[Fold], Labellings]]:
    """Labellings for every answer, each by a student that started untrained and never saw it."""
    shuffled = np.random.default_rng(shot.seed).permutation(len(shot))
    dealt = shuffled[np.argsort(shot.is_audit[shuffled], kind="stable")]
    count, folds, parts = FOLDS if len(shot) <= MANY else FOLDS_OF_MANY, [], []
    for places in (dealt[first::count] for first in range(count)):
        student = shot.taught(shot.untrained, np.setdiff1d(dealt, places))
        folds.append(Fold(places, student))
        parts.append(Labellings.of(student.believe(shot.vectors_at(places))))
        yield
    joined = Labellings.joined(parts)
    return folds, joined.take(np.argsort(np.concatenate([fold.places for fold in folds])))


def replay(shot: Snapshot) -> Generator[None, None, dict[int, Stage]]:
    """The stages by their number of answers, up to all of them."""
    sizes = {round(share * len(shot)) for share in POINTS} | {len(shot) - STABILITY_WINDOW}
    student, sample, stages = shot.untrained, shot.vectors.take(shot.sample), {}
    for size in sorted({size for size in sizes if size >= FIRST_POINT} | {len(shot)}):
        student, later = shot.taught(student, np.arange(size)), np.arange(size, len(shot))
        on_later = Labellings.of(student.believe(shot.vectors_at(later))) if len(later) else None
        stages[size] = Stage(on_later, Labellings.of(student.believe(sample)))
        yield
    return stages
