"""How the job is going: the model's quality, whether to stop, and the team."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from statistics import median

from dreamlabel.loop.assessment import Assessment
from dreamlabel.loop.audit import AUDIT
from dreamlabel.loop.costs import Pace
from dreamlabel.loop.stopping import Advice, advise
from dreamlabel.project.kept_assessment import KeptAssessment
from dreamlabel.project.marks import IMPORTED, REVISITS
from dreamlabel.project.overlap import Agreement, agreement, disputes, pairs
from dreamlabel.project.pace import measured_pace
from dreamlabel.project.preferences import Preferences, read_preferences, stop_rules
from dreamlabel.project.store import Store
from dreamlabel.project.team import Team

MOST_SKIPPED = 0.1  # of the random questions, before the figure comes with a warning


@dataclass(frozen=True)
class Member:
    name: str
    answers: int  # second opinions count, and corrections do not
    seconds: float | None  # the median, of those timed in the page


@dataclass(frozen=True)
class TeamReport:
    annotators: list[Member]  # also those who have left, if their answers stand
    agreement: list[Agreement]
    disputes: int


@dataclass(frozen=True)
class Report:
    assessment: Assessment | None
    is_current: bool
    advice: Advice | None
    settings: Preferences
    team: TeamReport
    pace: Pace | None


def read_report(store: Store, texts: int) -> Report:
    """`texts` counts the distinct ones."""
    kept = KeptAssessment(store)
    assessment = kept.read()
    advice = read_advice(store, assessment, texts)
    return Report(
        assessment, kept.is_current, advice, read_preferences(store), read_team(store), measured_pace(store)
    )


def read_advice(store: Store, assessment: Assessment | None, texts: int) -> Advice | None:
    totals = store.history.counts.totals()
    advice = advise(assessment, stop_rules(store), totals.answers - totals.imported, texts - totals.closed)
    if assessment is None or assessment.quality is None:
        return advice
    skipped = store.database.value("SELECT count(*) FROM live WHERE kind = 'skip' AND chosen_by = ?", AUDIT)
    if skipped <= MOST_SKIPPED * assessment.quality.audited:
        return advice
    warning = (
        f"Random questions were skipped ({skipped:,} of {skipped + assessment.quality.audited:,}), so the "
        "quality figure holds only for texts like those answered, and may flatter the model."
    )
    return replace(advice, text=f"{warning} {advice.text}") if advice else Advice(False, warning)


def read_team(store: Store) -> TeamReport:
    answers, timed = Counter(dict.fromkeys(Team(store).names, 0)), defaultdict(list)
    for name, seconds in store.database.rows(
        f"""SELECT annotator, seconds FROM live
        WHERE kind = 'answer' AND chosen_by NOT IN {(IMPORTED, *REVISITS)}"""
    ):
        answers[name] += 1
        if seconds is not None:
            timed[name].append(seconds)
    members = [
        Member(name, count, median(timed[name]) if timed[name] else None) for name, count in answers.items()
    ]
    every = list(pairs(store))
    return TeamReport(members, agreement(store, every), len(disputes(store, every)))
