import numpy as np
import pytest

from dreamlabel import DreamlabelError
from dreamlabel.scenarios import SequenceSynthesis


def tags(sequence):
    return np.where(sequence[:, 0] > 50, "high", "low").tolist()


@pytest.fixture
def start(rng):
    return [rng.normal(50, 3, (length, 2)) for length in (4, 6, 6, 4, 6)]


def make(start, **options):
    return SequenceSynthesis(start, map(tags, start), ["low", "high"], **options)


def skipped(learner, count):
    questions = []
    for _ in range(count):
        questions.append(learner.ask())
        learner.skip(questions[-1])
    return questions


def test_questions_are_new_sequences_like_the_given_ones(start):
    questions = skipped(make(start, strategy="random", draws=1), 60)
    rows = np.concatenate(questions)
    assert {question.shape for question in questions} == {(4, 2), (6, 2)}
    assert len(np.unique(np.concatenate([rows, *start]), axis=0)) == len(rows) + 26
    assert rows.mean(axis=0) == pytest.approx(np.concatenate(start).mean(axis=0), abs=0.6)


def test_questions_are_more_doubtful_than_random_draws(start):
    def confidences(strategy):
        learner = make(start, strategy=strategy)
        return [each.max(axis=1).mean() for each in learner.predict_proba(skipped(learner, 10))]

    assert max(confidences("normalised-confidence")) < np.median(confidences("random"))


def test_a_question_stays_open_and_a_meaningless_one_teaches_nothing(start):
    learner = make(start, draws=5)
    before, question = learner.predict_proba(start)[0], learner.ask()
    assert (learner.ask() == question).all()
    assert (make(start, draws=5).ask() == question).all()
    learner.skip(question)
    assert (learner.predict_proba(start)[0] == before).all()
    with pytest.raises(DreamlabelError, match="not the open question"):
        learner.tell(question, tags(question))


def test_an_answer_is_learnt_even_with_a_meaningless_position(start):
    learner = make(start, draws=20)
    question = learner.ask()
    before = learner.predict_proba([question])[0][:, 1].sum()
    learner.tell(question, [None] + ["high"] * (len(question) - 1))
    assert learner.predict_proba([question])[0][:, 1].sum() > before


def test_mistakes_are_refused(start):
    with pytest.raises(DreamlabelError, match="but these are texts"):
        SequenceSynthesis(["a text"], [["a", "b"]], ["a", "b"])
    with pytest.raises(DreamlabelError, match="index 0: 1 tags for 4 words"):
        SequenceSynthesis(start[:1], [["a"]], ["a", "b"])
    with pytest.raises(DreamlabelError, match="fewer than two tags"):
        SequenceSynthesis(start[:1], [["a"] * 4], ["a", "b"])
    with pytest.raises(DreamlabelError, match="draws must be"):
        make(start, draws=0)
