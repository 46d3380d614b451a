"""Precision against the share of predictions that is taken, from the answers alone."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, ndtr

from dreamlabel.core.precision import FEWEST_RANDOM, Cut, Cuts, Z
from dreamlabel.loop.quality.evidence import Evidence
from dreamlabel.loop.quality.snapshot import Snapshot
from dreamlabel.numerics.odds import bin_of, chances
from dreamlabel.students.claims import Chances, Labellings
from dreamlabel.students.decision import Decision
from dreamlabel.students.familiarity import Familiarity, points_of
from dreamlabel.students.promise import Promise

STEPS = 100
BATCH = 1000  # the promise allows for the luck of so many new predictions, or of the project's if fewer
_ROUNDING = 1e-5  # a cut is some text's own confidence, which saving the model may round down


class Events(NamedTuple):
    said: Chances
    confidences: np.ndarray


def promise_of(shot: Snapshot) -> Promise:
    audited = int(shot.is_audit.sum())
    if (len(shot) if shot.is_census else audited) < FEWEST_RANDOM:
        return Promise(Cuts([], [], audited))
    evidence, decision = Evidence.of(shot), shot.decision
    answered = points_of(shot.cross_fit.vectors.take(shot.order))
    familiarity, is_familiar = _familiar(shot, np.arange(len(shot)), answered, points_of(shot.sample.vectors))
    held, unseen = (_rows(shot, each) for each in (evidence.held_out, evidence.on_sample))
    allowed, states = shot.targets, evidence.held_out.best.values
    is_wrong = allowed.like(~allowed.values[np.arange(len(states)), states]).max()
    if shot.task.name == "spans":  # states cannot show a wrong edge inside a word
        for at in np.flatnonzero(shot.is_whole & ~is_wrong).tolist():
            is_wrong[at] = shot.value_at(at, evidence.held_out.best[at]) != shot.answers[at].value
    is_judged = ~allowed.like(allowed.values.sum(axis=1) > 1).max()
    found = held.said._replace(probabilities=1.0 * ~is_wrong, is_judged=is_judged)
    rows, entities = _curve(evidence, held, found, unseen, is_familiar), []
    if shot.task.name == "spans":
        hits = evidence.claims.hits, evidence.sample_claims.hits
        held, unseen = (Events(each, decision.entity(each.probabilities)) for each in hits)
        entities = _curve(evidence, held, evidence.outcomes.hits, unseen, is_familiar)
    return Promise(Cuts(rows, entities, audited), familiarity)


def carried_over(
    promise: Promise,
    shot: Snapshot,
    decision: Decision,
    on_sample: Labellings,
    places: np.ndarray,
    answered: np.ndarray,
    sampled: np.ndarray,
) -> Promise:
    """For a tuned model, which has read the sample's first passages and some answers.

    Too few answers are held out from it for cuts of its own. But it did no worse on those than the quick
    model, so each cut takes the same share of the sample as that model's did.
    """
    quick = shot.on_sample.take(np.arange(len(sampled)))
    before, after = (
        shot.decision.confidences(shot.task, quick),
        decision.confidences(shot.task, on_sample.lifted(shot.task, decision.lifts)),
    )

    def moved(cuts: list[Cut], before: np.ndarray, after: np.ndarray) -> list[Cut]:
        if not (len(before) and len(after)):
            return []
        levels = [(before < cut.confidence).mean() for cut in cuts]
        return [
            replace(cut, confidence=float(np.quantile(after, level, method="higher")))
            for cut, level in zip(cuts, levels, strict=True)
        ]

    cuts = promise.cuts
    rows = moved(cuts.rows, before[0], after[0])
    entities = moved(cuts.entities, np.concatenate(before[1]), np.concatenate(after[1]))
    return Promise(Cuts(rows, entities, cuts.audited), _familiar(shot, places, answered, sampled)[0])


def _familiar(
    shot: Snapshot, places: np.ndarray, answered: np.ndarray, sampled: np.ndarray
) -> tuple[Familiarity, np.ndarray]:
    """From the points of these answers and of the sample's first passages. Also which are familiar."""
    groups = shot.targets.values.argmax(axis=1) if shot.task.name == "classify" else np.zeros(len(shot), int)
    ranks = np.argsort(shot.places_of(shot.cross_fit.items))  # a shuffle that a restart repeats
    mixed, own = np.argsort(ranks[places]), shot.sample.weights[: len(sampled)]
    weights = np.append(
        shot.weights[places[mixed]] * len(shot) / len(places), own * len(shot.sample.weights) / len(own)
    )
    familiarity, distances = Familiarity.among(answered[mixed], groups[places[mixed]], sampled, weights)
    distances[mixed] = distances[: len(mixed)].copy()
    return familiarity, distances <= familiarity.limit


def _rows(shot: Snapshot, said: Labellings) -> Events:
    """That a whole passage is right."""
    count = len(said.best)
    labels = said.best.values if shot.task.name == "classify" else np.zeros(count, int)
    events = Chances(np.arange(count), labels, said.chances, np.ones(count, bool))
    return Events(events, shot.decision.confidences(shot.task, said)[0])


def _curve(
    evidence: Evidence, held: Events, found: Chances, unseen: Events, is_familiar: np.ndarray
) -> list[Cut]:
    """What the answers judged is counted, and the rest is expected."""
    shot = evidence.shot
    said = Chances._make(map(np.append, held.said, unseen.said._replace(items=unseen.said.items + len(shot))))
    confidences = np.append(held.confidences, unseen.confidences)
    weights = np.append(shot.weights, shot.sample.weights)[said.items]
    taken = np.flatnonzero(is_familiar[said.items] & (weights > 0))
    if not len(taken):
        return []
    levels = np.linspace(0, 1, STEPS + 1)[:-1]
    cuts = np.unique(np.quantile(confidences[taken], levels, weights=weights[taken], method="inverted_cdf"))
    each = chances(evidence.draws(held.said, found, 1))[
        :, said.labels[taken], bin_of(said.probabilities[taken])
    ]
    is_known = np.pad(found.is_judged, (0, len(unseen.confidences)))[taken]
    each[:, is_known] = found.probabilities[taken[is_known]]
    above = weights[taken, None] * (confidences[taken, None] >= cuts)
    totals = above.sum(axis=0)
    precisions, counts = each @ above / totals, totals * min(1, BATCH / weights.sum())
    luck = np.random.default_rng(shot.seed).random(
        (len(each), 1)
    )  # one for all cuts, so that the curve is smooth
    doubted = betaincinv(precisions * counts + 0.5, (1 - precisions).clip(0) * counts + 0.5, luck)
    lows, estimates = np.quantile(doubted, [ndtr(-Z), 0.5], axis=0)
    found_cuts = np.column_stack([cuts - _ROUNDING, totals / weights.sum(), estimates, lows])
    return [Cut(*figures) for figures in found_cuts[::-1].tolist()]
