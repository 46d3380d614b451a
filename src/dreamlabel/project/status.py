"""How the job is going: the model's quality, whether to stop, and the team. It loads no model."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from statistics import median
from typing import TYPE_CHECKING

from dreamlabel.loop.audit import AUDIT
from dreamlabel.loop.costs import Pace
from dreamlabel.loop.quality.assessment import Assessment, Forecast, Point, Quality
from dreamlabel.loop.quality.stopping import METRIC_NAMES, Advice, advise, percent
from dreamlabel.project.learning.pace import measured_pace
from dreamlabel.project.opinions import Agreement, agreement, disputes
from dreamlabel.project.preferences import Preferences, read_preferences, stop_rules
from dreamlabel.project.team import Team
from dreamlabel.store.kept_assessment import KeptAssessment
from dreamlabel.store.store import Store

if TYPE_CHECKING:
    from dreamlabel.store.kept_policy import PolicyStatus

MOST_SKIPPED = 0.1  # of the random questions, before the figure comes with a warning


@dataclass(frozen=True)
class Summary:
    task: str
    items: int
    repeats: int  # items whose text an earlier item has; they share its answer
    answered: int  # items with an answer of their own, whole or in part
    skipped: int
    remaining: int  # texts with something left to ask
    labels: dict[str, int]  # how often each label is used
    descriptions: dict[str, str]  # of the labels that have one
    no_model: str | None  # why the answers make no model yet
    encoder: str | None
    student: str
    started_from: str | None  # the earlier model, if the student began as one
    strategy: str


@dataclass(frozen=True)
class Member:
    name: str
    answers: int  # second opinions count, and corrections do not
    seconds: float | None  # the median, of those timed in the page


@dataclass(frozen=True)
class TeamStatus:
    annotators: list[Member]  # also those who have left, if their answers stand
    agreement: list[Agreement]
    disputes: int


@dataclass(frozen=True)
class Status(Summary):
    policy: "PolicyStatus | None"  # None for a fixed rule
    quality: Quality | None  # these five are the latest assessment's
    lacking: str | None
    curve: list[Point]
    forecast: Forecast | None
    stability: float | None
    is_current: bool  # whether it knows of every answer
    advice: Advice | None
    settings: Preferences
    team: TeamStatus
    pace: Pace | None


def read_summary(store: Store) -> Summary:
    settings, totals = store.settings, store.history.counts.totals()
    items, texts = len(store.items), store.items.distinct()
    return Summary(
        task=store.task.name,
        items=items,
        repeats=items - texts,
        answered=totals.answered,
        skipped=totals.skipped,
        remaining=texts - totals.closed,
        labels=store.label_uses(),
        descriptions=settings.descriptions,
        no_model=store.no_model(),
        encoder=settings.encoder,
        student=settings.student,
        started_from=earlier["source"] if (earlier := settings.model) else None,
        strategy=settings.strategy,
    )


def read_status(store: Store) -> Status:
    from dreamlabel.store.kept_policy import (
        KeptPolicy,  # loads the learning code, which a summary does not need
    )

    summary, kept = read_summary(store), KeptAssessment(store)
    latest = (assessment := kept.read()) or Assessment(0, None, None, [], None, None)
    return Status(
        **vars(summary),
        policy=KeptPolicy(store).status(store.history.counts.totals().answers),
        quality=latest.quality,
        lacking=latest.lacking,
        curve=latest.curve,
        forecast=latest.forecast,
        stability=latest.stability,
        is_current=kept.is_current,
        advice=read_advice(store, assessment, summary.remaining),
        settings=read_preferences(store),
        team=read_team(store),
        pace=measured_pace(store),
    )


def quality_in_words(store: Store, *, is_tuned: bool) -> list[str]:
    """For a model's card: the latest figure, if there is one."""
    if (assessment := KeptAssessment(store).read()) is None or (quality := assessment.quality) is None:
        return []
    return [
        f"On new texts like the project's, {'the quick model of' if is_tuned else 'a model of'} "
        f"{assessment.answers:,} answers was estimated at {METRIC_NAMES[quality.metric]} "
        f"{percent(quality.estimate)} (90% interval {percent(quality.low)} to {percent(quality.high)}). That "
        f"rests on {quality.audited:,} questions drawn at random, and on its own calibrated confidence."
    ]


def read_advice(store: Store, assessment: Assessment | None, remaining: int) -> Advice | None:
    totals = store.history.counts.totals()
    advice = advise(assessment, stop_rules(store), totals.answers - totals.imported, remaining)
    if assessment is None or assessment.quality is None:
        return advice
    skipped = store.reports.skips_chosen_by(AUDIT)
    if skipped <= MOST_SKIPPED * assessment.quality.audited:
        return advice
    warning = (
        f"Random questions were skipped ({skipped:,} of {skipped + assessment.quality.audited:,}), so the "
        "quality figure holds only for texts like those answered, and may flatter the model."
    )
    return replace(advice, text=f"{warning} {advice.text}") if advice else Advice(False, warning)


def read_team(store: Store) -> TeamStatus:
    answers, timed = Counter(dict.fromkeys(Team(store).names, 0)), defaultdict(list)
    for name, seconds in store.reports.answer_times():
        answers[name] += 1
        if seconds is not None:
            timed[name].append(seconds)
    members = [
        Member(name, count, median(timed[name]) if timed[name] else None) for name, count in answers.items()
    ]
    return TeamStatus(members, agreement(store), sum(1 for _ in disputes(store)))
