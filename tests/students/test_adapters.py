import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.calibration import CalibratedClassifierCV
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.mixture import GaussianMixture
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from dreamlabel import DreamlabelError
from dreamlabel.loop.learner import Learner, engine_of

LABELS = ["c", "a", "b"]


@pytest.fixture
def counts(rng):
    classes = np.arange(45) % 3
    return rng.poisson(1 + 4 * np.eye(3, 5)[classes]).astype(float), np.array(LABELS)[classes]


def told(data, answers, labels=LABELS, **options):
    learner = Learner(data, labels, **{"strategy": "margin", **options})
    for index, answer in enumerate(answers):
        learner.tell(index, answer)
    return learner


@pytest.mark.parametrize("layout", [np.asarray, csr_matrix])
def test_a_classifier_sees_the_data_as_given_and_columns_follow_the_labels(layout, counts):
    data, classes = layout(counts[0]), counts[1]
    expected = MultinomialNB().fit(data[:30], classes[:30]).predict_proba(data)[:, [2, 0, 1]]
    found = told(data, classes[:30], student=MultinomialNB()).predict_proba(data)
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_multilabel_is_one_against_the_rest_even_with_an_unused_label(counts):
    data, classes = counts
    answers = [[label] for label in classes]
    learner = told(data, answers, ["unused", *LABELS], task="multilabel", student=GaussianNB())
    found = learner.predict_proba(data)
    for column, label in enumerate(LABELS, 1):
        expected = GaussianNB().fit(data, classes == label).predict_proba(data)[:, 1]
        np.testing.assert_allclose(found[:, column], expected, atol=1e-5)
    assert 0 < found[:, 0].min() <= found[:, 0].max() < 0.5


def test_a_label_that_no_answer_uses_keeps_a_little_probability(counts):
    learner = told(counts[0], counts[1][:20], ["unused", *LABELS], student=GaussianNB())
    found = learner.predict_proba(counts[0])
    np.testing.assert_allclose(found[:, 0], 1 / 24, atol=1e-6)
    np.testing.assert_allclose(found.sum(axis=1), 1)


@pytest.mark.parametrize(
    "student",
    [
        "nearest-neighbours",
        KNeighborsClassifier(7),
        CalibratedClassifierCV(LinearSVC()),
        LinearDiscriminantAnalysis(),
        QuadraticDiscriminantAnalysis(),
    ],
    ids=str,
)
def test_the_loop_runs_from_no_answers_through_too_few(student, counts):
    data, classes = counts
    learner = Learner(data, LABELS, student=student, strategy="coverage")
    for count in 1, 1, 1, 2, 5, 25:
        for index in learner.ask(count):
            learner.tell(index, classes[index])
    assert (learner.predict(data) == classes).mean() > 0.8


def test_a_pipeline_is_copied_and_seeded(counts):
    pipeline = make_pipeline(StandardScaler(), RandomForestClassifier(5))
    first, again, other = (
        told(counts[0], counts[1][:20], student=pipeline, seed=seed).predict_proba(counts[0])
        for seed in (1, 1, 2)
    )
    assert (first == again).all() and (first != other).any()
    assert first.min() > 0
    assert pipeline[-1].random_state is None and not hasattr(pipeline[-1], "classes_")


def test_a_hurried_forest_has_a_tree_for_each_step(counts):
    learner = told(counts[0], [], student="random-forest")
    targets = engine_of(learner).pool.vectors.like(counts[1][:, None] == LABELS)
    assert (
        len(
            engine_of(learner)
            .fitter.student()
            .fit(engine_of(learner).pool.vectors, targets, steps=3)
            .fitted.estimators_
        )
        == 3
    )


def test_a_pipeline_with_a_vectoriser_reads_the_texts(taught, examples):
    labels, texts, answers = examples["classify"]
    pipeline = make_pipeline(TfidfVectorizer(), MultinomialNB())
    found = taught("classify", pipeline).model().predict_proba(texts)
    expected = pipeline.fit(texts[:40], [labels.index(label) for label in answers[:40]]).predict_proba(texts)
    np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"student": LinearSVC()}, "LinearSVC has no predict_proba"),
        ({"student": LogisticRegression}, "an instance of a scikit-learn classifier"),
        ({"student": GaussianMixture()}, "an instance of a scikit-learn classifier"),
        ({"student": MultinomialNB()}, "MultinomialNB cannot learn from these items: Negative"),
        ({"student": LogisticRegression(C=-1)}, "cannot learn from these items: The 'C' parameter"),
        ({"student": GaussianNB(), "task": "tags"}, "GaussianNB cannot learn tags. These can: crf"),
        ({"student": GaussianNB(), "strategy": "gradient-length"}, "needs gradients"),
        ({"student": make_pipeline(TfidfVectorizer(), MultinomialNB())}, "cannot read dense vectors"),
    ],
)
def test_a_classifier_that_cannot_work_is_refused_at_once(options, message, counts):
    with pytest.raises(DreamlabelError, match=message):
        Learner(counts[0] - 1, LABELS, **options)
