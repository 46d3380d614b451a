import numpy as np
import pytest
from scipy import stats

from dreamlabel import DreamlabelError
from dreamlabel.lab import Curves, Simulation, paired_difference, summary
from dreamlabel.lab.statistics import cost_to_reach


def simulation(**runs):
    cost = np.array([10, 20, 30, 40])
    curves = {}
    for name, scores in runs.items():
        counts = np.tile(cost, (len(scores), 1))
        curves[name] = Curves(cost, np.array(scores), counts, counts, counts, counts, [], None)
    settings = {"repeats": len(runs["random"]), "budget": 40}
    return Simulation("classify", "accuracy", "items", curves, curves["random"], 40, settings, [])


@pytest.mark.parametrize("count", [2, 3, 30])
def test_the_interval_is_that_of_the_paired_t_test(count, rng):
    first, second = rng.random((2, count))
    low, high = stats.ttest_rel(first, second).confidence_interval(0.95)
    assert paired_difference(first, second) == pytest.approx((first.mean() - second.mean(), low, high))


def test_one_pair_has_no_interval_and_equal_runs_have_one_of_no_width():
    assert paired_difference([0.75], [0.5]) == (0.25, None, None)
    assert paired_difference([0.2, 0.9], [0.2, 0.9]) == (0, 0, 0)


def test_runs_that_cannot_be_paired_are_refused():
    with pytest.raises(DreamlabelError, match="one number a run"):
        paired_difference([0.1, 0.2], [0.1])


@pytest.mark.parametrize(("score", "cost"), [(0, 5), (0.1 + 0.2, 6), (0.5, 8), (0.61, None)])
def test_a_score_is_reached_at_the_first_point_that_has_it(score, cost):
    assert cost_to_reach([5, 6, 7, 8], [0.1, 0.3, 0.2, 0.6], score) == cost


def test_the_table_gives_areas_differences_and_labels_saved():
    result = simulation(
        random=[[0.1, 0.2, 0.3, 0.5], [0.1, 0.2, 0.3, 0.7]],
        good=[[0.1, 0.5, 0.6, 0.7], [0.1, 0.7, 0.4, 0.9]],
        poor=[[0.1, 0.1, 0.1, 0.4], [0.1, 0.1, 0.1, 0.6]],
    )
    assert summary.quality_table(result)[1:] == [
        ["random", "30.0", "", "60.0", "", ""],
        ["good", "50.0", "+20.0 [+20.0, +20.0]", "80.0", "+20.0 [+20.0, +20.0]", "20 (50%)"],
        ["poor", "20.0", "-10.0 [-10.0, -10.0]", "50.0", "-10.0 [-10.0, -10.0]", "never reaches it"],
    ]
    assert result.difference("good", "poor", of="final").mean == pytest.approx(0.3)


def test_one_run_is_told_without_an_interval():
    result = simulation(random=[[0.1, 0.2, 0.3, 0.4]], other=[[0.1, 0.2, 0.3, 0.8]])
    assert summary.quality_table(result)[2][2:] == ["+10.0", "80.0", "+40.0", "0"]
    assert "no interval" in summary.explanations(result)[0]
