import numpy as np
import pytest

from dreamlabel import DreamlabelError, Learner

NAMES = np.array(["billing", "tech", "account"])


@pytest.fixture
def blobs(rng):
    classes = np.arange(150) % 3
    return 4 * np.eye(8)[classes] + rng.normal(size=(150, 8)), NAMES[classes]


def teach(learner, truth, rounds, batch=1):
    asked = []
    for _ in range(rounds):
        for index in learner.ask(batch):
            learner.tell(index, truth[index])
            asked.append(index)
    return asked


def test_a_few_answers_make_a_good_model(blobs):
    vectors, truth = blobs
    learner = Learner(vectors, labels=NAMES, strategy="margin", seed=0)
    teach(learner, truth, 4, 5)
    assert (learner.predict(vectors) == truth).mean() > 0.95


@pytest.mark.parametrize("batch", [1, 4, 20])
def test_every_tenth_question_is_an_audit_whatever_the_batch(batch, blobs):
    learner = Learner(blobs[0], NAMES, strategy="coverage")
    asked = teach(learner, blobs[1], 40 // batch, batch)
    assert [place for place, index in enumerate(asked, 1) if learner.chosen_by(index) == "audit"] == [
        10,
        20,
        30,
        40,
    ]


def test_audit_questions_ignore_the_strategy():
    def first_items(view):
        return -np.arange(10.0)

    drawn = [
        Learner(np.eye(10), NAMES, strategy=first_items, audit=1, seed=seed).ask()[0] for seed in range(60)
    ]
    assert len(set(drawn)) == 10


def test_asking_twice_gives_the_same_questions_and_another_seed_others(blobs):
    learner = Learner(blobs[0], NAMES, strategy="random")
    assert learner.ask(5) == learner.ask(5) != Learner(blobs[0], NAMES, strategy="random", seed=1).ask(5)


def test_one_class_gives_questions_and_a_reason_but_no_suggestions(blobs):
    learner = Learner(blobs[0], ["spam", "ham"], strategy="margin")
    with pytest.raises(DreamlabelError, match="no answers yet"):
        learner.predict(blobs[0])
    teach(learner, ["ham"] * 150, 5)
    batch = learner.ask(3)
    assert learner.suggest(batch) == [None] * 3
    assert learner.chosen_by(batch[0]) == "random"
    assert "every answer so far is 'ham'" in learner.no_model


def test_a_late_label_gets_its_own_column(blobs):
    vectors, truth = blobs
    learner = Learner(vectors, NAMES[:2])
    for index in 0, 1, 3, 4:
        learner.tell(index, truth[index])
    assert learner.predict_proba(vectors).shape == (150, 2)
    learner.add_label("account")
    assert len(learner.ask(2)) == 2
    learner.tell(2, "account")
    assert learner.predict_proba(vectors[:3]).argmax(axis=1).tolist() == [0, 1, 2]


def test_skipped_items_are_not_asked_until_forgotten():
    learner = Learner(np.eye(3), NAMES)
    learner.tell(0, "tech")
    learner.skip(1)
    assert learner.ask(10) == [2]
    learner.forget(0), learner.forget(1)
    assert sorted(learner.ask(10)) == [0, 1, 2]


def test_a_forgotten_answer_leaves_no_trace_in_the_model(blobs):
    vectors, truth = blobs
    misled, clean = Learner(vectors, NAMES), Learner(vectors, NAMES)
    for index in range(9):
        misled.tell(index, truth[index]), clean.tell(index, truth[index])
    misled.tell(9, "tech"), misled.ask(), misled.forget(9)
    assert misled.predict_proba(vectors) == pytest.approx(clean.predict_proba(vectors), abs=0.01)


def test_a_pool_that_grows_keeps_its_answers_and_indices(blobs):
    vectors, truth = blobs
    learner = Learner(vectors[:6], NAMES, strategy="margin")
    teach(learner, truth, 6)
    for start in range(6, 150, 8):
        assert learner.add(vectors[start : start + 8]) == range(start, start + 8)
        assert learner.ask()[0] >= 6
    assert [guess.value for guess in learner.suggest(range(150))] == learner.predict(vectors)
    assert (learner.predict(vectors) == truth).mean() > 0.85


def test_a_batch_stays_within_its_budget(blobs):
    prices = 1 + np.arange(150) % 7
    learner = Learner(blobs[0], NAMES, strategy="margin", cost=lambda work: prices[work.index])
    left = 40
    while batch := learner.ask(4, budget=left):
        for index in batch:
            learner.tell(index, blobs[1][index])
        left -= prices[batch].sum()
    assert left == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"strategy": "margn"}, "Did you mean 'margin'"),
        ({"strategy": "sesal"}, "does not serve classify. These do: .*margin"),
        ({"strategy": "margin:depth=2"}, "unknown parameter of margin"),
        ({"strategy": "margin:threshold=-1", "task": "tags"}, "greater than or equal to 0"),
        ({"student": "crf"}, "cannot learn classify"),
        ({"task": "parse"}, "unknown task"),
        ({"audit": 1.5}, "from 0 to 1"),
        ({"seed": -1}, "at least 0"),
        ({"cost": "euros"}, "unknown cost"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_encoded(options, cause, monkeypatch):
    monkeypatch.delattr("dreamlabel.loop.engine.encode")
    with pytest.raises(DreamlabelError, match=cause):
        Learner(["a text"], NAMES, **options)


@pytest.mark.parametrize("index", [-1, 3, 1.0, "0"])
def test_a_bad_index_is_refused(index):
    with pytest.raises(DreamlabelError, match="indices run from 0 to 2"):
        Learner(np.eye(3), NAMES).tell(index, "tech")
