"""Rounds of active learning on documents, beside scikit-activeml and small-text.

python benchmarks/speed/rounds.py DATA [margin default errors episode dream bandwidth]

The peers teach a logistic regression on the vectors that dreamlabel's student reads, with its first penalty.
Their accuracy is that of such a regression on the answers that they chose.
"""

import time
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import small_text
from scipy.stats import spearmanr
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import Badge, MonteCarloEER, UncertaintySampling
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits
from timing import duration, race, report, run

from dreamlabel import Learner
from dreamlabel.core.items import Passage
from dreamlabel.encoders import cached, default_encoder, load_encoder
from dreamlabel.formats import read
from dreamlabel.policies.episode import FIT_STEPS
from dreamlabel.policies.imagination import MOST_ITEMS
from dreamlabel.policies.paper.episode import Situation
from dreamlabel.policies.paper.parameters import RIVALS, STEPS
from dreamlabel.policies.world import World
from dreamlabel.strategies import uncertainty
from dreamlabel.strategies.error_reduction import error_reduction
from dreamlabel.strategies.selection import ByScore
from dreamlabel.students.evidence import PENALTY
from dreamlabel.students.transform import Transform

SET, TEXTS, EXAM = "ag_news", 2000, 2000
POOL, ANSWERS, ROUNDS = 50_000, 100, 60
TAUGHT, HELD_OUT = 30, 100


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
    def __init__(self, pool, strategy, answers=ANSWERS):
        self.truth = [str(label) for label in pool.labels]
        self.learner = Learner(pool.vectors, sorted(set(self.truth)), strategy=strategy, audit=0)
        for index in range(answers):
            self.learner.tell(index, self.truth[index])
        self.question = self.learner.ask()[0]

    def __call__(self):
        self.learner.tell(self.question, self.truth[self.question])
        self.question = self.learner.ask()[0]

    def accuracy(self, exam):
        return np.mean(np.array(self.learner.predict(exam.vectors), int) == exam.labels)


def regression(penalty=PENALTY, intercept=True):
    return LogisticRegression(C=1 / penalty, fit_intercept=intercept)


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


def view_after(pool, answers):
    """What a strategy is shown once the first items are answered."""
    shown = []

    def look(view):
        shown.append(view)
        return np.zeros(len(pool.labels))

    Ours(pool, look, answers)
    return shown[0]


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
    # The page dreams in idle time, but a Learner dreams inside a few of its rounds.
    start = time.perf_counter()
    dreamer = Ours(pool, "dream", 9)
    started = time.perf_counter()
    for _ in range(ANSWERS):
        dreamer()
    own = (time.perf_counter() - started) / ANSWERS
    report("the same, as the mean of answers 10 to 109 with all their dreams", "BADGE", theirs, own, "")
    print(f"Setting up the pool and asking first took {duration(started - start)}.")


def errors(data):
    """Both judge the same candidates, by every label, on the whole pool."""
    pool = encoded(data)[0]
    view = view_after(pool, ANSWERS)
    vectors, classes = view.vectors.values, np.unique(pool.labels)
    told = np.where(np.arange(len(vectors)) < ANSWERS, pool.labels, np.nan)
    classifier = SklearnClassifier(regression(view.student.penalty), classes=classes, random_state=0)
    scores = {}

    def ours():
        student = view.student.fit(view.vectors.take(view.labelled), view.targets)
        fresh = replace(view, student=student, rng=np.random.default_rng(0))
        scores["ours"] = error_reduction(fresh, candidates=100, references=len(vectors), paths=len(classes))

    def peer():
        candidates = np.flatnonzero(np.isfinite(scores["ours"]))
        strategy = MonteCarloEER(random_state=0)
        utilities = strategy.query(vectors, told, classifier, candidates=candidates, return_utilities=True)[1]
        scores["pairs"] = scores["ours"][candidates], utilities[0, candidates]

    own, theirs = race(ours, peer, rounds=3)
    quality = f"rank correlation of the scores {spearmanr(*scores['pairs']).statistic:.2f}"
    report("expected error reduction, 100 candidates", "MonteCarloEER", theirs, own, quality)


