"""An assessment from start to end."""

from collections.abc import Generator

import numpy as np

from dreamlabel.loop.quality.assessment import Assessment, Quality, Suspect
from dreamlabel.loop.quality.confusions import label_counts
from dreamlabel.loop.quality.evidence import Evidence
from dreamlabel.loop.quality.fits import cross_fit, replay
from dreamlabel.loop.quality.snapshot import Snapshot
from dreamlabel.loop.quality.suspects import suspects
from dreamlabel.loop.quality.trend import Trend

FEWEST_AUDITED = 5

Assessing = Generator[None, None, tuple[Assessment, list[Suspect]]]


def unassessed(answers: int, no_model: str | None) -> Assessing:
    yield from ()
    lacking = f"There is no model yet: {no_model}." if no_model else _too_few(0)
    return Assessment(answers, None, lacking, [], None, None), []


def finished(steps: Assessing) -> tuple[Assessment, list[Suspect]]:
    try:
        while True:
            next(steps)
    except StopIteration as end:
        found: tuple[Assessment, list[Suspect]] = end.value
        return found


def assess(shot: Snapshot) -> Assessing:
    if (answers := len(shot)) < FEWEST_AUDITED:
        return Assessment(answers, None, _lacking(shot), [], None, None), []
    folds, held_out = yield from cross_fit(shot)
    doubted = suspects(shot, folds, held_out)
    yield
    stages = yield from replay(shot)
    trend = Trend(shot, stages)
    if lacking := _lacking(shot):
        return Assessment(answers, None, lacking, [], None, trend.stability()), doubted
    decided = (each.lifted(shot.task, shot.lifts) for each in (held_out, stages[answers].on_sample))
    evidence = Evidence(shot, np.arange(answers), *decided)
    pairs = ((shot.answers[at].value, evidence.values[at]) for at in np.flatnonzero(shot.is_whole))
    score, counts = evidence.score(), label_counts(shot.task, shot.labels, pairs)
    quality = Quality(shot.task.metrics[0], *score, int(shot.is_audit.sum()), counts)
    yield
    curve, forecast = trend.curve(score), trend.forecast(score)
    return Assessment(answers, quality, None, curve, forecast, trend.stability()), doubted


def _lacking(shot: Snapshot) -> str | None:
    audited = np.flatnonzero(shot.is_audit)
    if len(audited) < FEWEST_AUDITED:
        return _too_few(len(audited))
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
