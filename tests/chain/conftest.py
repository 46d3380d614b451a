import numpy as np
import pytest

from dreamlabel.chain.discrete import Discrete
from dreamlabel.chain.gaussian import Gaussian
from dreamlabel.chain.hmm import HiddenMarkovModel
from dreamlabel.chain.markov import MarkovChain, all_legal


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def toy():
    """Two states and three symbols. Unsmoothed counts that sum to one are the probabilities themselves."""
    chain = MarkovChain(np.array([0.6, 0.4]), np.array([[0.7, 0.3], [0.4, 0.6]]), all_legal(2), alpha=0)
    return HiddenMarkovModel(chain, Discrete(np.array([[0.5, 0.4, 0.1], [0.1, 0.3, 0.6]]).T, (3,), alpha=0))


@pytest.fixture
def bio():
    """The legal first tags and steps among O, B and I."""
    steps = np.ones((3, 3), dtype=bool)
    steps[0, 2] = False
    return np.array([True, True, False]), steps


@pytest.fixture(params=["discrete", "gaussian"])
def labelled(request, rng):
    """Blank emissions of three states, and 30 sequences that are legal BIO: observations, offsets, labels."""
    chain = MarkovChain(np.array([2.0, 1, 0]), np.array([[4.0, 1, 0], [1, 1, 3], [1, 1, 2]]), all_legal(3), 0)
    sequences = [chain.sample(length, rng) for length in [1, *rng.integers(2, 20, size=29)]]
    states, offsets = np.concatenate(sequences), np.cumsum([0, *map(len, sequences)])
    if request.param == "discrete":
        blank = Discrete.blank(3, [6, 4])
        observations = states[:, None] + rng.integers([3, 2], size=(len(states), 2))
    else:
        blank = Gaussian.blank(3, 2)
        observations = rng.normal(2.0 * states[:, None], size=(len(states), 2)).astype(np.float32)
    return blank, observations, offsets, np.eye(3, dtype=bool)[states]
