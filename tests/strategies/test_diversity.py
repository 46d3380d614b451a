from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from dreamlabel.strategies.diversity import _Gradients, badge, core_set, typiclust


def test_core_set_asks_the_farthest_as_answers_come_and_go(taught):
    view = taught()
    distances = cdist(view.vectors.values, view.vectors.values)
    for labelled, pending in ([0], []), ([0, 1, 2], [7, 8]), ([0, 1, 2, 3], []), ([2, 9], [1]):
        view.labelled, view.pending, taken = np.array(labelled), np.array(pending, int), labelled + pending
        view.open = np.setdiff1d(np.arange(60), taken)
        for pick in core_set(view, 4):
            assert pick == distances[taken].min(axis=0).argmax()
            taken.append(pick)


def built_gradients(view):
    beliefs = view.beliefs
    if view.task.name == "multilabel":
        errors = beliefs.present - (beliefs.present > 0.5)
    else:
        errors = beliefs.marginals.values - np.eye(3)[beliefs.best.values]
    by_row = np.array([np.kron(x, error) for x, error in zip(view.vectors.values, errors, strict=True)])
    return view.vectors.like(by_row).sum()


@pytest.mark.parametrize("task", ["classify", "multilabel", "tags"])
def test_badge_measures_the_gradients_that_it_never_builds(taught, task):
    view = taught(task)
    built, factored = built_gradients(view), _Gradients(view)
    found = np.array([factored.squared_distances(item) for item in range(60)])
    assert found == pytest.approx(cdist(built, built, "sqeuclidean"), abs=1e-9)
    assert badge(view, 1) == view.open[np.linalg.norm(built[view.open], axis=1).argmax()]


def test_badge_draws_in_proportion_to_squared_distance(taught):
    view = replace(taught(items=25), open=np.arange(21, 25), pending=np.array([20]))
    built = built_gradients(view)
    squares = ((built[21:] - built[20]) ** 2).sum(axis=1)
    shares = np.bincount([badge(view, 1)[0] - 21 for _ in range(1500)], minlength=4) / 1500
    assert shares == pytest.approx(squares / squares.sum(), abs=0.04)


@pytest.mark.parametrize("taken", ["labelled", "pending"])
def test_typiclust_asks_the_middle_of_the_largest_clusters_without_an_answer(make_view, taken):
    """Clusters of 31, 21, 13 and 3 points, each densest at its first. The largest has an answer."""
    clusters = []
    for place, size in enumerate([15, 10, 6, 1]):
        steps = np.arange(1, size + 1) ** 2 / size**2
        clusters.append(np.r_[0, steps, -steps] + 100 * place)
    view = make_view(np.concatenate(clusters)[:, None], labelled=[5])
    if taken == "pending":
        view = replace(view, labelled=view.pending, pending=view.labelled)
    first, second, third = typiclust(view, 3)
    assert (first, second) == (31, 52)
    assert third < 31  # the last cluster is too small to have a typical item


@pytest.mark.parametrize("selector", [badge, core_set, typiclust])
def test_a_dear_item_gives_way(taught, selector):
    (pick,), costs = selector(taught(answers=6), 1), np.ones(60)
    costs[pick] = 1000
    assert selector(replace(taught(answers=6), costs=costs), 1) != pick
