import numpy as np
import pytest
from sklearn.naive_bayes import CategoricalNB

from dreamlabel import DreamlabelError
from dreamlabel.scenarios import FeatureAcquisition
from dreamlabel.scenarios.feature_acquisition import NaiveBayes, expected_utility


@pytest.fixture
def table(rng):
    """Whole, with gaps, and the classes."""
    classes = rng.integers(2, size=40)
    whole = (rng.integers(2, size=(40, 3)) + classes[:, None] * (rng.random((40, 3)) < 0.6)).astype(float)
    return whole, np.where(rng.random(whole.shape) < 0.3, np.nan, whole), classes


def posterior(evidence, classes, row, prior):
    """Naive Bayes by counting, for one row."""
    joint = np.array(prior, float)
    for column, value in zip(evidence.T, row, strict=True):
        known = ~np.isnan(column)
        for state in range(len(joint)) if not np.isnan(value) else ():
            seen = column[known & (classes == state)]
            joint[state] *= ((seen == value).sum() + 1) / (len(seen) + len(set(column[known])))
    return joint / joint.sum()


def test_the_worked_example():
    assert expected_utility(np.array([0.75, 0.25]), np.array([0.04, -0.02]), 2) == pytest.approx(0.0125)


def test_without_gaps_the_model_is_that_of_scikit_learn(table):
    whole, _, classes = table
    learner, theirs = FeatureAcquisition(whole, classes), CategoricalNB().fit(whole, classes)
    order = list(map(int, learner.labels))
    assert learner.predict_proba(whole) == pytest.approx(theirs.predict_proba(whole)[:, order])
    assert learner.predict(whole) == theirs.predict(whole).astype(str).tolist()


def test_gains_and_chances_are_those_of_refitting(table):
    _, gappy, classes = table

    def quality(vectors):
        rows = np.array([posterior(vectors, classes, row, np.bincount(classes)) for row in vectors])
        return np.array([(rows.argmax(axis=1) == classes).mean(), np.log(rows[range(40), classes]).mean()])

    model, evidence = NaiveBayes(gappy, classes), np.column_stack([gappy, classes])
    for row, column in np.argwhere(np.isnan(gappy))[:5]:
        prior = [(gappy[:, column] == value).sum() + 1 for value in range(3)]
        expected = posterior(evidence, gappy[:, column], evidence[row], prior)
        assert model.chances(row, column) == pytest.approx(expected)
        for value, gain in zip(range(3), model.gains(row, column), strict=True):
            filled = gappy.copy()
            filled[row, column] = value
            assert gain == pytest.approx(quality(filled) - quality(gappy), abs=1e-8)


def test_a_known_or_skipped_cell_is_never_bought(table):
    whole, gappy, classes = table
    learner = FeatureAcquisition(gappy, classes, candidates=5)
    missing, bought = list(map(tuple, np.argwhere(np.isnan(gappy)))), []
    learner.skip(missing[0])
    while cells := learner.ask(7):
        assert learner.ask(7) == cells
        bought += cells
        for cell in cells:
            learner.tell(cell, whole[cell])
    assert sorted(bought) == missing[1:]
    assert np.isnan(learner.vectors).sum() == 1 < np.isnan(gappy).sum()


@pytest.mark.parametrize(("costs", "best"), [([1, 10, 1], 0), ([10, 1, 1], 1)])
def test_it_buys_the_cheaper_of_two_telling_columns(costs, best, rng):
    classes = np.arange(80) % 2
    vectors = rng.normal(size=(80, 3)) + classes[:, None] * [6, 6, 0]
    vectors[40:] = np.nan
    assert {column for _, column in FeatureAcquisition(vectors, classes, costs=costs).ask(3)} == {best}


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda make: make(costs=[1, 1]), "each of the 3 columns"),
        (lambda make: make(costs=[1, 0, 1]), "above 0"),
        (lambda make: make().tell((40, 0), 1.0), r"from \(0, 0\) to \(39, 2\)"),
        (lambda make: make().tell((-1, 0), 1.0), "two indices"),
        (lambda make: make().tell((0, 0), np.nan), "finite number"),
        (lambda make: make().predict([[1, 2]]), "2 columns"),
        (lambda make: FeatureAcquisition([[1, None], [2, None]], ["a", "b"]), "column 1 has no value"),
    ],
)
def test_mistakes_are_refused(mistake, message, table):
    with pytest.raises(DreamlabelError, match=message):
        mistake(lambda **options: FeatureAcquisition(*table[1:], **options))
