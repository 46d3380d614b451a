"""Ask for the answer that would leave the student surest of the pool (Roy and McCallum 2001).

score(x) = risk now - sum_y P(y | x) risk(the student that has also learnt (x, y)), in a tractable form: x
runs over the `candidates` with the most entropy, y over its `paths` best labellings, renormalised, the risk
is summed over `references` random items, and learning is `steps` steps from the present weights.
"""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.special import softmax, wrightomega

from dreamlabel.core.ragged import Ragged
from dreamlabel.strategies import laplace
from dreamlabel.strategies.parameters import Paths, References
from dreamlabel.strategies.paths import lattice_of
from dreamlabel.strategies.scoring import over_pool, shortlist, slices
from dreamlabel.strategies.view import View
from dreamlabel.students.base import Student
from dreamlabel.students.heads import Head

Trials = Annotated[int, Field(ge=1, le=1000)]
Steps = Annotated[int, Field(ge=1, le=100)]


def error_reduction(
    view: View, *, candidates: Trials = 20, references: References = 100, paths: Paths = 3, steps: Steps = 5
) -> np.ndarray:
    """The item whose answer is expected to remove the most errors from the pool.

    The risk of a reference is 1 - P(y*).
    """
    return _reductions(view, False, candidates, references, paths, steps)


def log_error_reduction(
    view: View, *, candidates: Trials = 20, references: References = 100, paths: Paths = 3, steps: Steps = 5
) -> np.ndarray:
    """The item whose answer is expected to remove the most uncertainty from the pool.

    The risk of a reference is its entropy.
    """
    return _reductions(view, True, candidates, references, paths, steps)


def _reductions(
    view: View, log: bool, candidates: int, references: int, paths: int, steps: int
) -> np.ndarray:
    items, sample = shortlist(view, candidates), view.sample(references)
    if isinstance(view.student, Head):
        return over_pool(view, items, _by_update(view, view.student, log, items, sample, paths))
    judged = view.vectors.take(sample)

    def risk(student: Student) -> float:
        beliefs = student.believe(judged)
        return float((beliefs.entropy if log else 1 - beliefs.top(1)).sum())

    now = risk(view.student)
    return over_pool(view, items, [now - _after_refits(view, item, risk, paths, steps) for item in items])


def _after_refits(view: View, item: int, risk: Callable[[Student], float], paths: int, steps: int) -> float:
    labellings, scores = lattice_of(view.student.believe(view.vectors.take(np.array([item])))).n_best(paths)
    vectors, known = view.vectors.take(np.append(view.labelled, item)), view.targets
    expected = 0.0
    for chance, states in zip(softmax(scores[0]), labellings, strict=True):
        if chance > 0:
            imagined = states[:, None] == np.arange(known.values.shape[1])
            targets = Ragged.from_lengths(np.vstack([known.values, imagined]), [*known.lengths, len(states)])
            expected += chance * risk(view.student.fit(vectors, targets, steps=steps))
    return expected


def _by_update(
    view: View, head: Head, log: bool, items: np.ndarray, references: np.ndarray, paths: int
) -> np.ndarray:
    """A linear head needs no refit: the earlier answers act on it through their Gaussian posterior."""
    own, others = laplace.inputs(view, items), laplace.inputs(view, references)
    logits, judged = head.logits(view.vectors.take(items)), head.logits(view.vectors.take(references)).T
    covariances = laplace.covariances(view, items)
    if not laplace.are_independent(view):
        return _softmax_reductions(own, others, logits, judged, np.stack(list(covariances), 1), log, paths)
    # A sigmoid is a softmax over the logits -f/2 and f/2, each with half the variance.
    halves = np.array([-0.5, 0.5])
    each = [
        _softmax_reductions(
            own, others, np.outer(f, halves), np.outer(halves, g), np.stack([solved / 2] * 2, 1), log, paths
        )
        for f, g, solved in zip(logits.T, judged, covariances, strict=True)
    ]
    return np.mean(each, axis=0)


def _softmax_reductions(
    own: np.ndarray,  # (candidates, inputs)
    others: np.ndarray,  # (references, inputs)
    logits: np.ndarray,  # (candidates, labels)
    judged: np.ndarray,  # (labels, references): their logits
    solved: np.ndarray,  # (candidates, labels, inputs): K^-1 x
    log: bool,
    paths: int,
) -> np.ndarray:
    answers = np.argsort(-logits, axis=1)[:, :paths]
    chances = softmax(np.take_along_axis(logits, answers, axis=1), axis=1)
    truths = answers[..., None] == np.arange(len(judged))
    variances = np.einsum("cmd,cd->cm", solved, own)
    errors = settled_errors(logits[:, None], variances[:, None], truths).astype(own.dtype)
    judged, risks = judged.astype(own.dtype), np.empty(answers.shape)
    for part in slices(len(own), answers.shape[1] * judged.size):
        reach = (solved[part].reshape(-1, own.shape[1]) @ others.T).reshape(-1, 1, *judged.shape)
        risks[part] = _risk(judged + errors[part, ..., None] * reach, log)
    return _risk(judged, log) - (chances * risks).sum(axis=1)


def settled_errors(logits: np.ndarray, variances: np.ndarray, truths: np.ndarray) -> np.ndarray:
    """truth - q, where q = softmax(logits + variances * (truth - q)) is the belief after learning the truth.

    One Newton step on the weights overshoots badly on a surprising answer, so this is solved in full. With z
    the log normaliser and omega Wright's function, variance * q = omega(log variance + logit + variance *
    truth - z). The sum of q is convex and falling in z, so Newton's method rises to the root from any z at
    which the sum is at least one.
    """
    variances = np.maximum(variances, 1e-9, dtype=float)
    pushed = logits + variances * truths
    z = (pushed - variances).max(axis=-1, keepdims=True)
    while True:
        q = wrightomega(np.log(variances) + pushed - z) / variances
        excess = q.sum(axis=-1, keepdims=True) - 1
        if not (excess > 1e-6).any():
            return truths - q
        z = z + excess / (q / (1 + variances * q)).sum(axis=-1, keepdims=True)


def _risk(logits: np.ndarray, log: bool) -> np.ndarray:
    """(..., labels, references) -> (...)."""
    shifted = logits - logits.max(axis=-2, keepdims=True)
    weights = np.exp(shifted)
    totals = weights.sum(axis=-2)
    each = np.log(totals) - (weights * shifted).sum(axis=-2) / totals if log else 1 - 1 / totals
    return each.sum(axis=-1, dtype=float)
