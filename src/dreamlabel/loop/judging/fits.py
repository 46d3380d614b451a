"""The fits behind an assessment. Each function yields after a fit, so that other work can come between."""

from collections.abc import Generator

import numpy as np

from dreamlabel.core.ragged import Ragged
from dreamlabel.loop.assessment import STABILITY_WINDOW
from dreamlabel.loop.judging.claims import Guesses
from dreamlabel.loop.judging.snapshot import Snapshot

FOLDS = 5
FIRST_POINT = 10  # answers
POINTS = 1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4  # of the answers so far


def cross_fit(shot: Snapshot) -> Generator[None, None, Guesses]:
    """Guesses for every answer, each by a student that started untrained and never saw it."""
    shuffled = np.random.default_rng(shot.seed).permutation(len(shot))
    dealt = shuffled[np.argsort(shot.is_audit[shuffled], kind="stable")]
    folds, parts = [dealt[fold::FOLDS] for fold in range(min(FOLDS, len(shot)))], []
    for fold in folds:
        student = shot.taught(shot.untrained, np.setdiff1d(dealt, fold))
        parts.append(Guesses.of(student.believe(shot.vectors_at(fold))))
        yield
    best = Ragged.from_lengths(
        np.concatenate([part.best.values for part in parts]),
        np.concatenate([part.best.lengths for part in parts]),
    )
    joined = Guesses(best, np.concatenate([part.marginals for part in parts]))
    return joined.take(np.argsort(np.concatenate(folds)))


def replay(
    shot: Snapshot, sizes: list[int]
) -> Generator[None, None, dict[int, tuple[Guesses | None, Guesses]]]:
    """For a student of so many first answers: its guesses for the later ones, and for the sample."""
    student, sample, found = shot.untrained, shot.vectors.take(shot.sample), {}
    for size in sizes:
        student = shot.taught(student, np.arange(size))
        later = np.arange(size, len(shot))
        found[size] = (
            Guesses.of(student.believe(shot.vectors_at(later))) if len(later) else None,
            Guesses.of(student.believe(sample)),
        )
        yield
    return found


def sizes_for(answers: int) -> list[int]:
    sizes = {round(share * answers) for share in POINTS} | {answers - STABILITY_WINDOW}
    return sorted({size for size in sizes if size >= FIRST_POINT} | {answers})
