"""An assessment from start to end. It yields after each fit, so that other work can come between."""

from collections.abc import Generator

import numpy as np

from dreamlabel.loop.audit import FEWEST_AUDITED
from dreamlabel.loop.quality.assessment import Assessment, Quality, SourceQuality, Suspect
from dreamlabel.loop.quality.confusions import label_counts
from dreamlabel.loop.quality.cuts import promise_of
from dreamlabel.loop.quality.evidence import Evidence
from dreamlabel.loop.quality.scores import scores, unlearnt, with_estimates
from dreamlabel.loop.quality.snapshot import Snapshot
from dreamlabel.loop.quality.sources import source_quality
from dreamlabel.loop.quality.suspects import suspects
from dreamlabel.loop.quality.trend import Trend, replay

Assessing = Generator[None, None, tuple[Assessment, list[Suspect]]]


def unassessed(answers: int, no_model: str | None) -> Assessment:
    lacking = f"There is no model yet: {no_model}." if no_model else _too_few(0)
    return Assessment(answers, None, lacking, [], None, None)


def assess(shot: Snapshot) -> Assessing:
    if (answers := len(shot)) < FEWEST_AUDITED:
        return Assessment(answers, None, lacking_in(shot), [], None, None), []
    for _ in shot.cross_fit.students():
        yield
    doubted, sources = suspects(shot.hearing), dict[str, SourceQuality]()
    yield
    for source in shot.sources:
        sources |= {source: found} if (found := source_quality(shot, source)) else {}
        yield
    trend = Trend(shot, (yield from replay(shot)))
    for _ in shot.decider.afresh.cross_fit.students():
        yield
    shot = shot.afresh
    evidence, task = Evidence.of(shot), shot.task
    pairs = (
        (shot.answers[at].value, shot.value_at(at, evidence.held_out.best[at]))
        for at in np.flatnonzero(shot.is_whole).tolist()
    )
    counts, cuts = label_counts(task, shot.labels, pairs), promise_of(shot).cuts
    if lacking := lacking_in(shot):
        return Assessment(
            answers, None, lacking, [], None, trend.stability(), cuts, unlearnt(counts), sources
        ), doubted
    yield
    tallies = evidence.of_project()
    (score, overall), counts = scores(task, tallies, shot.seed), with_estimates(counts, tallies, shot.seed)
    quality = Quality(**vars(score), audited=int(shot.is_audit.sum()), labels=counts, overall=overall)
    yield
    curve, forecast = trend.curve(score), trend.forecast(score)
    return Assessment(
        answers, quality, None, curve, forecast, trend.stability(), cuts, unlearnt(counts), sources
    ), doubted


def lacking_in(shot: Snapshot) -> str | None:
    """Why the answers support no figure."""
    if shot.is_census:
        return None
    audited = np.flatnonzero(shot.is_audit)
    if len(audited) < FEWEST_AUDITED:
        is_new = any(answer.unknown_labels for answer in shot.answers)
        return "Earlier answers say nothing of a label that was added. " * is_new + _too_few(len(audited))
    if not any(shot.task.facts(shot.answers[at].value) for at in audited):
        return (
            f"None of the {len(audited):,} answers to random questions has a label, so F1 cannot be known. "
            "Ask for a run of random questions."
        )
    return None


def _too_few(audited: int) -> str:
    return (
        f"A fair figure needs {FEWEST_AUDITED} answers to random questions, and has {audited}. "
        "Ask for a run of random questions."
    )
