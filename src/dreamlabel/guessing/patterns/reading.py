"""Pattern files."""

from pathlib import Path

from dreamlabel.core.labels import LabelSet
from dreamlabel.core.tasks import Task
from dreamlabel.formats import read
from dreamlabel.guessing.patterns.guesser import Patterns
from dreamlabel.guessing.patterns.matcher import ANY_CASE


def read_patterns(file: Path, task: Task, labels: LabelSet) -> Patterns:
    rows = read(file, "classify")
    return Patterns(
        task, tuple((row.item.text, labels.resolve(row.value or file.stem), ANY_CASE) for row in rows)
    )
