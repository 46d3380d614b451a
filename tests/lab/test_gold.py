import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

from dreamlabel import DreamlabelError, Learner

OFFLINE = {"encoder": "offline", "repeats": 1}
COLOURS, THINGS = ["red", "blue"], ["hat", "door", "sky"]


def rows(task, numbers):
    for number in numbers:
        colour = COLOURS[number % 2]
        text = f"{colour} {THINGS[number % 3]} {number % 7}"
        yield {
            "classify": {"text": text, "label": number % 2},
            "multilabel": {"text": text, "labels": [colour, "thing"]},
            "spans": {"text": text, "spans": [{"start": 0, "end": len(colour), "label": colour}]},
            "tags": {"tokens": text.split(), "tags": ["ADJ", "NOUN", "NUM"]},
        }[task]


@pytest.mark.parametrize(
    ("task", "metric"),
    [("classify", "accuracy"), ("multilabel", "f1"), ("spans", "f1"), ("tags", "accuracy")],
)
def test_every_task_is_found_from_its_file_and_learnt(task, metric, simulate, jsonl):
    train, test = jsonl("train.jsonl", rows(task, range(30))), jsonl("test.jsonl", rows(task, range(30, 40)))
    result = simulate(train, str(test), initial=0, budget=24, batch=8, **OFFLINE)
    assert (result.task, result.metric) == (task, metric)
    assert result["margin"].mean[0] < 0.9 < result["margin"].mean[-1]


def test_the_pool_has_each_labelled_text_once_and_the_labels_are_those_of_both_sets(simulate):
    train = (["red", "blue", "red", "grey", "rose"], ["r", "b", "r", None, "r"])
    result = simulate(train, (["red", "green"], ["r", "g"]), **OFFLINE)
    assert (result.settings["pool"], result.settings["labels"]) == (3, ["b", "g", "r"])
    assert result["random"].mean[-1] == 0.5
    assert result.notes[:4] == [
        "the training data: Unlabelled rows, left out: 1.",
        "Repeated training texts, which are in the pool once: 1.",
        "Test labels that no pool item has: ['g'].",
        "Test texts that are also in the pool, which flatters the scores: 1.",
    ]


def test_leaving_out_a_vector_keeps_the_rest_with_their_answers(simulate, blobs):
    (vectors, answers), test = blobs
    gapped = simulate((vectors, [None, *answers[1:]]), test)
    assert np.array_equal(gapped["margin"].runs, simulate((vectors[1:], answers[1:]), test)["margin"].runs)


def test_sequences_of_vectors_take_a_tag_for_each(simulate, rng):
    tags = [rng.integers(2, size=rng.integers(2, 6)) for _ in range(30)]
    vectors = [5 * np.eye(2)[each] + rng.normal(size=(len(each), 2)) for each in tags]
    result = simulate((vectors[:20], tags[:20]), (vectors[20:], tags[20:]), task="tags", budget=8)
    assert result["margin"].mean[-1] > 0.9


def test_a_long_item_is_asked_and_charged_a_passage_at_a_time(simulate):
    sentence = "Ana walked down the long road to the sea. "
    spans = [(len(sentence) * at, len(sentence) * at + 3, "PER") for at in range(20)]
    data = ([sentence * 20], [spans])
    result = simulate(data, data, task="spans", initial=1, **OFFLINE)
    assert (result.settings["pool"], result.settings["test_items"]) == (3, 1)
    assert result["margin"].shown[0, -1] == 200
    assert result["margin"].mean[-1] == 1


@pytest.mark.parametrize("strategy", ["margin", "sesal"])
def test_text_outside_a_rows_ranges_is_neither_answered_nor_charged(strategy, simulate, monkeypatch):
    partly = [
        {
            "text": f"Ana left Bo {number}",
            "spans": [{"start": 0, "end": 3, "label": "PER"}],
            "ranges": [[0, 8]],
        }
        for number in range(12)
    ]
    told, tell = [], Learner.tell
    monkeypatch.setattr(
        Learner, "tell", lambda *call, ranges: (told.extend(ranges), tell(*call, ranges=ranges))
    )
    curves = simulate(partly, partly, strategy, task="spans", **OFFLINE)[strategy]
    assert max(end for _, end in told) == 8
    assert (curves.shown[0, 0], curves.asked[0, 0]) == (20, 10)
    assert curves.mean[-1] == 1


@pytest.mark.parametrize(
    ("train", "test", "message"),
    [
        (["a", "b"], (["a"], ["x"]), "the training data: no row has a classify answer"),
        ((["a", "b"], ["x", "y"]), (["a"], [None]), "the test data: no row has a classify answer"),
        ((["a", "b"], ["x"]), (["a"], ["x"]), "2 items, but 1 answers"),
        ((["a", "b"], ["x", 1.5]), (["a"], ["x"]), "training data, index 1: a label must be a name"),
        ((["a", "b"], ["x", "x"]), (["a"], ["x"]), "nothing can be learnt from the pool"),
        ((["a", "b"], ["x", "y"]), (np.eye(2), ["x", "y"]), "both sets as texts, or both as vectors"),
        ((np.eye(2), ["x", "y"]), (np.ones((1, 3)), ["x"]), "3 columns, but the pool's have 2"),
        ("absent.csv", "absent.csv", "absent.csv"),
    ],
)
def test_data_that_cannot_be_simulated_is_refused(train, test, message, simulate):
    with pytest.raises(DreamlabelError, match=message):
        simulate(train, test)


def test_the_student_may_be_any_that_reads_the_data(simulate, blobs, rng):
    result = simulate(*blobs, student=GaussianNB(), budget=40, batch=35)
    (vectors, answers), (test, truth) = blobs
    picks = result["margin"].picks[0]
    alone = GaussianNB().fit(vectors[picks], np.array(answers)[picks])
    assert result["margin"].finals[0] == alone.score(test, truth)

    tags = [rng.integers(2, size=6) for _ in range(20)]
    symbols = ([2 * each + rng.integers(2, size=6) for each in tags], tags)
    assert simulate(symbols, symbols, task="tags", student="hmm")["margin"].mean[-1] == 1
