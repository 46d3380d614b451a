"""Every wine's grower is known, but nine in ten of its measurements have yet to be bought."""

import numpy as np
from against_random import compare
from sklearn.datasets import load_wine
from sklearn.model_selection import train_test_split

from dreamlabel.scenarios import FeatureAcquisition

ROUNDS, BATCH = 20, 5
WINES, GROWERS = load_wine(return_X_y=True)


def trial(seed, is_active):
    rng = np.random.default_rng(seed)
    wines, test, growers, truth = train_test_split(WINES, GROWERS, test_size=0.3, random_state=seed)
    learner = FeatureAcquisition(np.where(rng.random(wines.shape) < 0.9, np.nan, wines), growers, seed=seed)
    for _ in range(ROUNDS):
        missing = np.argwhere(np.isnan(learner.vectors))
        for row, column in learner.ask(BATCH) if is_active else rng.choice(missing, BATCH, replace=False):
            learner.tell((row, column), wines[row, column])
    return np.mean(learner.predict(test) == truth.astype(str))


if __name__ == "__main__":
    compare(f"Accuracy on wines after buying {ROUNDS * BATCH} values", trial, repeats=15)
