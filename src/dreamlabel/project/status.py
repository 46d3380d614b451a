"""Where a project stands. It is read from the store alone, so it needs no model."""

from dataclasses import dataclass

from dreamlabel.loop.assessment import Quality
from dreamlabel.project.kept_policy import KeptPolicy, PolicyStatus
from dreamlabel.project.report import Report, read_report
from dreamlabel.project.store import Store


@dataclass(frozen=True)
class Status(Report):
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
    policy: PolicyStatus | None  # None for a fixed rule
    quality: Quality | None  # the assessment's; None until it can be known


def read_status(store: Store) -> Status:
    settings, uses = store.settings, store.history.counts.label_uses()
    items, texts = len(store.items), store.items.distinct()
    totals = store.history.counts.totals()
    report = read_report(store, texts)
    return Status(
        **vars(report),
        quality=report.assessment.quality if report.assessment else None,
        task=store.task.name,
        items=items,
        repeats=items - texts,
        answered=totals.answered,
        skipped=totals.skipped,
        remaining=texts - totals.closed,
        labels={label: uses.get(label, 0) for label in settings["labels"]},
        descriptions=settings.descriptions(),
        no_model=store.no_model(),
        encoder=settings["encoder"],
        student=settings["student"],
        started_from=(settings["model"] or {}).get("source"),
        strategy=settings["strategy"],
        policy=KeptPolicy(store).status(totals.answers),
    )
