"""The learned strategies, as the catalogue lists them. Each is built for a task."""

from pathlib import Path

from dreamlabel.core.errors import located
from dreamlabel.core.tasks import Task
from dreamlabel.policies.base import Learned
from dreamlabel.policies.dreaming import STARTS, Dreamer
from dreamlabel.policies.policy_file import StoredPolicy, read_policy


def dream(task: Task, given: StoredPolicy | None, *, policy: str = "shipped") -> Learned:
    """A pretrained policy that adapts to your texts between answers."""
    return _dreamer(task, given, policy, dreams=True)


def dream_frozen(task: Task, given: StoredPolicy | None, *, policy: str = "shipped") -> Learned:
    """The policy that dream starts from, with dreams off."""
    return _dreamer(task, given, policy, dreams=False)


def _dreamer(task: Task, given: StoredPolicy | None, name: str, *, dreams: bool) -> Learned:
    if given is None and name in STARTS:
        return Dreamer(task.by_word, name, dreams=dreams)
    start = given or read_policy(Path(name))
    with located(name):
        start.check_fits(task)
        return Dreamer(task.by_word, start, dreams=dreams)
