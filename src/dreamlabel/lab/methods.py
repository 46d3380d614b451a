"""The ways to pretrain a policy, from `name:key=value` as for a strategy."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from dreamlabel.core.errors import DreamlabelError, unknown
from dreamlabel.core.progress import Progress
from dreamlabel.core.tasks import Task
from dreamlabel.loop.catalogue import keyword_parameters
from dreamlabel.loop.choice import typed_settings
from dreamlabel.policies.paper import alil, pal, reinforce
from dreamlabel.policies.paper.course import EPISODES, Course, Practice
from dreamlabel.policies.paper.layout import Design
from dreamlabel.policies.paper.weights import RANKS, STREAMS, Weights
from dreamlabel.policies.policy_file import StoredPolicy

SEARCH = "search"
_PUBLISHED: dict[str, tuple[Callable[..., Weights], str]] = {
    "alil": (alil.train, RANKS),
    "reinforce": (reinforce.train, RANKS),
    "pal": (pal.train, STREAMS),
}


@dataclass(frozen=True)
class Published:
    name: str
    kind: str
    learn: Callable[[Course], Weights]
    design: dict[str, Any]

    def starting(self, task: Task, start: StoredPolicy | None) -> Weights:
        return Weights.starting(self.kind, task.by_word, start, **self.design)

    def train(
        self,
        sources: Sequence[Practice],
        rng: np.random.Generator,
        episodes: int | None,
        budget: int | None,
        start: StoredPolicy | None,
        progress: Progress,
    ) -> StoredPolicy:
        task = sources[0].world.start.task
        weights, budget = self.starting(task, start), budget or (200 if task.by_word else 100)
        return self.learn(Course(sources, weights, rng, episodes or EPISODES, budget, progress)).stored()


def choose_method(wanted: str) -> Published | None:
    """None for the search, which has no settings."""
    name, *settings = (part.strip() for part in str(wanted).split(":"))
    if (name := name.lower()) == SEARCH:
        if settings:
            raise DreamlabelError("the method search takes no parameters.")
        return None
    if name not in _PUBLISHED:
        raise unknown("method", name, [SEARCH, *_PUBLISHED])
    train, kind = _PUBLISHED[name]
    types = {key: parameter.annotation for key, parameter in keyword_parameters(train).items()}
    own = typed_settings(name, settings, types | Design.__annotations__)
    design = {key: own.pop(key) for key in Design.model_fields if key in own}
    return Published(name, kind, partial(train, **own), design)
