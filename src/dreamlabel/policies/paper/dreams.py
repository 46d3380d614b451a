"""The dream of Vu et al. 2019: imitation on the user's own pool, with the student as the annotator."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from dreamlabel.core.ragged import Ragged
from dreamlabel.policies.paper.candidates import most_certain, sample
from dreamlabel.policies.paper.episode import Situation
from dreamlabel.policies.paper.imitation import Lesson, rehearse, trajectory
from dreamlabel.policies.paper.parameters import DreamMode
from dreamlabel.policies.world import World
from dreamlabel.strategies.view import View

if TYPE_CHECKING:
    from dreamlabel.policies.paper.network import Network

FEWEST_ANSWERS, MOST_ANSWERS = 4, 400
TAUGHT_DOCUMENTS = 5


@dataclass(frozen=True)
class Dreams:
    cycles: int
    wake_length: int
    episodes: int
    length: int
    candidates: int
    mode: DreamMode
    shortlist: int
    beta: float
    steps: int
    keeps_memory: bool


class Dream:
    """Its world holds the real answers first, and then the items that the student has labelled."""

    def __init__(self, view: View, settings: Dreams) -> None:
        self._settings, self._rng, nothing = settings, view.rng, np.empty(0, int)
        most_drawn = settings.episodes * settings.length * settings.candidates
        drawn = nothing if settings.mode == "certainty" else view.sample(most_drawn)
        certain = nothing if settings.mode == "random" else most_certain(view, settings.shortlist)
        imagined = np.union1d(drawn, certain)
        real = sample(np.arange(len(view.labelled)), MOST_ANSWERS, view.rng)
        answers = _end_to_end(view.targets.take(real), World.imagined(view, imagined).answers)
        self.world = World.of(view, np.concatenate([view.labelled[real], imagined]), answers)
        self._real = len(real)
        self._drawn, self._certain = (len(real) + np.searchsorted(imagined, own) for own in (drawn, certain))

    def teach(self, network: "Network", memory: deque[Lesson]) -> Iterator[None]:
        settings = self._settings
        for _ in range(settings.episodes):
            for lesson, _ in trajectory(self.beginning(), network, self.draw, settings.length, settings.beta):
                memory.append(lesson)
                yield
            yield from rehearse(network, memory, self._rng)

    def beginning(self) -> Situation:
        """A scratch student learns some of the real answers, and is judged on the others."""
        world, half = self.world, self._real // 2
        count = half if world.start.task.by_word else min(half, TAUGHT_DOCUMENTS)
        taught, held_out = np.split(self._rng.permutation(self._real), [count])
        pool, steps = np.arange(self._real, len(world)), self._settings.steps
        return Situation.first(
            world, world.start.untrained, self._rng, taught=taught, held_out=held_out, pool=pool, steps=steps
        )

    def draw(self, view: View) -> np.ndarray:
        mode = self._settings.mode
        is_certain = mode == "certainty" or (mode == "mixed" and self._rng.random() < 0.5)
        left = np.intersect1d(self._certain if is_certain else self._drawn, view.open)
        return sample(left, self._settings.candidates, self._rng)


def _end_to_end(first: Ragged, second: Ragged) -> Ragged:
    lengths = np.concatenate([first.lengths, second.lengths])
    return Ragged.from_lengths(np.concatenate([first.values, second.values]), lengths)
