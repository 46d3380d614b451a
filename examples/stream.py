"""Handwritten digits pass by one at a time, and about one in ten may be asked."""

import numpy as np
from against_random import compare
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

from dreamlabel.scenarios import Rate, StreamLearner

BUDGET = 60
IMAGES, DIGITS = load_digits(return_X_y=True)


def trial(seed, is_active):
    stream, test, digits, truth = train_test_split(IMAGES, DIGITS, test_size=500, random_state=seed)
    strategy = "margin" if is_active else "random"
    learner = StreamLearner(
        stream[:200], range(10), strategy=strategy, spending=Rate(0.1, seed=seed), seed=seed
    )
    answers = 0
    for image, digit in zip(stream, digits, strict=True):
        if answers < BUDGET and learner.ask(image):
            learner.tell(image, digit)
            answers += 1
    return np.mean(learner.predict(test) == truth.astype(str))


if __name__ == "__main__":
    compare(f"Accuracy on digits after {BUDGET} answers", trial, repeats=10)
