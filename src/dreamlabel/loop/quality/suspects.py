"""Likely mistakes: the answers that a model which has not seen them believes least."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from dreamlabel.loop.quality.assessment import Suspect
from dreamlabel.loop.quality.fits import Fold
from dreamlabel.loop.quality.snapshot import Snapshot
from dreamlabel.loop.quality.wording import word_logits
from dreamlabel.students.claims import Labellings

MOST_SUSPECTS = 100
# The odds against an answer that make it worth a look. Among many words, one is easily disputed by chance.
DOCUMENT_ODDS, WORD_ODDS = 3, 20
_TINY = 1e-300


def suspects(shot: Snapshot, folds: Sequence[Fold], held_out: Labellings) -> list[Suspect]:
    """An answer is as doubtful as its worst row. Unjudged words allow every state, so none is doubted."""
    task, allowed, best, chances = shot.task, shot.targets.values, held_out.best, held_out.marginals
    if task.name == "classify":
        chances = softmax(np.log(chances.astype(float) + _TINY) + word_logits(shot, folds), axis=1)
        best = best.like(chances.argmax(axis=1))
    rows = np.arange(len(allowed))
    for_answer, for_model = (chances * allowed).max(axis=1).astype(float), chances[rows, best.values]
    odds = best.like(np.where(allowed[rows, best.values], 0, for_model / (for_answer + _TINY))).max()
    least, found = WORD_ODDS if task.by_word else DOCUMENT_ODDS, []
    for place in np.argsort(-odds, kind="stable")[: min(MOST_SUSPECTS, (odds >= least).sum())].tolist():
        value, ranges = task.value(best[place], shot.passages[place], shot.labels), shot.answers[place].ranges
        score = float(odds[place] / (1 + odds[place]))
        found.append(
            Suspect(int(shot.order[place]), score, value if ranges is None else task.clip(value, ranges))
        )
    return found
