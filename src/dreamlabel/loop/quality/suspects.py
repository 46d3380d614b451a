"""Likely mistakes: the answers that a model which has not seen them believes least."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from dreamlabel.loop.quality.assessment import Suspect
from dreamlabel.loop.quality.snapshot import Snapshot
from dreamlabel.loop.quality.word_counts import word_logits

MOST_SUSPECTS = 100
# The odds against an answer that make it worth a look. Among many words, one is easily disputed by chance.
DOCUMENT_ODDS, WORD_ODDS = 3, 20
_TINY = 1e-300


def suspects(shot: Snapshot) -> list[Suspect]:
    """An answer is as doubtful as its worst row. Unjudged words allow every state, so none is doubted.

    A label that was added after an answer is taken as absent here, so that its likeliest uses are listed.
    """
    task, best, chances = shot.task, shot.held_out.best, shot.held_out.marginals
    pairs = zip(shot.answers, shot.passages, strict=True)
    allowed = np.concatenate(
        [task.target(replace(own, unknown_labels=()), part, shot.labels) for own, part in pairs]
    )
    if task.name == "classify":
        chances = softmax(np.log(chances.astype(float) + _TINY) + word_logits(shot), axis=1)
        best = best.like(chances.argmax(axis=1))
    rows = np.arange(len(allowed))
    for_answer, for_model = (chances * allowed).max(axis=1).astype(float), chances[rows, best.values]
    odds = best.like(np.where(allowed[rows, best.values], 0, for_model / (for_answer + _TINY))).max()
    least, found = WORD_ODDS if task.by_word else DOCUMENT_ODDS, []
    for place in np.argsort(-odds, kind="stable")[: min(MOST_SUSPECTS, (odds >= least).sum())].tolist():
        value, ranges = shot.value_at(place, best[place]), shot.answers[place].ranges
        score = float(odds[place] / (1 + odds[place]))
        found.append(
            Suspect(int(shot.order[place]), score, value if ranges is None else task.clip(value, ranges))
        )
    return found
