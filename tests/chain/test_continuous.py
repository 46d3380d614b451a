import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import quad_vec
from scipy.linalg import expm

from dreamlabel.chain.continuous import ContinuousTimeHMM
from dreamlabel.chain.discrete import Discrete
from dreamlabel.chain.jumps import JumpProcess
from dreamlabel.chain.markov import all_legal

RATES = np.array([[-1.0, 1], [2, -2]])


def process_with(rates):
    size = len(rates)
    return JumpProcess(np.ones(size), rates.clip(min=0), np.ones(size), all_legal(size), alpha=0)


@pytest.fixture
def model(toy):
    return ContinuousTimeHMM(process_with(RATES), toy.emissions)


def uneven_times(offsets, rng):
    return np.concatenate([rng.choice([0.25, 1, 3], size=length).cumsum() for length in np.diff(offsets)])


def test_worked_example(model):
    assert model.process.transitions(np.array([0.5]))[0, 0, 0] == pytest.approx(0.741043, abs=1e-6)
    stepped, _ = model.step(np.array([0, 1]), np.array([0, 2]), np.array([3, 3.5]), np.eye(2, dtype=bool))
    assert_allclose(stepped.process.dwell, [0.270092, 0.229908], atol=1e-6)
    assert_allclose(stepped.process.jumps, [[0, 1.080367], [0.080367, 0]], atol=1e-6)


def test_expected_jumps_and_dwell_match_numerical_integration(rng):
    process, gaps = process_with(rng.uniform(size=(3, 3))), np.array([0.1, 2.0])
    rates, pairs = process.rates, 1e6 * rng.uniform(size=(2, 3, 3))

    def integral(gap, ends):
        """P(in i at s, in j just after | the gap's ends) / q_ij, integrated over s."""
        weights = ends / expm(rates * gap)
        return quad_vec(
            lambda s: np.einsum("ab,ai,jb->ij", weights, expm(rates * s), expm(rates * (gap - s))), 0, gap
        )[0]

    total = sum(map(integral, gaps, pairs))
    jumps, dwell = process.expected(gaps, pairs, process.transitions(gaps))
    assert_allclose(dwell, np.diag(total))
    assert_allclose(jumps, rates.clip(min=0) * total)


def test_each_row_is_reached_across_its_own_gap(model):
    times = np.array([0, 0.5, 2.5, 1, 1.5, 1.5])
    lattice = model.lattice(np.zeros(6, dtype=int), np.array([0, 3, 6]), times)
    assert len(lattice.transitions) == 3
    for row, gap in {1: 0.5, 2: 2, 4: 0.5, 5: 0}.items():
        assert_allclose(np.exp(lattice.transitions[lattice.steps[row]]), expm(RATES * gap))


@pytest.mark.parametrize("hidden", [0, 0.7, 1])
def test_the_objective_never_falls_and_a_forbidden_rate_stays_zero(labelled, bio, hidden, rng):
    blank, observations, offsets, labels = labelled
    data = observations, offsets, uneven_times(offsets, rng), labels | (rng.random((len(labels), 1)) < hidden)
    model = ContinuousTimeHMM(JumpProcess.blank(3, bio), blank.fit(observations[:3], np.eye(3)))
    model = model.step(*data)[0]
    objectives = []
    for _ in range(40):
        model, objective = model.step(*data)
        objectives.append(objective)
    assert np.diff(objectives).min() > -1e-9
    assert objectives[-1] > objectives[0]
    assert model.process.start[2] == model.process.rates[0, 2] == 0


def test_rates_start_equal_and_the_unit_of_time_changes_nothing(labelled, rng):
    blank, observations, offsets, labels = labelled
    model, times = ContinuousTimeHMM(JumpProcess.blank(3), blank), uneven_times(offsets, rng)
    mean_gap = np.concatenate([np.diff(part) for part in np.split(times, offsets[1:-1])]).mean()
    initial = model.fit(observations, offsets, times, labels, iterations=0)
    assert_allclose(initial.process.rates[~np.eye(3, dtype=bool)], 1 / (3 * mean_gap))
    days, seconds = (model.fit(observations, offsets, times * unit, labels) for unit in (1, 86_400))
    assert_allclose(seconds.process.rates * 86_400, days.process.rates)


def test_fitting_a_sample_recovers_the_rates(model, rng):
    times, offsets = rng.choice([0.125, 0.25, 0.5], size=8000).cumsum(), np.array([0, 8000])
    states = [0]
    for gap in np.diff(times):
        states.append(rng.choice(2, p=expm(RATES * gap)[states[-1]]))
    observations = model.emissions.sample(np.array(states), rng)
    fitted = model.fit(observations, offsets, times, np.eye(2, dtype=bool)[states])
    assert_allclose(fitted.process.rates, RATES, rtol=0.1)


def test_an_unreachable_state_has_probability_exactly_zero():
    one_way = process_with(np.array([[0, 0, 3.0], [5, 0, 1], [2, 0, 0]]))
    assert not one_way.transitions(np.array([0.01, 1, 7, 1000]))[:, [0, 2], 1].any()


@pytest.mark.parametrize("items", [0, 1, 30])
def test_without_labels_no_state_is_preferred(labelled, items, rng):
    blank, observations, offsets, labels = labelled
    rows, times = offsets[items], uneven_times(offsets, rng)
    model = ContinuousTimeHMM(JumpProcess.blank(3), blank)
    model = model.fit(observations[:rows], offsets[: items + 1], times[:rows], np.ones_like(labels[:rows]))
    assert_allclose(model.lattice(observations, offsets, times).marginals()[1], 1 / 3)


def test_a_state_never_seen_stays_possible():
    observations, offsets, times = np.array([0, 0, 1, 1]), np.array([0, 4]), np.arange(4)
    model = ContinuousTimeHMM(JumpProcess.blank(3), Discrete.blank(3, [3]))
    model = model.fit(observations, offsets, times, np.eye(3, dtype=bool)[observations])
    assert model.lattice(observations, offsets, times).marginals()[1].min() > 0


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (np.array([1, 2, 0], dtype=np.uint8), "row 2"),
        (np.array([0, np.nan, 2]), "finite"),
        (np.zeros(2), "3 rows"),
    ],
)
def test_times_that_fall_or_are_missing_are_refused(model, times, message):
    with pytest.raises(ValueError, match=message):
        model.lattice(np.zeros(3, dtype=int), np.array([0, 3]), times)
