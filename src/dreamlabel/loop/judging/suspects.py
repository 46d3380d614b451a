"""Likely mistakes: the answers that a model which has not seen them believes least."""

import numpy as np

from dreamlabel.loop.assessment import Suspect
from dreamlabel.loop.judging.evidence import Evidence

MOST_SUSPECTS = 100
WORTH_A_LOOK = 0.5


def suspects(evidence: Evidence) -> list[Suspect]:
    """An answer is as doubtful as its worst row. Unjudged words allow every state, so none is doubted."""
    shot, guesses = evidence.snapshot, evidence.held_out
    allowed = shot.targets.values
    believed = (guesses.marginals * allowed).max(axis=1)
    is_disputed = ~allowed[np.arange(len(allowed)), guesses.best.values]
    doubt = is_disputed * (guesses.marginals.max(axis=1) - believed)
    scores = guesses.best.like(doubt).max()
    found = []
    for place in np.argsort(-scores, kind="stable")[:MOST_SUSPECTS].tolist():
        answer, value = shot.answers[place], evidence.values[place]
        if scores[place] >= WORTH_A_LOOK:
            value = value if answer.ranges is None else shot.task.clip(value, answer.ranges)
            found.append(Suspect(int(shot.order[place]), float(scores[place]), value))
    return found
