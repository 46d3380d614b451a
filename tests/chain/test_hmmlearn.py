"""Inference and one Baum-Welch step against hmmlearn, with smoothing off on both sides."""

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM, GaussianHMM
from numpy.testing import assert_allclose

from dreamlabel.chain.discrete import Discrete
from dreamlabel.chain.gaussian import Gaussian
from dreamlabel.chain.hmm import HiddenMarkovModel
from dreamlabel.chain.markov import MarkovChain, all_legal

LENGTHS = [1, 7, 300, 40]
OFFSETS = np.cumsum([0, *LENGTHS])


@pytest.fixture(params=["discrete", "gaussian"])
def twins(request, rng):
    if request.param == "discrete":
        theirs = CategoricalHMM(4, n_features=6, n_iter=1, init_params="")
        theirs.emissionprob_ = rng.dirichlet(np.ones(6), size=4)
        emissions = Discrete(theirs.emissionprob_.T.copy(), (6,), alpha=0)
    else:
        theirs = GaussianHMM(4, "diag", covars_prior=0, n_iter=1, init_params="")
        means, variances = rng.normal(size=(4, 3)), rng.uniform(0.5, 2, size=(4, 3))
        theirs.means_, theirs.covars_ = means.copy(), variances
        emissions = Gaussian(np.ones(4), means, variances + means**2, np.zeros(3), alpha=0)
    theirs.startprob_, theirs.transmat_ = rng.dirichlet(np.ones(4)), rng.dirichlet(np.ones(4), size=4)
    chain = MarkovChain(theirs.startprob_.copy(), theirs.transmat_.copy(), all_legal(4), alpha=0)
    ours = HiddenMarkovModel(chain, emissions)
    return ours, theirs, ours.sample(OFFSETS[-1], rng)[0]


def test_forward_backward_agrees(twins):
    ours, theirs, observations = twins
    log_z, marginals = ours.lattice(observations, OFFSETS).marginals()
    log_likelihood, posteriors = theirs.score_samples(observations, LENGTHS)
    assert_allclose(log_z.sum(), log_likelihood, rtol=1e-12)
    assert_allclose(marginals, posteriors, atol=1e-10)


def test_viterbi_agrees(twins):
    ours, theirs, observations = twins
    lattice = ours.lattice(observations, OFFSETS)
    states, scores = lattice.viterbi()
    log_probability, path = theirs.decode(observations, LENGTHS)
    assert_allclose(scores.sum(), log_probability, rtol=1e-12)
    # Repeated symbols make several paths tie exactly, so paths are compared by their weights.
    assert_allclose(lattice.path_scores(np.stack([states, path])).T, [scores, scores], rtol=1e-12)


def test_one_baum_welch_step_agrees(twins):
    ours, theirs, observations = twins
    ours, _ = ours.step(observations, OFFSETS, np.ones((OFFSETS[-1], 4), dtype=bool))
    theirs.fit(observations, LENGTHS)
    assert_allclose(ours.chain.start, theirs.startprob_)
    assert_allclose(ours.chain.transitions, theirs.transmat_)
    if isinstance(theirs, CategoricalHMM):
        assert_allclose(ours.emissions.tables()[0], theirs.emissionprob_)
    else:
        assert_allclose(ours.emissions.means, theirs.means_)
        assert_allclose(ours.emissions.variances, np.diagonal(theirs.covars_, axis1=1, axis2=2))
