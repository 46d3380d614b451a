import json

import numpy as np
import pytest

from dreamlabel import Learner
from dreamlabel.policies.dreaming import FIRST_DREAM, Dreamer
from dreamlabel.policies.episode import World
from dreamlabel.policies.policy import Policy

LABELS = np.array(list("abcdef"))


@pytest.fixture
def clusters(rng):
    classes = rng.integers(6, size=300)
    return 3 * np.eye(40)[classes] + rng.normal(size=(300, 40)), LABELS[classes]


@pytest.fixture
def sentences(rng):
    marks = [rng.random(rng.integers(3, 9)) < 0.3 for _ in range(90)]
    vectors = [3 * np.eye(4)[mark.astype(int)] + rng.normal(size=(len(mark), 4)) for mark in marks]
    return vectors, [[(at, at + 1, "a") for at in np.flatnonzero(mark)] for mark in marks]


def run(data, truth, strategy, rounds=5, **options):
    learner, asked = Learner(data, LABELS, strategy=strategy, **options), []
    for _ in range(rounds):
        for index in learner.ask(5):
            learner.tell(index, truth[index])
            asked.append(index)
    return learner, asked


@pytest.mark.parametrize(("task", "data"), [("classify", "clusters"), ("spans", "sentences")])
def test_the_policy_starts_as_coverage(task, data, request):
    data = request.getfixturevalue(data)
    assert run(*data, "dream-frozen", task=task)[1] == run(*data, "coverage", task=task)[1]


@pytest.mark.parametrize(
    ("task", "data", "wrong"), [("classify", "clusters", "a"), ("spans", "sentences", [])]
)
def test_a_dream_reads_no_unpaid_label(task, data, wrong, request):
    vectors, truth = request.getfixturevalue(data)
    learner, asked = run(vectors, truth, "dream", rounds=4, task=task)
    scrambled = [value if index in asked else wrong for index, value in enumerate(truth)]
    again, asked_again = run(vectors, scrambled, "dream", rounds=4, task=task)
    assert learner.dreamer.dreams == 1
    assert (again.dreamer.memory(), asked_again) == (learner.dreamer.memory(), asked)


def test_a_dream_changes_neither_the_student_nor_the_answers(clusters):
    learner, _ = run(*clusters, "dream", rounds=FIRST_DREAM // 5)
    before, remaining = learner.predict_proba(clusters[0]), learner.remaining
    assert len(list(learner.dream())) > 1
    assert (learner.predict_proba(clusters[0]) == before).all()
    assert (learner.remaining, learner.is_dream_due) == (remaining, False)


def test_dreams_mend_a_bad_policy(clusters, rng):
    view = run(*clusters, "coverage", rounds=8)[0]._picker.view(0)
    dreamer = Dreamer()
    dreamer.policy = bad = Policy(-Policy().weights)
    for _ in range(6):
        list(dreamer.dream(view))
    world = World.imagine(view, rng)
    gains = [world.replay(dreamer.policy, seed) - world.replay(bad, seed) for seed in range(8)]
    assert np.mean(gains) > 3 * np.std(gains) / np.sqrt(8)


def test_what_was_dreamt_survives_json(rng):
    dreamer, revived = Dreamer(), Dreamer()
    dreamer.policy, dreamer.dreamt_at = Policy(rng.normal(size=len(Policy().weights))), 40
    revived.recall(json.loads(json.dumps(dreamer.memory())))
    assert (revived.policy.weights == dreamer.policy.weights).all()
    assert not revived.is_due(answers=41, pool_size=1000)
