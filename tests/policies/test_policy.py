import numpy as np
import pytest

from dreamlabel import DreamlabelError, Learner, lab
from dreamlabel.policies.policy import EARLY, KIND, LATE, Policy
from dreamlabel.policies.policy_file import StoredPolicy, read_policy, write_policy
from dreamlabel.policies.signals import SIGNALS

NAMES = list(SIGNALS)


def only(signal, weight=1.0):
    return Policy.of(weight * np.eye(len(NAMES))[NAMES.index(signal)])


@pytest.fixture
def clusters(rng):
    classes = rng.integers(4, size=240)
    return 3 * np.eye(40)[classes] + rng.normal(size=(240, 40)), [f"c{each}" for each in classes]


def taught(clusters, policy):
    learner = Learner(clusters[0], sorted(set(clusters[1])), strategy="dream-frozen", policy=policy, audit=0)
    for index in range(20):
        learner.tell(index, clusters[1][index])
    return learner


def test_all_weight_on_doubt_asks_the_smallest_margin_and_says_so(clusters):
    learner = taught(clusters, only("doubt").stored(False))
    ranked = np.sort(learner.predict_proba(clusters[0][20:]), axis=1)
    (asked,) = learner.ask()
    assert asked == 20 + (ranked[:, -1] - ranked[:, -2]).argmin()
    assert learner.why(asked) == "It is hard for the model."


def test_the_weights_shift_between_early_and_late():
    policy = Policy(np.stack([only("doubt").weights[0], only("novelty", -3).weights[0]]))
    novelty = [policy.at(answers)[NAMES.index("novelty")] for answers in (0, EARLY, 32, LATE, 10**6)]
    assert novelty == pytest.approx([3, 3, 0, -3, -3])
    assert policy.favours(1) == "texts that are unlike those answered"
    assert policy.favours(32) == "texts that are hard for the model"
    assert policy.favours(LATE) == "texts that are like those answered"


def test_a_file_names_its_signals_and_may_lack_some():
    stored = StoredPolicy(
        KIND, False, {"weights": np.array([[2.0, 1], [0, 0]])}, {"signals": ["rarity", "doubt"]}
    )
    restored = Policy.restored(StoredPolicy.from_bytes(stored.to_bytes()))
    assert (restored.weights == only("rarity", 2).weights + only("doubt").weights).all()


@pytest.mark.parametrize(
    ("tensors", "signals", "message"),
    [
        ({"weights": np.ones((2, 1))}, ["luck"], "unknown signals"),
        ({"weights": np.ones((2, 1))}, [["doubt"]], "unknown signals"),
        ({"weights": np.ones((2, 2))}, ["doubt"], "damaged"),
        ({"weights": np.ones((2, 1))}, None, "damaged"),
        ({}, ["doubt"], "damaged"),
    ],
)
def test_weights_that_do_not_fit_the_signals_are_refused(tensors, signals, message):
    with pytest.raises(DreamlabelError, match=message):
        Policy.restored(StoredPolicy(KIND, False, tensors, {"signals": signals}))


@pytest.mark.parametrize("by_word", [False, True])
def test_a_trained_policy_is_shipped(by_word):
    assert np.count_nonzero(Policy.shipped(by_word).weights) > len(NAMES)


def test_pretraining_turns_a_bad_policy_around(clusters, tmp_path):
    write_policy(bad := tmp_path / "bad", only("coverage", -1).stored(False))
    lab.pretrain([clusters], better := tmp_path / "better", start=bad, episodes=120, budget=12)
    assert not Policy.restored(read_policy(better)).weights[:, NAMES.index("length")].any()
    areas = []
    for policy in bad, better:
        scores = []
        for seed in range(6):
            learner = Learner(
                clusters[0], sorted(set(clusters[1])), strategy="dream-frozen", policy=policy, seed=seed
            )
            for _ in range(4):
                for index in learner.ask(4):
                    learner.tell(index, clusters[1][index])
            scores.append(np.mean(np.array(learner.predict(clusters[0])) == clusters[1]))
        areas.append(np.mean(scores))
    assert areas[1] > areas[0] + 0.02


def test_no_reason_is_given_where_no_signal_speaks_for_a_text(clusters):
    learner = taught(clusters, only("doubt").stored(False))
    reasons = [learner.why(index) for index in learner.ask(220)]
    assert (reasons[0], reasons[-1]) == ("It is hard for the model.", None)
    assert len(set(reasons)) == 2


def test_rarity_seeks_the_rare_one_of_several_labels(rng):
    is_rare = np.arange(200) % 5 == 0
    vectors = 4 * np.eye(8)[is_rare.astype(int)] + rng.normal(size=(200, 8))
    policy = only("rarity").stored(False)
    learner = Learner(
        vectors, ["common", "rare"], task="multilabel", strategy="dream-frozen", policy=policy, audit=0
    )
    for index in range(40):
        learner.tell(index, ["rare" if is_rare[index] else "common"])
    assert is_rare[learner.ask(5)].all()
