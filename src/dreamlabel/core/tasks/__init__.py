"""One object per task."""

from dreamlabel.core.errors import unknown
from dreamlabel.core.tasks.base import Task
from dreamlabel.core.tasks.documents import Classify, Multilabel
from dreamlabel.core.tasks.sequences import IOSpans, Spans, Tags

TASKS: dict[str, Task] = {task.name: task for task in (Classify(), Multilabel(), Spans(), Tags())}
_WITH_SCHEMES = {task.full_name: task for task in (*TASKS.values(), IOSpans())}


def get_task(name: str) -> Task:
    if name not in TASKS:
        raise unknown("task", name, TASKS)
    return TASKS[name]


def get_task_with_scheme(name: str) -> Task:
    """Also takes `spans:io`. A scheme is a matter for the student alone: files and answers have none."""
    if name not in _WITH_SCHEMES:
        raise unknown("task", name, _WITH_SCHEMES)
    return _WITH_SCHEMES[name]
