"""What a project holds. It comes from running totals, and needs none of the learning code."""

from dataclasses import dataclass

from dreamlabel.project.store import Store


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
        descriptions=settings.descriptions(),
        no_model=store.no_model(),
        encoder=settings["encoder"],
        student=settings["student"],
        started_from=(settings["model"] or {}).get("source"),
        strategy=settings["strategy"],
    )
