"""One object per task."""

from dreamlabel.core.errors import unknown
from dreamlabel.core.tasks.base import Task
from dreamlabel.core.tasks.documents import Classify, Multilabel
from dreamlabel.core.tasks.sequences import Spans, Tags

TASKS: dict[str, Task] = {task.name: task for task in (Classify(), Multilabel(), Spans(), Tags())}


def get_task(name: str) -> Task:
    if name not in TASKS:
        raise unknown("task", name, TASKS)
    return TASKS[name]
