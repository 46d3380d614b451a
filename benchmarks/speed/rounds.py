"""Rounds of active learning on documents, beside scikit-activeml and small-text.

python benchmarks/speed/rounds.py DATA [margin] [default]

The peers teach a logistic regression on the vectors that dreamlabel's student reads, with its first penalty.
Their accuracy is that of such a regression on the answers that they chose.
"""

from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import small_text
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import Badge, UncertaintySampling
from sklearn.linear_model import LogisticRegression
from timing import race, report, run

from dreamlabel import Learner
from dreamlabel.core.items import Passage
from dreamlabel.encoders import cached, default_encoder, load_encoder
from dreamlabel.formats import read
from dreamlabel.students.evidence import PENALTY
from dreamlabel.students.transform import Transform

SET, TEXTS, EXAM = "ag_news", 2000, 2000
POOL, ANSWERS, ROUNDS = 50_000, 100, 60


class Labelled(NamedTuple):
    vectors: np.ndarray
    labels: np.ndarray


@cache
def encoded(data):
    """The pool's texts and the exam's."""
    records = list(islice(read(next(Path(data, SET).glob("train.*")), "classify"), TEXTS + EXAM))
    texts = [record.item.text for record in records]
    encoder = cached(load_encoder(default_encoder(texts, by_word=False), by_word=False))
    vectors = encoder.encode([Passage(text) for text in texts]).values.astype(np.float32)
    labels = np.unique([record.value for record in records], return_inverse=True)[1]
    return Labelled(vectors[:TEXTS], labels[:TEXTS]), Labelled(vectors[TEXTS:], labels[TEXTS:])


def grown(real, size):
    """More vectors than there are texts: each blends a text with a little of another, and keeps its label."""
    rng = np.random.default_rng(0)
    main, other = rng.integers(len(real.labels), size=(2, size))
    share = rng.uniform(0, 0.3, (size, 1)).astype(np.float32)
    return Labelled((1 - share) * real.vectors[main] + share * real.vectors[other], real.labels[main])


class Ours:
    def __init__(self, pool, strategy):
        self.truth = [str(label) for label in pool.labels]
        self.learner = Learner(pool.vectors, sorted(set(self.truth)), strategy=strategy, audit=0)
        for index in range(ANSWERS):
            self.learner.tell(index, self.truth[index])
        self.question = self.learner.ask()[0]

    def __call__(self):
        self.learner.tell(self.question, self.truth[self.question])
        self.question = self.learner.ask()[0]

    def accuracy(self, exam):
        return np.mean(np.array(self.learner.predict(exam.vectors), int) == exam.labels)


def regression():
    return LogisticRegression(C=1 / PENALTY)


class Peer:
    def __init__(self, pool):
        self.transform = Transform.fit(pool.vectors[:5000], by_word=False)
        self.vectors, self.truth = self.transform(pool.vectors), pool.labels
        self.asked, self.question = list(range(ANSWERS)), ANSWERS

    def accuracy(self, exam):
        model = regression().fit(self.vectors[self.asked], self.truth[self.asked])
        return model.score(self.transform(exam.vectors), exam.labels)


class ActiveMl(Peer):
    def __init__(self, pool, strategy):
        super().__init__(pool)
        self.strategy, self.told = strategy, np.full(len(self.truth), np.nan)
        self.told[self.asked] = self.truth[self.asked]
        self.classifier = SklearnClassifier(regression(), classes=np.unique(self.truth), random_state=0)

    def __call__(self):
        self.asked.append(self.question)
        self.told[self.question] = self.truth[self.question]
        self.question = self.strategy.query(self.vectors, self.told, clf=self.classifier)[0]


class SmallText(Peer):
    def __init__(self, pool):
        super().__init__(pool)
        classes, unknown = np.unique(self.truth), np.full(len(self.truth), small_text.LABEL_UNLABELED)
        self.learner = small_text.PoolBasedActiveLearner(
            small_text.SklearnClassifierFactory(regression(), len(classes)),
            small_text.BreakingTies(),
            small_text.SklearnDataset(self.vectors, unknown, target_labels=classes),
        )
        self.learner.initialize_data(np.array(self.asked), self.truth[self.asked])
        self.question = self.learner.query(1)[0]

    def __call__(self):
        self.asked.append(self.question)
        self.learner.update(self.truth[[self.question]])
        self.question = self.learner.query(1)[0]


def accuracies(peer, ours, exam):
    return f"accuracy {100 * ours.accuracy(exam):.1f}, peer {100 * peer.accuracy(exam):.1f}"


def margin(data):
    real, exam = encoded(data)
    pool = grown(real, POOL)
    ours = Ours(pool, "margin")
    peers = {
        "scikit-activeml": ActiveMl(pool, UncertaintySampling(method="margin_sampling", random_state=0)),
        "small-text": SmallText(pool),
    }
    own, *theirs = race(ours, *peers.values(), rounds=ROUNDS)
    for (name, peer), seconds in zip(peers.items(), theirs, strict=True):
        report("a margin round", name, seconds, own, accuracies(peer, ours, exam))


def default(data):
    real, exam = encoded(data)
    pool = grown(real, POOL)
    ours, peer = Ours(pool, "dream"), ActiveMl(pool, Badge(random_state=0))
    own, theirs = race(ours, peer, rounds=ROUNDS)
    report("a round of the default strategy", "BADGE", theirs, own, accuracies(peer, ours, exam))


if __name__ == "__main__":
    run(__doc__, {"margin": margin, "default": default})
