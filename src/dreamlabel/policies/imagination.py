"""Episodes on the user's own texts, with the student as the annotator."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from dreamlabel.core.ragged import Ragged
from dreamlabel.policies.episode import FIT_STEPS, Episode, from_scratch, sample_items
from dreamlabel.policies.goals import Goal, goal_of
from dreamlabel.policies.world import World, as_targets
from dreamlabel.strategies.view import View
from dreamlabel.students.beliefs import Beliefs, ChainBeliefs
from dreamlabel.students.claims import Labellings

MOST_ITEMS, MOST_ROWS = 900, 4000  # of a dream's pool and exam together
MOST_REAL = 150  # real answers that an episode starts from
BATCHES = 6

Annotator = Literal["likeliest", "sampled", "drawn"]
Origin = Literal["scratch", "now"]
Reward = Literal["area", "end"]
Aim = Literal["auto", Goal]
Length = Annotated[int, Field(ge=1, le=200)]


@dataclass(frozen=True)
class Imagination:
    annotator: Annotator = "likeliest"
    origin: Origin = "scratch"
    reward: Reward = "area"
    length: int = 30
    goal: Aim = "auto"

    def episode(self, view: View, rng: np.random.Generator) -> Episode:
        real = np.arange(len(view.labelled) if self.origin == "now" else 0)
        real = sample_items(view.targets, real, MOST_REAL, MOST_ROWS, rng)
        others = np.setdiff1d(np.arange(len(view.vectors)), view.labelled[real])
        items = sample_items(view.vectors, others, MOST_ITEMS, MOST_ROWS, rng)
        items = np.append(items, view.labelled[real])
        imagined, vectors = len(items) - len(real), view.vectors.take(items)

        beliefs = view.student.believe(vectors)
        if self.annotator == "drawn":
            # Learning its own random draws moves the student as far as unseen answers plausibly could.
            drawn = as_targets(_draw(beliefs, rng), view)
            beliefs = view.student.fit(vectors, drawn, steps=FIT_STEPS).believe(vectors)
        best = (
            beliefs.best if view.lifts is None else Labellings.of(beliefs).lifted(view.task, view.lifts).best
        )
        answers = as_targets(best if self.annotator == "likeliest" else _draw(beliefs, rng), view)
        answers.values[answers.offsets[imagined] :] = view.targets.take(real).values

        world, pool = World.of(view, items, answers), np.arange(imagined * 3 // 5)
        if len(real):
            start = replace(world.begin(rng), open=pool, student=view.student)
            start = world.learn(start, np.arange(imagined, len(items)), FIT_STEPS)
        else:
            start = from_scratch(world, pool, rng)
        batch, seed = max(1, self.length // BATCHES), int(rng.integers(2**32))
        truth = as_targets(best, view)
        goal = goal_of(view) if self.goal == "auto" else self.goal
        return Episode(world, start, truth, self.length, batch, seed, self.reward == "end", goal)


def _draw(beliefs: Beliefs, rng: np.random.Generator) -> Ragged:
    if isinstance(beliefs, ChainBeliefs):
        return beliefs.best.like(beliefs.lattice.sample(1, rng)[0])
    chances = beliefs.marginals.values
    return beliefs.best.like((chances / rng.exponential(size=chances.shape)).argmax(axis=1))
