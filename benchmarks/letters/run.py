"""One arm of the letters experiment, on one split."""

from typing import NamedTuple

import numpy as np

from benchmarks.letters.data import ALPHABET, spell
from dreamlabel.loop.learner import Learner, engine_of

STARTING_SENTENCES = 3
TEST_SHARE = 0.3

BASELINE = "random"
ARMS = {
    BASELINE: "random",
    "FuSAL": "least-confident",
    **{f"SeSAL {h}": f"least-confident:threshold={h}:unasked=model" for h in (0.99, 0.9, 0.5)},
}


class Sentences(NamedTuple):
    texts: list[str]
    pixels: list[np.ndarray]


class Curve(NamedTuple):
    """A point for the starting sentences, and one after each round. Counts are running totals."""

    sentences: np.ndarray
    asked: np.ndarray  # letters
    by_machine: np.ndarray
    machine_errors: np.ndarray
    accuracy: np.ndarray  # over the letters of the test sentences


def pool_size(sentences: int) -> int:
    return sentences - round(TEST_SHARE * sentences)


def split(
    texts: list[str], count: int, images: np.ndarray, noise: float, rng: np.random.Generator
) -> tuple[Sentences, Sentences]:
    """The pool and the test set, in random order."""
    drawn = [texts[index] for index in rng.choice(len(texts), count, replace=False)]
    pixels, edge = [spell(text, images, noise, rng) for text in drawn], pool_size(count)
    return Sentences(drawn[:edge], pixels[:edge]), Sentences(drawn[edge:], pixels[edge:])


def run(strategy: str, pool: Sentences, test: Sentences, rounds: int, seed: int) -> Curve:
    """It ends early if SeSAL doubts no letter of the pool."""
    learner = Learner(pool.pixels, ALPHABET, task="tags", strategy=strategy, audit=0, seed=seed)
    for index in range(STARTING_SENTENCES):
        learner.tell(index, list(pool.texts[index]))
    totals = np.array([STARTING_SENTENCES, sum(map(len, pool.texts[:STARTING_SENTENCES])), 0, 0])
    points = [(*totals, _accuracy(learner, test))]
    while len(points) <= rounds and (questions := learner.ask()):
        index = questions[0]
        text, work = pool.texts[index], learner.work(index)
        totals += 1, work.asked, work.shown - work.asked, machine_errors(learner, index, text)
        learner.tell(index, list(text), ranges=learner.ranges(index))
        points.append((*totals, _accuracy(learner, test)))
    return Curve(*map(np.array, zip(*points, strict=True)))


def machine_errors(learner: Learner, index: int, text: str) -> int:
    """Wrong letters among the unasked ones, which the student decodes with the answers clamped."""
    truth = np.array(list(map(ALPHABET.index, text)))
    allowed = np.ones((len(text), len(ALPHABET)), bool)
    for start, end in learner.ranges(index):
        allowed[start:end] = truth[start:end, None] == np.arange(len(ALPHABET))
    lattice = (
        engine_of(learner)
        .fitter.student()
        .believe(engine_of(learner).pool.vectors.take(np.array([index])))
        .lattice
    )
    return int((lattice.constrain(allowed).viterbi()[0] != truth).sum())


def _accuracy(learner: Learner, test: Sentences) -> float:
    predicted = np.concatenate(learner.predict(test.pixels))
    return float((predicted == list("".join(test.texts))).mean())
