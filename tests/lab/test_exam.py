import numpy as np
import pytest
from seqeval.metrics import f1_score
from sklearn.metrics import f1_score as flat_f1

from dreamlabel.core.items import Answer, Passage, Span
from dreamlabel.core.metrics import Tally
from dreamlabel.core.ragged import Ragged
from dreamlabel.core.tasks import TASKS
from dreamlabel.core.words import join_tokens
from dreamlabel.lab.exam import Exam, Marker
from dreamlabel.loop.inputs import Encoded

LABELS = ["a", "b", "c"]
PASSAGE = Passage(*join_tokens(["w"] * 4))


def legal_states(task, rng):
    first, steps = task.legal_steps(LABELS)
    states = [rng.choice(np.flatnonzero(first))]
    while len(states) < {"classify": 1, "multilabel": 3}.get(task.name, 4):
        states.append(rng.choice(np.flatnonzero(steps[states[-1]])))
    return np.array(states)


def marker(task, metric, answers, passages, counts):
    passages_of = Ragged.from_lengths(np.arange(len(passages)), counts)
    return Marker(Exam(task, LABELS, metric, answers, passages_of, Encoded(passages, None, None)))


def drifting(task, metric, rng):
    """The truth, and predictions that change a few at a time, each with the marker's score."""
    truth = [legal_states(task, rng) for _ in range(12)]
    answers = [Answer(task.value(states, PASSAGE, LABELS)) for states in truth]
    running, guess = marker(task, metric, answers, [PASSAGE] * 12, [1] * 12), list(truth)
    for _ in range(25):
        for item in rng.integers(12, size=3):
            guess[item] = truth[item] if rng.random() < 0.5 else legal_states(task, rng)
        yield truth, guess, running.score(Ragged.stack(guess))


@pytest.mark.parametrize(("name", "metric"), [(name, each) for name in TASKS for each in TASKS[name].metrics])
def test_recounting_the_changes_equals_counting_afresh(name, metric, rng):
    task = TASKS[name]
    for truth, guess, score in drifting(task, metric, rng):
        tally = Tally(task)
        for pair in zip(truth, guess, strict=True):
            tally.add(*(task.value(states, PASSAGE, LABELS) for states in pair))
        assert score == pytest.approx(tally.scores()[metric])


@pytest.mark.parametrize(("metric", "average"), [("f1", "micro"), ("macro_f1", "macro")])
def test_entity_f1_is_that_of_seqeval(metric, average, rng):
    names = np.array(TASKS["spans"].states(LABELS))
    for truth, guess, score in drifting(TASKS["spans"], metric, rng):
        tags = ([names[states].tolist() for states in side] for side in (truth, guess))
        assert score == pytest.approx(f1_score(*tags, average=average))


def test_token_f1_is_scikit_learns_over_the_tags_other_than_o(rng):
    for truth, guess, score in drifting(TASKS["spans"], "token_f1", rng):
        tags = np.concatenate(truth), np.concatenate(guess)
        assert score == pytest.approx(flat_f1(*tags, labels=range(1, 7), average="micro"))


@pytest.mark.parametrize(("metric", "expected"), [("f1", 0), ("token_f1", 2 / 3)])
def test_half_an_entity_counts_only_by_token_and_an_unjudged_word_never(metric, expected):
    running = marker(TASKS["spans"], metric, [Answer([Span(0, 3, "a")], ranges=((0, 5),))], [PASSAGE], [1])
    assert running.score(Ragged.stack(np.array([[1, 0, 0, 3]]))) == pytest.approx(expected)


def test_an_item_is_scored_whole_and_only_where_it_was_judged():
    passages = [PASSAGE, Passage(PASSAGE.text, PASSAGE.words, start=8)]
    answer = Answer([Span(0, 1, "a"), Span(10, 13, "b")], ranges=((0, 3), (8, 15)))
    running = marker(TASKS["spans"], "f1", [answer], passages, [2])
    assert running.score(Ragged.stack(np.array([[1, 0, 0, 5], [0, 3, 4, 0]]))) == 1
    assert running.score(Ragged.stack(np.array([[1, 0, 0, 5], [0, 3, 0, 0]]))) == 0.5
