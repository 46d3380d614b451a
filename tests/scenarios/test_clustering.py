from itertools import combinations, pairwise

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from dreamlabel import DreamlabelError
from dreamlabel.scenarios import ActiveClustering
from dreamlabel.scenarios.clustering import sweeps


def answer(learner, truth, count):
    asked = []
    while len(asked) < count and (pair := learner.ask()):
        assert learner.ask() == pair
        learner.tell(pair, truth[pair[0]] == truth[pair[1]])
        asked.append(pair)
    return asked


@pytest.mark.parametrize("clusters", [2, 3, 6])
def test_distant_blobs_are_explored_with_one_question_for_each_pair_of_them(clusters, rng):
    truth = rng.permutation(np.arange(60) % clusters)
    learner = ActiveClustering(
        100 * rng.normal(size=(clusters, 4))[truth] + rng.normal(size=(60, 4)), clusters
    )
    explored = answer(learner, truth, clusters * (clusters - 1) // 2)
    assert sorted(tuple(sorted(truth[list(pair)])) for pair in explored) == list(
        combinations(range(clusters), 2)
    )
    assert adjusted_rand_score(truth, learner.partition()) == 1
    # From then on the nearest group is the right one, so each further item takes one question.
    consolidated = answer(learner, truth, np.inf)
    assert [truth[first] == truth[second] for first, second in consolidated] == [True] * (60 - clusters)


def test_answers_overrule_the_vectors_and_the_last_group_is_free(rng):
    truth, vectors = np.arange(30) % 2, rng.normal(size=(30, 2))
    learner = ActiveClustering(vectors, 2, weight=100)
    asked = answer(learner, truth, np.inf)
    assert len(asked) == len(set(asked)) == 29
    assert adjusted_rand_score(truth, learner.partition()) == 1


def test_a_corrected_answer_replaces_the_wrong_one(rng):
    truth, vectors = np.arange(20) % 2, rng.normal(size=(20, 2))
    learner = ActiveClustering(vectors, 2, weight=100)
    first, second = learner.ask()
    learner.tell((first, second), truth[first] != truth[second])
    answer(learner, truth, 5)
    learner.tell((second, first), truth[first] == truth[second])
    answer(learner, truth, np.inf)
    assert adjusted_rand_score(truth, learner.partition()) == 1


def test_pairs_that_were_not_asked_count_too():
    learner = ActiveClustering([[0], [0.1], [0.4], [1], [1.1]], 2)
    assert adjusted_rand_score([0, 0, 0, 1, 1], learner.partition()) == 1
    learner.tell((2, 0), False)
    assert adjusted_rand_score([0, 0, 1, 1, 1], learner.partition()) == 1


def test_identical_items_of_one_cluster_end_the_questions():
    learner = ActiveClustering(np.zeros((5, 2)), 3)
    assert len(answer(learner, [0] * 5, np.inf)) == 4
    assert len(set(learner.partition())) == 1


@pytest.mark.parametrize("seed", range(5))
def test_the_objective_never_rises_and_ends_where_no_move_lowers_it(seed):
    rng = np.random.default_rng(seed)
    vectors, family = rng.normal(size=(40, 2)), np.concatenate([np.arange(28), rng.integers(8, size=12)])
    apart = [tuple(rng.choice(40, 2, replace=False)) for _ in range(15)]
    rivals = {frozenset(family[list(pair)]) for pair in apart}

    def objective(clusters, centres):
        broken = sum(
            clusters[a] != clusters[b]
            if family[a] == family[b]
            else clusters[a] == clusters[b] and {family[a], family[b]} in rivals
            for a, b in combinations(range(40), 2)
        )
        return np.square(vectors - centres[clusters]).sum() / 2 + 0.7 * broken

    values = []
    for clusters in sweeps(vectors, vectors[:3], family, apart, 0.7):
        centres = np.array([vectors[clusters == cluster].mean(axis=0) for cluster in range(3)])
        values.append(objective(clusters, centres))
    assert len(values) > 1
    assert all(later <= earlier for earlier, later in pairwise(values))
    for item, cluster in np.ndindex(40, 3):
        assert objective(np.where(np.arange(40) == item, cluster, clusters), centres) >= values[-1]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: ActiveClustering(np.eye(3), 1), "at least 2"),
        (lambda: ActiveClustering(np.eye(3), 4), "3 items cannot make 4 clusters"),
        (lambda: ActiveClustering(np.eye(3), 2, weight=-1), "weight must be at least 0"),
        (lambda: ActiveClustering(np.eye(3), 2).tell((1, 1), True), "two different items"),
        (lambda: ActiveClustering(np.eye(3), 2).tell(None, True), "two indices"),
        (lambda: ActiveClustering(np.eye(3), 2).tell((0, 1), "no"), "True or False"),
    ],
)
def test_mistakes_are_refused(mistake, message):
    with pytest.raises(DreamlabelError, match=message):
        mistake()
