"""What the ways of training on labelled sources share: the episodes, each on a fresh split."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.progress import Progress, silent
from dreamlabel.policies.paper.episode import Situation
from dreamlabel.policies.paper.states import sizes_of
from dreamlabel.policies.paper.weights import Weights
from dreamlabel.policies.world import World
from dreamlabel.students.base import Student

if TYPE_CHECKING:
    from dreamlabel.policies.paper.network import Network

EPISODES = 100
HELD_OUT = 0.1
STAGE = "Practising"


class Practice(NamedTuple):
    world: World
    new_student: Callable[[int], Student]  # from a seed


@dataclass(frozen=True)
class Course:
    sources: Sequence[Practice]  # taken in turn
    start: Weights
    rng: np.random.Generator
    episodes: int
    budget: int
    progress: Progress = silent

    def network(self) -> "Network":
        first, *others = sorted({sizes_of(source.world.start, self.start.design) for source in self.sources})
        if others:
            raise DreamlabelError(
                f"the paper's state needs sources alike in labels and vectors, but one has {first.labels} "
                f"states and width {first.width}, and another {others[0].labels} and {others[0].width}. "
                "Add :state=portable to the method."
            )
        return self.start.resized(first, self.rng).network()

    def beginnings(self, steps: int) -> Iterator[Situation]:
        for episode in range(self.episodes):
            self.progress(STAGE, episode, self.episodes)
            world, new_student = self.sources[episode % len(self.sources)]
            first, judged = 10 if world.start.task.by_word else 5, max(1, round(HELD_OUT * len(world)))
            taught, held_out, pool = np.split(self.rng.permutation(len(world)), [first, first + judged])
            student = new_student(int(self.rng.integers(2**31)))
            yield Situation.first(
                world, student, self.rng, taught=taught, held_out=held_out, pool=pool, steps=steps
            )
        self.progress(STAGE, self.episodes, self.episodes)
