"""How the job is going: the model's quality, whether to stop, and the team. It loads no model."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from statistics import median
from typing import TYPE_CHECKING

from dreamlabel.core.precision import Cuts, in_words
from dreamlabel.loop.audit import AUDIT
from dreamlabel.loop.costs import Pace
from dreamlabel.loop.quality.assessment import (
    STABILITY_WINDOW,
    Assessment,
    Forecast,
    Point,
    Quality,
    Share,
)
from dreamlabel.loop.quality.recall import Search
from dreamlabel.loop.quality.stopping import Advice, advise, advise_search
from dreamlabel.project.cohorts import Cohort, last_arrival, unsampled
from dreamlabel.project.focus import read_focus
from dreamlabel.project.guesses import SourceStatus, read_sources
from dreamlabel.project.learning.pace import measured_pace
from dreamlabel.project.new_labels import unjudged_labels
from dreamlabel.project.opinions import Agreement, agreement, disputes
from dreamlabel.project.preferences import Preferences, read_preferences, stop_rules
from dreamlabel.project.search_progress import read_search
from dreamlabel.project.team import Team
from dreamlabel.project.untaken import Untaken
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
class NewTexts:
    """Texts that came after the random questions, and that the figures leave out for now."""

    name: str
    owed: int  # random questions, until they stand for these too
    unlike: float | None  # the share that is unlike the answered texts; 12% of the earlier ones are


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
    shares: dict[str, Share] | None  # of each label, among all the texts
    cuts: Cuts | None  # precision against the share of predictions that is taken
    promise: str | None  # what is sure at the precision of the settings
    search: Search | None  # for the label to find
    new_texts: list[NewTexts]
    imports: list[str]  # the names of those that brought texts
    columns: list[str]  # the user's own
    sources: list[SourceStatus]  # of guesses
    untaken: dict[str, str]  # the files of Label Studio's annotations that did not fit, each with the reason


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
    focus, findings = read_focus(store), kept.findings()
    search = read_search(store, focus)
    cuts = latest.cuts or Cuts([], [], 0)
    return Status(
        **vars(summary),
        policy=KeptPolicy(store).status(store.history.counts.totals().answers),
        quality=latest.quality,
        lacking=latest.lacking,
        curve=latest.curve,
        forecast=latest.forecast,
        stability=latest.stability,
        is_current=kept.is_current,
        advice=read_advice(store, assessment, summary.remaining, search),
        settings=read_preferences(store),
        team=read_team(store),
        pace=measured_pace(store),
        shares=findings.shares if findings else None,
        cuts=latest.cuts,
        promise=None if focus.precision is None else in_words(cuts, focus.precision),
        search=search,
        new_texts=read_new_texts(store),
        imports=[each.name for each in store.imports.with_items()],
        columns=store.subsets.columns(),
        sources=read_sources(store, latest.sources),
        untaken=Untaken(store.folder).reasons(),
    )


def read_new_texts(store: Store) -> list[NewTexts]:
    unlike = findings.unlike if (findings := KeptAssessment(store).findings()) else {}
    return [NewTexts(each.name, each.owed, unlike.get(each.name)) for each in unsampled(store)]


def quality_in_words(store: Store, *, is_tuned: bool) -> list[str]:
    """For a model's card: the latest figure, if there is one."""
    if (assessment := KeptAssessment(store).read()) is None or (quality := assessment.quality) is None:
        return []
    figures = f"{quality.in_words()} and {quality.overall.in_words()}"
    basis = f"{quality.audited:,} questions drawn at random" if quality.audited else "cross-validation"
    findings = KeptAssessment(store).findings()
    return [
        f"On new texts like the project's, {'the quick model of' if is_tuned else 'a model of'} "
        f"{assessment.answers:,} answers was estimated at {figures}. That rests on {basis}."
        + (" It is not a figure of the tuned model." if is_tuned else "")
        + (" It leaves out the texts that were added last." if findings and findings.unlike else "")
    ]


def read_advice(
    store: Store, assessment: Assessment | None, remaining: int, search: Search | None
) -> Advice | None:
    totals, rules = store.history.counts.totals(), stop_rules(store)
    if (focus := read_focus(store)).find is not None:
        return advise_search(
            search, rules, totals.answers - totals.imported, focus.only.name if focus.only else None
        )
    owed, findings = unsampled(store), KeptAssessment(store).findings()
    if findings and not owed and (findings.unlike or findings.last_row < store.items.last_row):
        assessment = None  # it is of fewer texts than there are
    if assessment and not store.reports.has_answered_since(
        last_arrival(store, of_some_size=True), STABILITY_WINDOW
    ):
        assessment = replace(assessment, stability=None)  # the model has hardly met the latest texts
    if not remaining and (unjudged := unjudged_labels(store)):
        names = ", ".join(unjudged)
        return Advice(
            False, f"Some answers came before {names} was added. Those likely to have it are asked again."
        )
    advice = advise(assessment, rules, totals.answers - totals.imported, remaining, _left_out(owed))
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


def left_out(store: Store) -> list[str]:
    return [f"{_left_out(owed)} Until then none of them is sure."] if (owed := unsampled(store)) else []


def _left_out(owed: list[Cohort]) -> str | None:
    if not owed:
        return None
    names, count = ", ".join(each.name for each in owed), sum(each.owed for each in owed)
    return f"The figures do not stand for {names} yet. That takes {count:,} more of its texts, at random."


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
