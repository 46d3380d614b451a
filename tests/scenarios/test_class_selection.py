from collections import Counter

import numpy as np
import pytest

from dreamlabel import DreamlabelError
from dreamlabel.scenarios import ClassSelection
from dreamlabel.scenarios.class_selection import apportion


def test_the_worked_example(rng):
    assert apportion(1 / np.array([0.9, 0.6, 0.3]), 11, rng).tolist() == [2, 3, 6]


def test_what_is_left_over_goes_to_the_largest_remainders(rng):
    assert apportion(np.array([1.4, 2.7, 5.9]), 10, rng).tolist() == [1, 3, 6]


def test_every_label_first_gets_five_examples(rng):
    learner = ClassSelection(rng.normal(size=(7, 2)), list("aaaaabc"))
    assert Counter(learner.ask(4)) == {"b": 2, "c": 2}
    assert Counter(learner.ask(11)) == {"a": 1, "b": 5, "c": 5}
    learner.tell("b", [0, 0])
    assert Counter(learner.ask(7)) == {"b": 3, "c": 4}
    assert learner.ask(0) == []


def test_recall_is_measured_on_held_out_examples(rng):
    # In this many columns a student learns any examples by heart, but only "easy" ones have a pattern.
    vectors = rng.normal(size=(45, 100))
    vectors[:15, :30] += 5
    learner = ClassSelection(vectors, np.repeat(["easy", "hard", "harder"], 15))
    wanted = Counter(learner.ask(60))
    assert wanted.total() == 60
    assert 1.3 * wanted["easy"] < min(wanted["hard"], wanted["harder"])


def test_a_label_that_is_never_recalled_gets_twenty_times_the_share():
    learner = ClassSelection(np.ones((35, 2)), ["common"] * 30 + ["rare"] * 5)
    assert Counter(learner.ask(21)) == {"common": 1, "rare": 20}


def test_predictions_follow_the_priors_and_not_the_examples():
    vectors, answers = np.ones((400, 2)), ["a"] * 300 + ["b"] * 100
    assert ClassSelection(vectors, answers).predict(vectors[:1]) == ["a"]
    learner = ClassSelection(vectors, answers, priors={"b": 9, "a": 1})
    assert learner.predict_proba(vectors[:1])[0] == pytest.approx([0.1, 0.9], abs=0.01)
    assert learner.predict(vectors[:1]) == ["b"]


def test_texts_can_be_the_examples():
    learner = ClassSelection(["refund my bill", "app crashed"], ["money", "tech"], encoder="offline")
    for number, label in enumerate(learner.ask(8)):
        learner.tell(label, f"{'wrong bill' if label == 'money' else 'slow app'} {number}")
    assert Counter(learner.ask(2)) == {"money": 1, "tech": 1}
    assert learner.predict(["the bill", "the app"]) == ["money", "tech"]


@pytest.mark.parametrize(
    ("answers", "priors", "message"),
    [
        (["a", "b", "a"], None, "3 answers for 2 items"),
        (["a", "b"], {"a": 1}, "every label a share"),
        (["a", "b"], [0.5, 0.5], "every label a share"),
        (["a", "b"], {"a": 1, "b": 1, "c": 1}, "unknown label 'c'"),
    ],
)
def test_mistakes_are_refused(answers, priors, message):
    with pytest.raises(DreamlabelError, match=message):
        ClassSelection(np.eye(2), answers, priors=priors)
