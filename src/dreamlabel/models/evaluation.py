"""How well a model does on a user's labelled file."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import tee
from pathlib import Path

from dreamlabel.core.errors import DreamlabelError, located
from dreamlabel.core.items import Answer, Item
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.metrics import LabelScore, Tally
from dreamlabel.core.progress import Progress, silent
from dreamlabel.core.tasks import get_task
from dreamlabel.formats import ReadOptions, read
from dreamlabel.models.layouts import layouts_of
from dreamlabel.models.model import Model, stream


@dataclass(frozen=True)
class Evaluation:
    metric: str  # the task's main one
    scores: dict[str, float]  # each of the task's metrics, from 0 to 1
    items: int  # the labelled ones, which alone are judged
    labels: dict[str, LabelScore]
    notes: list[str]


def evaluate_file(
    model: Model, file: Path, options: ReadOptions, progress: Progress = silent, taught: Container[str] = ()
) -> Evaluation:
    """Unlabelled rows and text outside a row's `ranges` are not judged. It has learnt the `taught` texts."""
    task, known = get_task(model.task), model.labels
    labels = LabelSet(known, is_open=True)
    reading = read(file, task.name, options, known_labels=known, earlier=layouts_of(model))
    tally, unlabelled, seen = Tally(task), 0, 0

    def truths() -> Iterator[tuple[Item, Answer]]:
        nonlocal unlabelled
        for record in reading:
            if record.value is None:
                unlabelled += 1
                continue
            with located(record.place):
                truth = task.check(record.value, record.ranges, record.item, labels)
            yield record.item, truth

    progress("Evaluating", 0, None)
    ahead, behind = tee(truths())
    for (item, guess), (_, truth) in zip(stream(model, (item for item, _ in ahead)), behind, strict=True):
        tally.add(truth.value, guess.value if truth.ranges is None else task.clip(guess.value, truth.ranges))
        seen += item.text in taught
        progress("Evaluating", tally.items, None)
    if not tally.items:
        advice = "Give a labelled file, or name its label column with --label."
        raise DreamlabelError(" ".join([f"{file}: no row has {task.name} labels.", advice, *reading.notes]))

    notes = list(reading.notes)
    if unlabelled:
        notes.append(f"Unlabelled rows, left out: {unlabelled:,}.")
    if lacking := labels.names[len(known) :]:
        notes.append(f"The model lacks these labels, so each use is a miss: {', '.join(lacking)}.")
    if seen:
        notes.append(
            f"The model was trained on {seen:,} of these {tally.items:,} texts, so the scores flatter it."
        )
    return Evaluation(task.metrics[0], tally.scores(), tally.items, tally.per_label(), notes)
