"""A second opinion on a text's class, from its words alone.

Asked texts are those that the student finds hardest, so its own view of them is weak. Naive Bayes, taught by
the student's labels for the open texts, goes wrong on other texts than the student does.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np
import regex
from scipy.sparse import csr_array

from dreamlabel.core.items import Passage
from dreamlabel.loop.quality.snapshot import Snapshot

WEIGHT = 3.0  # against the student's logits, over the root of a text's number of words
CHARACTERS = 2000  # that are read of a text
_WORD = regex.compile(r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]+|\S", regex.VERSION1)


def word_logits(shot: Snapshot) -> np.ndarray:
    """(answers, labels), each from its own fold's student and the other folds' answers. No text gives 0."""
    bags = _bags([*shot.passages, *shot.sample.passages])
    answered, sampled, sample = bags[: len(shot)], bags[len(shot) :], shot.sample.vectors
    usual, logits = bags.sum(axis=0) / max(1, bags.sum()), np.zeros(shot.targets.values.shape)
    for fold, student in zip(shot.cross_fit.folds, shot.cross_fit.students(), strict=True):
        places = shot.places_of(fold)
        guessed = student.believe(sample).best.values[:, None] == np.arange(len(shot.labels))
        others = np.setdiff1d(np.arange(len(shot)), places)
        # Smoothed towards the usual words, so that a rare label is neither favoured nor ruled out.
        counts = sampled.T @ guessed + answered[others].T @ shot.targets.values[others]
        counts = counts + len(usual) * usual[:, None]
        logits[places] = answered[places] @ np.log(counts / counts.sum(axis=0))
    return np.asarray(WEIGHT * logits / np.sqrt(np.maximum(1, answered.sum(axis=1)))[:, None])


def _bags(passages: Sequence[Passage]) -> csr_array:
    """(texts, words) of 0 and 1, for the words that are in two texts or more."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    rows = [[numbers[word] for word in _words(passage.text)] for passage in passages]
    columns = np.array([number for row in rows for number in row], int)
    offsets = np.cumsum([0, *map(len, rows)])
    bags = csr_array((np.ones(len(columns)), columns, offsets), shape=(len(rows), len(numbers)))
    return bags[:, np.flatnonzero(bags.sum(axis=0) > 1)]


def _words(text: str) -> list[str]:
    return list(dict.fromkeys(_WORD.findall(text[:CHARACTERS].lower())))
