import numpy as np
import pytest

from dreamlabel import DreamlabelError
from dreamlabel.scenarios import Bisection


def answer_all(learner, annotator):
    asked = []
    while (vector := learner.ask()) is not None:
        asked.append(tuple(vector))
        label = annotator(vector)
        learner.skip(vector) if label is None else learner.tell(vector, label)
    return asked


@pytest.mark.parametrize("threshold", [0.01, 1 / 3, 0.9])
def test_each_question_halves_the_bracket_around_a_threshold(threshold):
    learner = Bisection([[0], [1]], ["low", "high"])
    for questions in range(1, 31):
        vector = learner.ask()
        learner.tell(vector, "low" if vector[0] < threshold else "high")
        low, high = learner.bracket[:, 0]
        assert low < threshold <= high
        assert high - low == 2.0**-questions
    assert len(learner.vectors) == len(learner.answers) == 32


def test_pairs_with_different_labels_are_taken_closest_first():
    learner = Bisection([[0, 0], [0, 1], [8, 0], [0, 3]], list("aabb"))
    assert answer_all(learner, lambda vector: None) == [(0, 2), (0, 1.5), (4, 0), (4, 0.5)]
    assert len(learner.answers) == 4
    assert learner.bracket is None


def test_it_stops_at_the_tolerance():
    learner = Bisection([[0], [1]], [0, 1], tolerance=1 / 8)
    assert answer_all(learner, lambda vector: int(vector[0] > 0.3)) == [(0.5,), (0.25,), (0.375,)]


def test_nothing_is_asked_twice_and_the_questions_end():
    learner = Bisection([[0], [1], [2], [4], [4]], list("abbba"))
    asked = answer_all(learner, lambda vector: "a" if vector[0] < 0.3 else "b")
    assert len(set(asked)) == len(asked) > 50
    assert not {(0,), (1,), (2,), (4,)} & set(asked)


def test_a_third_label_keeps_a_border_in_the_bracket():
    learner = Bisection([[0], [1]], ["a", "b"])
    learner.tell(learner.ask(), "c")
    assert learner.bracket.tolist() == [[0], [0.5]]


def test_an_answer_sent_twice_is_not_taken_for_the_next_question():
    learner = Bisection([[0], [1]], ["a", "b"])
    learner.tell(vector := learner.ask(), "a")
    with pytest.raises(DreamlabelError, match="not the open question"):
        learner.tell(vector, "a")


@pytest.mark.parametrize(
    ("vectors", "answers", "message"),
    [
        ([[0], [1]], ["a", "a"], "at least two labels"),
        ([[0], [1]], ["a"], "1 answers for 2 items"),
        ([[0], [1]], "ab", "answers must be a list"),
        ([[0], [1]], ["a", None], "index 1: a label must be a name"),
        ([0, 1], ["a", "b"], "rows and columns"),
        ([[0], [np.nan]], ["a", "b"], "row 1 of the vectors holds NaN"),
    ],
)
def test_mistakes_are_refused(vectors, answers, message):
    with pytest.raises(DreamlabelError, match=message):
        Bisection(vectors, answers)
