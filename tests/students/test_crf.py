import tracemalloc

import numpy as np
import pycrfsuite
import pytest
from scipy.optimize import minimize
from scipy.sparse import csr_array, csr_matrix

from dreamlabel import DreamlabelError, Learner
from dreamlabel.core.ragged import Ragged
from dreamlabel.core.tasks import get_task
from dreamlabel.numerics.chosen_rows import ChosenRows
from dreamlabel.numerics.optimise import descend
from dreamlabel.students.base import Syllabus, taken_for
from dreamlabel.students.crf import CRF, PENALTY


def problem(task, rng, hidden=0.0):
    """An untrained CRF with three states, vectors, and targets that are legal under BIO."""
    labels = ["X"] if task == "spans" else ["a", "b", "c"]
    vectors = Ragged.from_lengths(rng.normal(size=(9, 4)), [1, 5, 3])
    allowed = np.eye(3, dtype=bool)[[1, 0, 1, 2, 2, 1, 1, 2, 0]] | (rng.random((9, 1)) < hidden)
    return CRF.untrained(Syllabus(get_task(task), labels, 4)), vectors, vectors.like(allowed)


@pytest.mark.parametrize("task", ["tags", "spans"])
@pytest.mark.parametrize("hidden", [0, 0.5])
@pytest.mark.parametrize("layout", [np.asarray, csr_array])
def test_the_gradient_matches_central_differences(task, hidden, layout, rng):
    crf, vectors, targets = problem(task, rng, hidden)
    objective, at = crf.objective(vectors.like(layout(vectors.values)), targets), rng.normal(size=27)
    differences = [(objective(at + step)[0] - objective(at - step)[0]) / 2e-5 for step in np.eye(27) * 1e-5]
    np.testing.assert_allclose(objective(at)[1], differences, atol=1e-6, rtol=0)


def test_without_weights_every_legal_path_counts_once(rng):
    crf, vectors, _ = problem("tags", rng)
    np.testing.assert_allclose(crf.believe(vectors).log_partition, vectors.lengths * np.log(3))
    crf, vectors, _ = problem("spans", rng)
    np.testing.assert_allclose(np.exp(crf.believe(vectors).log_partition), [2, 89, 13])


def test_sequences_with_no_known_label_add_nothing(rng):
    crf, vectors, targets = problem("spans", rng, hidden=1)
    at = rng.normal(size=27)
    loss, gradient = crf.objective(vectors, targets)(at)
    assert loss == pytest.approx(PENALTY / 2 * at @ at)
    np.testing.assert_allclose(gradient, PENALTY * at, atol=1e-12)


def descend_fully(objective, start, *_):
    return minimize(objective, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-14}).x


@pytest.mark.parametrize(("optimiser", "tolerance"), [(descend, 0.03), (descend_fully, 1e-4)])
def test_feature_dicts_give_the_marginals_and_paths_of_crfsuite(
    optimiser, tolerance, rng, tmp_path, monkeypatch
):
    monkeypatch.setattr("dreamlabel.students.crf.descend", optimiser)

    def features(state):
        word = int(rng.integers(4) + 2 * state)
        return {
            "word": f"w{word}",
            "size": float(rng.normal(state)),
            "even": word % 2 == 0,
            "near": {"left": f"w{rng.integers(9)}", "marks": ["p", f"q{rng.integers(3)}"]},
        }

    paths = [np.cumsum(rng.integers(0, 2, rng.integers(1, 7))) % 3 for _ in range(50)]
    data, tags = [list(map(features, path)) for path in paths], [["abc"[s] for s in path] for path in paths]
    data[-1][0]["word"] = "never seen"
    # CRFsuite has no bias or start weights of its own, and its penalty is c2 |w|^2.
    theirs = [[{**row, "bias": 1, "start": at == 0} for at, row in enumerate(rows)] for rows in data]
    trainer, tagger = pycrfsuite.Trainer(verbose=False), pycrfsuite.Tagger()
    every_weight = {"feature.possible_states": True, "feature.possible_transitions": True}
    trainer.set_params({"c2": PENALTY / 2, "epsilon": 1e-8, "delta": 1e-10, "feature.minfreq": -1e9})
    trainer.set_params(every_weight)
    learner = Learner(data, list("abc"), task="tags")
    for index in range(35):
        trainer.append(theirs[index], tags[index])
        learner.tell(index, tags[index])
        if index == 10:
            learner.ask(1)  # so that the last fit starts from weights for fewer features
    trainer.train(str(tmp_path / "model"))
    tagger.open(str(tmp_path / "model"))

    for rows, path, marginals in zip(theirs, learner.predict(data), learner.predict_proba(data), strict=True):
        assert tagger.tag(rows) == path
        expected = [[tagger.marginal(tag, at) for tag in "abc"] for at in range(len(rows))]
        np.testing.assert_allclose(marginals, expected, atol=tolerance)


