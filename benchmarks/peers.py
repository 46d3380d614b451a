"""The strategies of scikit-activeml and small-text inside `simulate`, teaching a plain logistic regression.

They get the same pool, encoder, first answers and test as dreamlabel's own runs.
"""

import warnings
from concurrent.futures import Executor, Future

import numpy as np
import small_text
from skactiveml import pool
from skactiveml.classifier import SklearnClassifier
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression

from dreamlabel.lab.run import Run

LENGTH = 6  # on the encoder's own unit vectors, scikit-learn's default penalty is far too strong
PLAIN = "plain random"


def activeml(kind, *, needs_classifier=True, **settings):
    def ask(sitting, count):
        told = np.full(len(sitting.vectors), np.nan)
        told[sitting.asked] = sitting.answers
        sitting.strategy = sitting.strategy or kind(random_state=sitting.seed, **settings)
        classifier = SklearnClassifier(
            LogisticRegression(), classes=sitting.classes, random_state=sitting.seed
        )
        given = {"clf": classifier} if needs_classifier else {}
        return sitting.strategy.query(sitting.vectors, told, batch_size=count, **given)

    return ask


def smalltext(kind):
    def ask(sitting, count):
        np.random.seed(sitting.seed + len(sitting.asked))  # noqa: NPY002 - small-text draws from this one
        unknown = np.full(len(sitting.vectors), small_text.LABEL_UNLABELED)
        data = small_text.SklearnDataset(sitting.vectors, unknown, target_labels=sitting.classes)
        return kind().query(sitting, data, sitting.open, np.array(sitting.asked), sitting.answers, n=count)

    return ask


def at_random(sitting, count):
    return sitting.rng.choice(sitting.open, count, replace=False)


LIBRARIES = {
    "scikit-activeml": {
        "margin": activeml(pool.UncertaintySampling, method="margin_sampling"),
        "Badge": activeml(pool.Badge),
        "Falcun": activeml(pool.Falcun),
        "DropQuery": activeml(pool.DropQuery),
        "CoreSet": activeml(pool.CoreSet, needs_classifier=False),
        "TypiClust": activeml(pool.TypiClust, needs_classifier=False),
        "MaxHerding": activeml(pool.MaxHerding, needs_classifier=False),
    },
    "small-text": {
        "BreakingTies": smalltext(small_text.BreakingTies),
        "PredictionEntropy": smalltext(small_text.PredictionEntropy),
        "EmbeddingKMeans": smalltext(small_text.EmbeddingKMeans),
        "LightweightCoreset": smalltext(small_text.LightweightCoreset),
        "GreedyCoreset": smalltext(small_text.GreedyCoreset),
    },
}


class Peers(Executor):
    """Takes over the runs of `simulate` whose strategy is a peer's."""

    def __init__(self):
        self.strategies = {PLAIN: at_random} | {
            f"{library} {name}": ask for library, own in LIBRARIES.items() for name, ask in own.items()
        }

    def submit(self, own_run, experiment, job):
        done = Future()
        with warnings.catch_warnings(action="ignore"):  # of classes not yet seen
            done.set_result(
                Sitting(experiment, job).play() if callable(job.strategy) else own_run(experiment, job)
            )
        return done


class Sitting:
    """One run. It is also the classifier that small-text's strategies are handed."""

    def __init__(self, experiment, job):
        self.experiment, self.ask, self.seed = experiment, job.strategy, job.start.seed
        self.asked, self.rng, self.strategy = list(job.start.initial), np.random.default_rng(self.seed), None
        self.classes = np.arange(len(experiment.exam.labels))
        rows = experiment.pool.vectors.values.astype(np.float32)
        centred = [each - rows.mean(axis=0) for each in (rows, experiment.exam.encoded.vectors.values)]
        self.vectors, self.test = (
            LENGTH * each / np.linalg.norm(each, axis=1, keepdims=True) for each in centred
        )

    @property
    def open(self):
        return np.setdiff1d(np.arange(len(self.vectors)), self.asked)

    def play(self):
        grid, sizes, scores = self.experiment.grid, [], []
        truth = self._numbered(self.experiment.exam.answers)
        while True:
            self.answers = self._numbered(self.experiment.annotator.answers[index] for index in self.asked)
            self.model = LogisticRegression() if len(set(self.answers)) > 1 else DummyClassifier()
            self.model.fit(self.vectors[self.asked], self.answers)
            sizes.append(len(self.asked))
            scores.append((self.model.predict(self.test) == truth).mean())
            if sizes[-1] + self.experiment.batch > grid[-1]:
                break
            self.asked += [int(index) for index in self.ask(self, self.experiment.batch)]
        reached = np.searchsorted(sizes, grid, side="right") - 1
        spent, no_words = np.array(sizes)[reached], np.zeros(len(grid))
        points = np.column_stack([np.array(scores)[reached], spent, spent, no_words, no_words])
        return Run(points, self.asked, None, [], None)

    def predict_proba(self, data):
        if isinstance(self.model, DummyClassifier):  # one class gives no ranking, so any will do
            return self.rng.dirichlet([1, 1], len(data))
        return self.model.predict_proba(data.x)

    def embed(self, data, return_proba=False, **_):
        return (data.x, self.predict_proba(data)) if return_proba else data.x

    def _numbered(self, answers):
        return np.array([self.experiment.exam.labels.index(answer.value) for answer in answers])
