"""ALIL (Liu et al. 2018): imitate the roll-out expert on labelled sources."""

from dreamlabel.policies.paper.course import Course
from dreamlabel.policies.paper.imitation import SCHEDULES, new_memory, rehearse, trajectory
from dreamlabel.policies.paper.parameters import BETA, RIVALS, STEPS, Chance, Rivals, Schedule, Steps
from dreamlabel.policies.paper.weights import Weights


def train(
    course: Course, *, candidates: Rivals = RIVALS, beta: Chance | Schedule = BETA, steps: Steps = STEPS
) -> Weights:
    network, memory = course.network(), new_memory()
    for episode, first in enumerate(course.beginnings(steps)):
        chance = SCHEDULES[beta](episode) if isinstance(beta, str) else beta
        taken = trajectory(first, network, lambda view: view.sample(candidates), course.budget, chance)
        memory.extend(lesson for lesson, _ in taken)
        for _ in rehearse(network, memory, course.rng):
            pass
    return network.weights()
