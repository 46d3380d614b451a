"""How much of some texts each label makes up: what was answered, and what the corrected model expects."""

import numpy as np
from scipy.special import logit

from dreamlabel.loop.quality.assessment import Share
from dreamlabel.loop.quality.evidence import Evidence, Group
from dreamlabel.loop.quality.sampling import Sample
from dreamlabel.loop.quality.scores import interval_of
from dreamlabel.numerics.odds import DRAWS, bin_of, chances
from dreamlabel.students.claims import Claims

USUAL_USES = 2  # of each label, added to a group's, so that a small one does not seem to lean far
LEAST_EXPLAINED, MOST_LEANING = 0.2, 3.0


def shares(
    evidence: Evidence, known: np.ndarray, texts: int, sample: Sample | None, within: np.ndarray | None = None
) -> dict[str, Share]:
    """Among so many `texts`, whose answers use each label `known` times and whose rest the sample stands for.

    If they are a group, `within` marks the answers that lie in it.
    """
    shot, counts = evidence.shot, np.tile(known.astype(float), (DRAWS, 1))
    if sample is not None:
        counts += _among_open(evidence, sample, within)
    whole = texts if shot.task.name == "multilabel" else counts.sum(axis=1, keepdims=True).clip(1e-12)
    pairs = zip(shot.labels, counts.T, (counts / whole).T, strict=True)
    return {label: Share(interval_of(count), interval_of(share)) for label, count, share in pairs}


def _leaning(evidence: Evidence, claims: Claims, sample: Sample) -> np.ndarray:
    """An unsure model sees only part of a group's lean: as much as it explains of the label's variance."""

    def means(claims: Claims, sample: Sample, power: int = 1) -> np.ndarray:
        count, weights = len(evidence.shot.labels), sample.weights
        sums = sum(
            np.bincount(each.labels, each.probabilities**power * weights[each.items], count)
            for each in claims
        )
        return np.clip(sums / max(weights @ sample.vectors.lengths, 1e-12), 1e-6, 1 - 1e-6)

    usual, squares = (means(evidence.sample_claims, evidence.shot.sample, power) for power in (1, 2))
    explained, uses = (
        (squares - usual**2) / (usual * (1 - usual)),
        len(sample.vectors.values) * usual * (1 - usual),
    )
    seen = logit(usual + uses / (uses + USUAL_USES) * (means(claims, sample) - usual)) - logit(usual)
    return np.asarray((seen / explained.clip(LEAST_EXPLAINED)).clip(-MOST_LEANING, MOST_LEANING))


def _among_open(evidence: Evidence, sample: Sample, within: np.ndarray | None) -> np.ndarray:
    """(draws, labels). To the calibration's doubt come the luck of each text, and that of the sample."""
    shot, weights = evidence.shot, sample.weights
    claims = shot.decided(shot.student, sample.vectors).claims(shot.task)
    odds = evidence.odds(None if within is None else Group(within, _leaning(evidence, claims, sample)))
    right, _, missed = evidence.expect(claims, weights, odds)
    expected, luck = np.zeros((2, len(weights), len(shot.labels)))
    for events, draws in zip(claims, odds, strict=True):
        chance = chances(draws.mean(axis=0))[events.labels, bin_of(events.probabilities)]
        np.add.at(expected, (events.items, events.labels), chance)
        np.add.at(luck, (events.items, events.labels), chance * (1 - chance))
    apart = np.square(expected - weights @ expected / weights.sum())
    variance = (weights * sample.copies) @ luck + (weights * (weights - sample.copies).clip(0)) @ apart
    mean = (right + missed).clip(1e-9)
    scale = (variance / mean.mean(axis=0)).clip(1e-9)
    counts = np.random.default_rng(shot.seed).gamma(mean / scale, scale)
    if shot.task.has_background:
        return np.asarray(counts.clip(max=np.inf if shot.task.by_word else weights.sum()))
    return np.asarray(counts * (mean.sum(axis=1) / counts.sum(axis=1).clip(1e-12))[:, None])
