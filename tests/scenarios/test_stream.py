import gc
import sys
from types import FunctionType, ModuleType

import numpy as np
import pytest
from scipy.sparse import csr_array

from dreamlabel import DreamlabelError, Learner
from dreamlabel.core.tasks import TASKS
from dreamlabel.loop.catalogue import STRATEGIES
from dreamlabel.scenarios import Rate, StreamLearner, Threshold
from dreamlabel.scenarios.scorer import BY_ANSWERS, BY_STUDENT, Scorer

TEXTS = ["Ana left early", "the bill is wrong", "Bo left late", "the app is slow"]
ANSWERS = {
    "classify": ["a", "b", "a", "b"],
    "multilabel": [["a"], ["a", "b"], [], ["b"]],
    "spans": [[(0, 3, "a")], [], [(0, 2, "a")], [(4, 7, "b")]],
    "tags": [list("abb"), list("bbbb"), list("abb"), list("bbbb")],
}


def side(vector):
    return "a" if vector[0] > 0 else "b"


def taught(rng, columns=2, **options):
    sample = rng.normal(size=(100, columns))
    learner = StreamLearner(sample, ["a", "b"], **options)
    for vector in sample[:20]:
        learner.tell(vector, side(vector))
    return learner


def test_it_learns_from_nothing_and_asks_near_the_border(rng):
    stream, asked = rng.normal(size=(800, 2)), []
    learner = StreamLearner(stream[:100], ["a", "b"])
    for vector in stream:
        if learner.ask(vector):
            learner.tell(vector, side(vector))
            asked.append(vector)
    assert 40 < len(asked) < 100  # under the rate of 80, since scores fall as the student grows sure
    assert np.abs(asked)[20:, 0].mean() < 0.3 < np.abs(stream)[:, 0].mean()
    assert np.mean(np.equal(learner.predict(stream), list(map(side, stream)))) > 0.97


def test_the_rate_holds_before_there_is_a_model_and_straight_after(rng):
    learner = StreamLearner(rng.normal(size=(50, 2)), ["a", "b"], spending=Rate(0.3))
    before = np.mean([learner.ask(vector) for vector in rng.normal(size=(1000, 2))])
    assert learner.no_model
    learner.tell([1, 0], "a")
    learner.tell([-1, 0], "b")
    after = np.mean([learner.ask(vector) for vector in rng.normal(size=(120, 2))])
    assert (before, after) == (pytest.approx(0.3, abs=0.05), pytest.approx(0.3, abs=0.1))


def test_a_threshold_asks_only_about_doubtful_items(rng):
    learner = taught(rng, spending=Threshold(0.2))
    assert [learner.ask([first, 0]) for first in (-3, 0, 3)] == [False, True, False]


def bytes_held(root):
    seen, waiting = {}, [root]
    while waiting:
        thing = waiting.pop()
        if id(thing) not in seen and not isinstance(thing, type | ModuleType | FunctionType):
            seen[id(thing)] = sys.getsizeof(thing)
            waiting += [thing.base] if isinstance(thing, np.ndarray) else gc.get_referents(thing)
    return sum(seen.values())


def test_memory_grows_with_the_answers_and_not_with_the_items_passed_over(rng):
    learner, held = taught(rng, columns=64), []
    for count in 250, 1000:
        for vector in rng.normal(size=(count, 64)):
            learner.ask(vector)
        held.append(bytes_held(learner))
    assert held[1] - held[0] < 1000  # not a byte for each
    learner.tell(vector, "a")
    learner.ask(vector)  # `tell` drops the pool's cached lengths, and the refit makes them again
    assert bytes_held(learner) - held[1] > 64 * 4


@pytest.mark.parametrize(
    ("task", "strategy"),
    [(task, name) for task in TASKS for name in BY_STUDENT + BY_ANSWERS if task in STRATEGIES[name].tasks],
)
def test_a_score_does_not_depend_on_the_other_unanswered_items(task, strategy):
    scorer = Scorer(TEXTS, ["a", "b"], task=task, strategy=strategy, student=None, encoder="offline", seed=0)
    for text, answer in zip(TEXTS, ANSWERS[task], strict=True):
        scorer.tell(TEXTS.index(text), answer)
    new = ["Ana is slow", "the bill left early"]
    together, singly = scorer.scores(new), [scorer.scores([text])[0] for text in new]
    assert np.isfinite(together).all()
    assert (together == pytest.approx(singly, abs=1e-4)) == (strategy != "random")


