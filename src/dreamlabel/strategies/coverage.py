"""Ask for the item that brings the most doubted material nearer to an answer.

A candidate c scores  sum_r weight(r) * max(0, reach(c, r) - covered(r)) / cost(c)  over sampled references r,
where covered(r) is the best reach of anything answered, pending or already picked for the batch.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dreamlabel.core.ragged import Ragged
from dreamlabel.strategies.scoring import slices
from dreamlabel.strategies.selection import top, unit
from dreamlabel.strategies.view import View

READING_COST = 5  # what turning to a new passage costs, in words
CANDIDATE_SAMPLE = 1000  # passages
DOUBTED = 0.1  # a word with less doubt than this teaches nothing new
MOST_ANSWERED_ROWS = 6000  # beyond this many, a sample stands for them, so that a round stays quick


@dataclass(eq=False)
class Coverage:
    """One round's candidates and how far each one reaches."""

    candidates: np.ndarray  # (candidates,) indices into the pool
    costs: np.ndarray  # (candidates,)
    probes: Ragged  # the unit vectors through which each candidate reaches
    answered: np.ndarray  # unit vectors of what is answered or pending
    reach: np.ndarray  # (candidates, references)
    covered: np.ndarray  # (references,)
    weights: np.ndarray  # (references,)

    def gains(self) -> np.ndarray:
        return np.maximum(self.reach - self.covered, 0) @ self.weights / self.costs

    def pick(self, count: int, score: Callable[[], np.ndarray], rng: np.random.Generator) -> np.ndarray:
        """Greedily by `score`, which is asked again once each pick has been counted as covering."""
        left, picks = np.ones(len(self.candidates), bool), []
        for _ in range(count):
            choices = np.flatnonzero(left)
            best = choices[top(score()[choices], 1, rng)[0]]
            left[best] = False
            self.covered = np.maximum(self.covered, self.reach[best])
            picks.append(best)
        return self.candidates[picks]


def coverage(view: View, count: int) -> np.ndarray:
    """The most doubted material brought nearer to an answer, for its cost."""
    found = survey(view, count)
    return found.pick(count, found.gains, view.rng)


def survey(view: View, count: int, effort: float = 1) -> Coverage:
    """Draw the candidates for a batch of `count`, and references. `effort` scales both samples."""
    return (_survey_words if view.task.by_word else _survey_documents)(view, count, effort)


def passage_costs(view: View) -> np.ndarray:
    """What each item of the pool costs to answer, by default in words or in documents."""
    if view.costs is not None:
        return view.costs
    return (view.vectors.lengths if view.asked is None else view.asked) + (
        READING_COST if view.task.by_word else 0
    )


def _survey_documents(view: View, count: int, effort: float) -> Coverage:
    """Half the candidates are the most doubted and half are random; references weigh as their doubt."""
    doubts, half = view.beliefs.doubts, max(count, round(96 * effort))
    candidates = np.union1d(view.open[top(doubts[view.open], half, view.rng)], view.sample(half))
    references = view.sample(max(2 * count, round(512 * effort)))
    probes = Ragged.from_rows(unit(view.vectors.values[candidates]))
    return _measure(view, candidates, probes, references, doubts[references], lambda cos: np.exp(2 * cos))


def _survey_words(view: View, count: int, effort: float) -> Coverage:
    """References are words drawn by their doubt, and a passage reaches them through its doubted words."""
    doubts = view.beliefs.doubts
    worth = view.beliefs.position_entropies.sum() / passage_costs(view)
    # The very top of a large pool is all odd fragments, so candidates are the best of a bounded sample.
    sample = view.sample(max(4 * count, CANDIDATE_SAMPLE))
    candidates = sample[top(worth[sample], max(2 * count, round(150 * effort)), view.rng)]

    words = view.vectors.rows(view.open)
    # The largest of weight / Exp(1) are a weighted sample without replacement.
    keys = doubts[words] / view.rng.exponential(size=len(words))
    references = words[top(keys, round(1500 * effort), view.rng)]

    own = view.vectors.like(doubts).take(candidates)
    doubted = ~(own.values < np.minimum(DOUBTED, own.max())[own.owners])
    rows = view.vectors.rows(candidates)[doubted]
    probes = Ragged.from_lengths(unit(view.vectors.values[rows]), np.bincount(own.owners[doubted]))
    weights = np.ones(len(references))
    return _measure(view, candidates, probes, references, weights, lambda cos: np.maximum(cos, 0) ** 2)


def _measure(
    view: View,
    candidates: np.ndarray,
    probes: Ragged,
    references: np.ndarray,
    weights: np.ndarray,
    kernel: Callable[[np.ndarray], np.ndarray],
) -> Coverage:
    targets = unit(view.vectors.values[references]).T
    answered = unit(view.vectors.values[_answered_rows(view)])
    return Coverage(
        candidates,
        passage_costs(view)[candidates],
        probes,
        answered,
        reach=kernel(_nearest(probes, targets)),
        covered=kernel((answered @ targets).max(axis=0, initial=-1)),
        weights=weights.astype(np.float32),
    )


def _nearest(probes: Ragged, targets: np.ndarray) -> np.ndarray:
    """(candidates, references) of best cosines, in slices, since a long sequence has very many probes."""
    parts = slices(targets.shape[1], len(probes.values))
    return np.hstack([probes.like(probes.values @ targets[:, part]).max() for part in parts])


def _answered_rows(view: View) -> np.ndarray:
    rows = view.vectors.rows(view.labelled)
    if view.task.by_word:
        rows = rows[~view.targets.values.all(axis=1)]
    if len(rows) > MOST_ANSWERED_ROWS:
        rows = view.rng.choice(rows, MOST_ANSWERED_ROWS, replace=False)
    return np.concatenate([rows, view.vectors.rows(view.pending)])