def episode(data, batch=5):
    """Midway through a default dream: learn a batch more, then judge all of the dream's texts."""
    view = view_after(encoded(data)[0], ANSWERS)
    world = World.imagined(view, np.arange(MOST_ITEMS))
    now = world.learn(world.start, np.arange(TAUGHT - batch))
    picks, labels = np.arange(TAUGHT - batch, TAUGHT), world.answers.values.argmax(axis=1)
    vectors = np.c_[now.vectors.values, np.ones(len(labels), np.float32)]

    def ours():
        return world.learn(now, picks, FIT_STEPS).beliefs.best.values

    def peer():
        model = regression(now.student.penalty, intercept=False).fit(vectors[:TAUGHT], labels[:TAUGHT])
        return model.predict_proba(vectors).argmax(axis=1)

    with threadpool_limits(1):
        own, theirs = race(ours, peer, rounds=ROUNDS)
    quality = f"the same label for {np.mean(ours() == peer()):.1%} of the texts"
    report(f"a dream step of {batch} texts", "LogisticRegression", theirs, own, quality)


def dream(data):
    """The roll-out expert tries each candidate: it learns that answer, and is scored on held-out texts."""
    pool, rng = encoded(data)[0], np.random.default_rng(0)
    view = view_after(pool, ANSWERS)
    world = World.imagined(view, np.arange(len(view.vectors)))
    vectors, labels = view.vectors.values, world.answers.values.argmax(axis=1)
    taught, held_out, rest = np.split(rng.permutation(len(labels)), [TAUGHT, TAUGHT + HELD_OUT])
    now = Situation.first(
        world, view.untrained, rng, taught=taught, held_out=held_out, pool=rest, steps=STEPS
    )
    vectors = np.c_[vectors, np.ones(len(vectors), vectors.dtype)]
    exam, truth = vectors[held_out], labels[held_out]

    def ours(candidates):
        return now.roll_out(candidates).losses

    def peer(candidates):
        chances = (
            regression(now.view.student.penalty, intercept=False)
            .fit(vectors[rows], labels[rows])
            .predict_proba(exam)
            for rows in (np.append(taught, item) for item in candidates)
        )
        return [-np.log(each[np.arange(len(exam)), truth]).mean() for each in chances]

    few = rest[:RIVALS]
    with threadpool_limits(1):  # on so few rows, more threads only slow the peer down
        works = lambda: ours(few), lambda: now.after(few[0]), lambda: peer(few)
        own, refit, theirs = race(*works, rounds=ROUNDS)
    losses = (
        np.concatenate([work(five) for five in rest[:200].reshape(-1, RIVALS)]) for work in (ours, peer)
    )
    quality = f"rank correlation of the losses {spearmanr(*losses).statistic:.2f}"
    report(f"a roll-out step, {RIVALS} candidates", "LogisticRegression", theirs, own, quality)
    report("the same, and learning the chosen one", "LogisticRegression", theirs, own + refit, "")


def bandwidth(data):
    """A matrix times a vector reads as fast as BLAS can. Only the larger pool overflows any cache."""
    for size in POOL, 20 * POOL:
        passes(view_after(grown(encoded(data)[0], size), ANSWERS))


def passes(view):
    rows = view.vectors.values
    works = {
        f"reading {len(rows):,} vectors once": lambda: rows @ rows[0],
        "their logits": lambda: view.student.logits(view.vectors),
        "their margins, ranked": lambda: ByScore(uncertainty.margin).select(replace(view), 1),
    }
    times = [race(work, rounds=ROUNDS)[0] for work in works.values()]
    for name, seconds in zip(works, times, strict=True):
        print(
            f"{name}: {duration(seconds)}, {rows.nbytes / seconds / 1e9:.1f} GB/s, {times[0] / seconds:.0%}"
        )


if __name__ == "__main__":
    run(__doc__, {part.__name__: part for part in (margin, default, errors, episode, dream, bandwidth)})