@pytest.mark.parametrize("strategy", ["margin", "gradient-length", "jaccard"])
def test_the_best_score_is_the_item_that_a_pool_learner_asks(strategy, rng):
    vectors = rng.normal(size=(60, 12))
    pool = Learner(vectors, ["a", "b"], strategy=strategy, audit=0)
    scorer = Scorer(
        vectors, ["a", "b"], task="classify", strategy=strategy, student=None, encoder=None, seed=0
    )
    for index in range(10):
        pool.tell(index, side(vectors[index]))
        scorer.tell(index, side(vectors[index]))
    assert pool.ask() == [10 + np.argmax([scorer.scores([vector])[0] for vector in vectors[10:]])]


@pytest.mark.parametrize("task", TASKS)
def test_texts_are_learnt_in_every_task(task):
    learner = StreamLearner(TEXTS, ["a", "b"], task=task, encoder="offline", spending=Threshold(-1))
    for text, answer in zip(TEXTS, ANSWERS[task], strict=True):
        assert learner.ask(text) is True
        learner.tell(text, answer)
    assert learner.predict(TEXTS) == learner.model().predict(TEXTS) == ANSWERS[task]


@pytest.mark.parametrize(
    ("make", "student"),
    [
        (lambda states: np.eye(2)[states], None),
        (lambda states: csr_array(np.eye(2)[states]), None),
        (lambda states: states, "hmm"),
        (lambda states: (np.eye(2)[states], np.arange(len(states))), "continuous-hmm"),
    ],
)
def test_sequences_are_learnt_in_every_form(make, student, rng):
    states = rng.integers(2, size=(6, 8))
    items = list(map(make, states))
    learner = StreamLearner(items, [0, 1], task="tags", strategy="kl", student=student, spending=Rate(1))
    for item, tags in zip(items, states, strict=True):
        assert learner.ask(item)
        learner.tell(item, tags)
    assert learner.predict(items) == states.astype(str).tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strategy": "coverage"}, "cannot score one classify item.*These can: random, least-confident"),
        ({"strategy": "density"}, "cannot score one"),
        ({"strategy": "token-entropy"}, "cannot score one classify item"),
        ({"strategy": "egl", "student": "random-forest"}, "with the student random-forest"),
        ({"strategy": "marginn"}, "Did you mean 'margin'"),
        ({"strategy": "margin:cost=words"}, "needs a pool"),
        ({"strategy": "margin:threshold=0.9", "task": "tags"}, "needs a pool"),
        ({"spending": 0.1}, "a Rate or a Threshold"),
    ],
)
def test_what_does_not_fit_is_refused(options, message):
    with pytest.raises(DreamlabelError, match=message):
        StreamLearner(TEXTS, ["a", "b"], encoder="offline", **options)


def test_a_refused_answer_changes_nothing(rng):
    learner = taught(rng)
    before = learner.predict_proba([[0.1, 0.2]])
    for _ in range(100):  # enough to double the pool, which would refit its transform
        with pytest.raises(DreamlabelError, match="unknown label"):
            learner.tell([9, 9], "c")
    with pytest.raises(DreamlabelError, match="3 columns"):
        learner.ask([1, 2, 3])
    assert (learner.predict_proba([[0.1, 0.2]]) == before).all()


def test_a_users_function_can_score_a_stream(rng):
    def rightmost(view):
        return view.vectors.values[:, 0]

    learner = StreamLearner(rng.normal(size=(50, 2)), ["a", "b"], strategy=rightmost, spending=Threshold(0))
    learner.tell([1, 1], "a"), learner.tell([-1, -1], "b")
    assert [learner.ask([3, 0]), learner.ask([-3, 0])] == [True, False]
