"""Learn to tag the output of a hidden HMM. The annotator knows that HMM, and decodes what it is shown."""

import numpy as np
from against_random import compare

from dreamlabel.chain.lattice import Lattice
from dreamlabel.scenarios import SequenceSynthesis

STATES, COLUMNS, LENGTH, START, BUDGET = 4, 6, 8, 5, 15
STEPS = 0.1 + 0.6 * np.eye(STATES)
FARTHEST = 6  # a vector this far from every state's mean is meaningless


def trial(seed, is_active):
    rng = np.random.default_rng(seed)
    means = rng.normal(size=(STATES, COLUMNS))

    def draw():
        states = [rng.integers(STATES)]
        while len(states) < LENGTH:
            states.append(rng.choice(STATES, p=STEPS[states[-1]]))
        return rng.normal(means[states])

    def distances(sequence):
        return np.linalg.norm(sequence[:, None] - means, axis=2)

    def tags(sequence):
        scores, offsets = -(distances(sequence) ** 2) / 2, np.array([0, len(sequence)])
        return Lattice(scores, offsets, np.zeros(STATES), np.log(STEPS)).viterbi()[0].astype(str)

    start, test = [draw() for _ in range(START)], [draw() for _ in range(200)]
    strategy = "normalised-confidence" if is_active else "random"
    learner = SequenceSynthesis(start, map(tags, start), range(STATES), strategy=strategy, seed=seed)
    for _ in range(BUDGET):
        sequence = learner.ask()
        if distances(sequence).min(axis=1).max() > FARTHEST:
            learner.skip(sequence)
        else:
            learner.tell(sequence, tags(sequence))
    return np.mean(np.equal(learner.predict(test), list(map(tags, test))))


if __name__ == "__main__":
    compare(f"Tag accuracy after {BUDGET} made-up sequences", trial, repeats=10)
