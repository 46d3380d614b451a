"""The guesses that a tuned model learns beside the answers."""

import numpy as np

from dreamlabel.core.ragged import Ragged
from dreamlabel.loop.decider import Decider
from dreamlabel.students.advice import Advised
from dreamlabel.students.base import Student

MOST = 10_000  # passages
SURE = 0.8  # the probability below which a row is left unknown


def trusted_items(decider: Decider) -> np.ndarray:
    """Open items that a source has guessed which the answers bear out."""
    guesses = decider.pool.guesses
    advice = decider.advised_by(guesses.sources).advice
    items = {index for source in (advice.trusted if advice else ()) for index in guesses.by_source[source]}
    return (
        np.random.default_rng(decider.seed)
        .permutation(np.setdiff1d(list(items), decider.answered))[:MOST]
        .astype(int)
    )


def guessed_lessons(decider: Decider, student: Student, items: np.ndarray) -> tuple[np.ndarray, Ragged]:
    """Those that teach something, labelled by the student and the guesses together."""
    advice = decider.advised_by(decider.pool.guesses.sources).advice
    assert advice is not None
    beliefs = Advised(student, advice).believe(decider.pool.vectors.take(items))
    chances = beliefs.marginals.values
    is_best = beliefs.best.values[:, None] == np.arange(chances.shape[1])
    is_sure = chances[is_best] >= SURE
    kept = np.flatnonzero(beliefs.best.like(is_sure).max())
    return items[kept], beliefs.best.like(is_best | ~is_sure[:, None]).take(kept)
