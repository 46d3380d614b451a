"""Where scikit-activeml or small-text has the same formula, it gives the same ranking."""

import numpy as np
import pytest
import small_text
from skactiveml import pool
from skactiveml.base import SkactivemlClassifier
from small_text.query_strategies.coresets import greedy_coreset

from dreamlabel.core.ragged import Ragged
from dreamlabel.strategies import committee, diversity, uncertainty
from dreamlabel.strategies.contrastive import contrastive
from dreamlabel.strategies.error_reduction import error_reduction, log_error_reduction
from dreamlabel.students.beliefs import ClassBeliefs

CLASSES = (0, 1, 2)


class Borrowed(SkactivemlClassifier):
    """Our student behind the peers' interface."""

    def __init__(self, student, classes=CLASSES):
        super().__init__(classes=classes)
        self.student = student

    def fit(self, X, y, sample_weight=None):
        known = ~np.isnan(y)
        self._validate_data(X, y)
        targets = Ragged.from_rows(y[known, None] == np.array(CLASSES))
        self.student = self.student.fit(Ragged.from_rows(X[known]), targets)
        return self

    def predict_proba(self, X):
        return self.student.believe(Ragged.from_rows(X)).probabilities


class Parzen:
    """A student with an exact refit."""

    def __init__(self, rows=None, hot=None):
        self.rows, self.hot = rows, hot

    def fit(self, vectors, targets, *, steps=None):
        return Parzen(vectors.values, targets.values)

    def believe(self, vectors):
        votes = np.exp(-((vectors.values[:, None] - self.rows) ** 2).sum(axis=2) / 4) @ self.hot + 0.1
        return ClassBeliefs(votes / votes.sum(axis=1, keepdims=True))


def as_arrays(view):
    y = np.full(len(view.vectors), np.nan)
    y[view.labelled] = view.targets.values.argmax(axis=1)
    return view.vectors.values, y


def ranking(view, scores):
    return np.argsort(-scores[view.open]).tolist()


@pytest.mark.parametrize(
    ("score", "method", "strategy"),
    [
        (uncertainty.least_confident, "least_confident", small_text.LeastConfidence),
        (uncertainty.margin, "margin_sampling", small_text.BreakingTies),
        (uncertainty.entropy, "entropy", small_text.PredictionEntropy),
    ],
)
def test_uncertainty(taught, score, method, strategy):
    view = taught()
    ours = ranking(view, score(view))
    assert ours == ranking(view, pool.uncertainty_scores(view.beliefs.probabilities, method=method))
    lowest_first = strategy().score(
        Borrowed(view.student), view.vectors.values, view.open, view.labelled, None
    )
    assert ours == ranking(view, -lowest_first)


def test_committees(taught):
    view = taught()
    p = np.array([member.believe(view.vectors).probabilities for member in committee.bag(view, 5)])
    assert ranking(view, committee.kl(taught(), members=5)) == ranking(view, pool.average_kl_divergence(p))
    ours, theirs = committee.vote_entropy(taught(), members=5), pool.vote_entropy(p.argmax(axis=2).T, CLASSES)
    assert ours[view.open] / ours.max() == pytest.approx(theirs[view.open] / theirs[view.open].max())


def test_core_set(taught):
    view = taught()
    ours = diversity.core_set(view, 10).tolist()
    assert ours == pool.CoreSet().query(*as_arrays(view), batch_size=10).tolist()
    found = greedy_coreset(view.vectors.values, view.open, view.labelled, 1, "euclidean")
    assert ours[:1] == view.open[found].tolist()


def test_contrastive(taught):
    view = taught()
    peer = pool.ContrastiveAL(nearest_neighbors_dict={"n_neighbors": 10})
    _, theirs = peer.query(*as_arrays(view), Borrowed(view.student), fit_clf=False, return_utilities=True)
    assert ranking(view, contrastive(view)) == ranking(view, theirs[0])


def test_badge(taught):
    view = taught()
    picks, chances = pool.Badge(random_state=0).query(
        *as_arrays(view), Borrowed(view.student), fit_clf=False, batch_size=2, return_utilities=True
    )
    assert diversity.badge(view, 1) == picks[0]
    squares = diversity._Gradients(view).squared_distances(picks[0])
    others = np.setdiff1d(view.open, picks[0])
    # The peer also caps each distance at the gradient's own length, as if the origin were a centre.
    squares = np.minimum(squares, diversity._Gradients(view).squared_norms)[others]
    assert squares / squares.sum() == pytest.approx(chances[1, others])


def test_typiclust(make_view, rng):
    rows = np.vstack([rng.normal(size=(size, 4)) + 30 * place for place, size in enumerate([50, 70, 60, 45])])
    view = make_view(rows, labelled=[55])
    theirs = pool.TypiClust(k=20, random_state=0).query(*as_arrays(view), batch_size=3)
    assert diversity.typiclust(view, 3).tolist() == theirs.tolist()


@pytest.mark.parametrize(
    ("score", "method"), [(error_reduction, "misclassification_loss"), (log_error_reduction, "log_loss")]
)
def test_error_reduction(taught, score, method):
    view = taught(items=35)
    view.student = Parzen().fit(view.vectors.take(view.labelled), view.targets)
    rows, y = as_arrays(view)
    peer = pool.MonteCarloEER(method=method)
    _, theirs = peer.query(rows, y, Borrowed(Parzen()), X_eval=rows[view.open], return_utilities=True)
    assert ranking(view, score(view)) == ranking(view, theirs[0])