def test_wide_sparse_sequences_are_never_made_dense(rng):
    def sequence(states):
        columns = 99_000 * states + rng.integers(0, 8, len(states))
        return csr_matrix((np.ones(len(states)), columns, np.arange(len(states) + 1)), (len(states), 100_000))

    states = rng.integers(0, 2, (60, 10))
    data = list(map(sequence, states))
    truth = [[(at, at + 1, "X") for at in np.flatnonzero(row).tolist()] for row in states]

    def learn(count):
        learner = Learner(data[:count], ["X"], task="spans", strategy="coverage")
        for index in range(count // 4):
            learner.tell(index, truth[index])
        learner.add(data[count:])
        assert len(learner.ask(3)) == 3
        return learner.predict(data)

    learn(4)  # loads the kernels
    tracemalloc.start()
    predicted, peak = learn(50), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert predicted == truth
    assert peak < 10e6  # dense, the pool alone would take 240 MB


def test_a_strategy_that_needs_gradients_is_refused_on_sparse_features(regimes):
    with pytest.raises(DreamlabelError, match="needs gradients, which the student crf over sparse"):
        Learner(regimes[0]["features"], ["a", "b"], task="tags", strategy="gradient-length")


@pytest.mark.parametrize(("task", "hidden"), [("spans", 0), ("spans", 0.3), ("tags", 0)])
def test_a_large_fit_reaches_the_optimum_in_place_and_in_fewer_steps(task, hidden, rng, monkeypatch):
    path = np.tile([0, 0, 1, 2, 0, 1, 0, 0, 1, 2], 300)
    rows = (rng.normal(size=(3000, 20)) + np.eye(3, 20)[path] * 2) @ rng.normal(size=(20, 20))
    pool = Ragged.from_lengths(rows.astype(np.float32), [10] * 300)
    allowed = np.eye(3, dtype=bool)[path] | (rng.random((3000, 1)) < hidden)
    crf, items = (
        CRF.untrained(Syllabus(get_task(task), ["X"] if task == "spans" else "abc", 20)),
        np.r_[40:300],
    )
    targets, calls, lattice = pool.like(allowed).take(items), [], CRF._lattice
    monkeypatch.setattr("dreamlabel.students.base.LARGEST_COPY", 0)
    monkeypatch.setattr(
        CRF, "_lattice", lambda *given: calls.append(type(given[2].values)) or lattice(*given)
    )
    fits = [crf.fit(given, targets, steps=1000) for given in (taken_for(crf, pool, items), pool.take(items))]
    assert 0 < calls.count(ChosenRows) < calls.count(np.ndarray) / 2

    objective = crf.objective(pool.like(rows).take(items), targets)
    best = objective(descend_fully(objective, crf.weights.ravel()))[0]
    assert objective(fits[0].weights.ravel())[0] == pytest.approx(best, rel=1e-3)
