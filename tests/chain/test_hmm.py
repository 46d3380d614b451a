import numpy as np
import pytest
from numpy.testing import assert_allclose

from dreamlabel.chain.gaussian import Gaussian
from dreamlabel.chain.hmm import HiddenMarkovModel
from dreamlabel.chain.lattice import NoPathError
from dreamlabel.chain.markov import MarkovChain


def assert_same_model(first, second, observations):
    assert_allclose(first.chain.start, second.chain.start)
    assert_allclose(first.chain.transitions, second.chain.transitions)
    assert_allclose(first.emissions.log_scores(observations), second.emissions.log_scores(observations))


def test_toy_step_without_labels(toy):
    model, objective = toy.step(np.array([0, 1, 2]), np.array([0, 3]), np.ones((3, 2), dtype=bool))
    assert_allclose(model.chain.transitions, [[0.502353, 0.497647], [0.163436, 0.836564]], atol=1e-6)
    assert objective == pytest.approx(np.log(0.03628))


@pytest.mark.parametrize("hidden", [0.5, 0.95, 1])
def test_the_objective_never_falls_and_illegal_steps_stay_impossible(labelled, bio, hidden, rng):
    blank, observations, offsets, labels = labelled
    data = observations, offsets, labels | (rng.random((len(labels), 1)) < hidden)
    model = HiddenMarkovModel(MarkovChain.blank(3, bio), blank.fit(observations[:3], np.eye(3)))
    model = model.step(*data)[0]
    objectives = []
    for _ in range(60):
        model, objective = model.step(*data)
        objectives.append(objective)
    assert np.diff(objectives).min() > -1e-9
    assert objectives[-1] > objectives[0]
    assert model.chain.start[2] == model.chain.transitions[0, 2] == 0


def test_with_every_label_clamped_one_step_is_the_supervised_fit(labelled):
    blank, *data = labelled
    model = HiddenMarkovModel(MarkovChain.blank(3), blank)
    assert_same_model(model.step(*data)[0], model.fit_supervised(*data), data[0])


@pytest.mark.parametrize("items", [0, 30])
def test_without_labels_no_state_is_preferred(labelled, items):
    blank, observations, offsets, labels = labelled
    rows = offsets[items]
    model = HiddenMarkovModel(MarkovChain.blank(3), blank)
    model = model.fit(observations[:rows], offsets[: items + 1], np.ones_like(labels[:rows]))
    assert_allclose(model.lattice(observations, offsets).marginals()[1], 1 / 3)


def test_a_state_never_seen_stays_possible(labelled):
    blank, observations, offsets, labels = labelled
    two_states = np.eye(3, dtype=bool)[labels.argmax(axis=1).clip(max=1)]
    model = HiddenMarkovModel(MarkovChain.blank(3), blank).fit(observations, offsets, two_states)
    unseen = model.lattice(observations, offsets).marginals()[1][:, 2]
    assert unseen.min() > 0
    assert unseen.mean() < 0.05


def test_labels_that_break_the_rules_are_refused(bio):
    model = HiddenMarkovModel(MarkovChain.blank(3, bio), Gaussian.blank(3, 1))
    with pytest.raises(NoPathError):
        model.fit(np.zeros((2, 1)), np.array([0, 2]), np.eye(3, dtype=bool)[[0, 2]])


def test_fitting_a_sample_recovers_the_model(toy, rng):
    observations, states = toy.sample(10_000, rng)
    fitted = toy.fit_supervised(observations, np.array([0, 10_000]), np.eye(2, dtype=bool)[states])
    assert_allclose(fitted.chain.transitions, toy.chain.transitions, atol=0.025)
    assert_allclose(fitted.emissions.tables(), toy.emissions.tables(), atol=0.025)
