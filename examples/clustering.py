"""Cluster irises, with a botanist who will say whether two are of the same species."""

import numpy as np
from against_random import compare
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score

from dreamlabel.scenarios import ActiveClustering

BUDGET = 100
FLOWERS, SPECIES = load_iris(return_X_y=True)


def trial(seed, is_active):
    rng = np.random.default_rng(seed)
    learner = ActiveClustering(FLOWERS, clusters=3, seed=seed)
    for _ in range(BUDGET):
        first, second = learner.ask() if is_active else rng.choice(len(FLOWERS), 2, replace=False)
        learner.tell((first, second), SPECIES[first] == SPECIES[second])
    return adjusted_rand_score(SPECIES, learner.partition())


if __name__ == "__main__":
    compare(f"Adjusted Rand index on irises after {BUDGET} pairs", trial, repeats=30)
