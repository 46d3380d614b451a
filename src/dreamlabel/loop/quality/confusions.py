"""Counts for each label, and what it is most often taken for."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from dreamlabel.core.items import Value
from dreamlabel.core.metrics import Tally
from dreamlabel.core.ranges import touched
from dreamlabel.core.tasks import Task
from dreamlabel.loop.quality.assessment import LabelCounts

MOST_CONFUSIONS = 3


def label_counts(
    task: Task, labels: Sequence[str], pairs: Iterable[tuple[Value, Value]]
) -> dict[str, LabelCounts]:
    """From (answer, prediction) pairs. An entity with other edges is confused with its own label."""
    tally = Tally(task)
    confusions: dict[str, Counter[str | None]] = defaultdict(Counter)
    for answer, prediction in pairs:
        tally.add(answer, prediction)
        true, guessed = task.facts(answer), task.facts(prediction)
        for label, instead in _mistaken(task, sorted(true - guessed), sorted(guessed - true)):
            confusions[label][instead] += 1
    return {
        label: LabelCounts(*tally.counts(label), confusions[label].most_common(MOST_CONFUSIONS))
        for label in labels
    }


def _mistaken(task: Task, missed: list[Any], wrong: list[Any]) -> Iterator[tuple[str, str | None]]:
    """Each missed fact's label, and that of a wrong one in its place."""
    ranges = [where for where, _ in wrong]
    for where, label in missed:
        rivals = [wrong[at] for at in touched(ranges, *where)] if task.by_word else wrong
        yield label, rivals[0][1] if rivals else None
