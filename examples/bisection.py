"""Find a hidden plane in five dimensions, by asking on which side made-up points lie."""

import numpy as np
from against_random import compare
from sklearn.svm import SVC

from dreamlabel.scenarios import Bisection

COLUMNS, START, BUDGET = 5, 10, 40


def trial(seed, is_active):
    rng = np.random.default_rng(seed)
    normal = rng.normal(size=COLUMNS)
    start, fresh, test = (rng.uniform(-1, 1, (rows, COLUMNS)) for rows in (START, BUDGET, 2000))
    start[1] = -start[0]  # so that both sides are there

    def side(points):
        return np.where(points @ normal > 0, "above", "below")

    if is_active:
        learner = Bisection(start, side(start), tolerance=0.1)
        while len(learner.answers) < START + BUDGET and (point := learner.ask()) is not None:
            learner.tell(point, side(point).item())
        points = learner.vectors
    else:
        points = np.vstack([start, fresh])
    return SVC(kernel="linear", C=1e4).fit(points, side(points)).score(test, side(test))


if __name__ == "__main__":
    compare(f"Accuracy after {BUDGET} made-up points", trial, repeats=30)
