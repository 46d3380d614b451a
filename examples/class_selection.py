"""Someone will write any digit that is asked for. Which ones should they write?"""

import numpy as np
from against_random import compare
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

from dreamlabel.scenarios import ClassSelection

ROUNDS, BATCH = 5, 20
IMAGES, DIGITS = load_digits(return_X_y=True)
LABELS = list("0123456789")


def trial(seed, is_active):
    images, test, digits, truth = train_test_split(
        IMAGES, DIGITS.astype(str), test_size=500, random_state=seed
    )
    writers = {label: iter(images[digits == label]) for label in LABELS}
    start = LABELS * 5
    learner = ClassSelection([next(writers[label]) for label in start], start, seed=seed)
    for _ in range(ROUNDS):
        # The baseline takes even shares.
        for label in learner.ask(BATCH) if is_active else LABELS * (BATCH // len(LABELS)):
            learner.tell(label, next(writers[label]))
    return np.mean(learner.predict(test) == truth)


if __name__ == "__main__":
    compare(f"Accuracy on digits after {ROUNDS * BATCH} more examples", trial, repeats=20)
