from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.special import entr

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.ragged import Ragged
from dreamlabel.policies.paper.layout import FIRST_LAYER, Sizes
from dreamlabel.policies.paper.network import surprises
from dreamlabel.policies.paper.states import describe
from dreamlabel.policies.paper.weights import RANKS, STREAMS, Weights
from dreamlabel.policies.policy_file import StoredPolicy

CANDIDATES = np.arange(20, 26)


def vectors(view, weights, candidates=CANDIDATES):
    return weights.network().vectors(describe(view, candidates, weights.layout)).detach().numpy()


def scores(view, weights, candidates=CANDIDATES):
    return weights.network().scores(describe(view, candidates, weights.layout))


def test_the_choice_is_a_softmax_within_each_set():
    losses = surprises(torch.tensor([1.0, 2, 0, 7, 7]), [3, 2], [1, 0]).numpy()
    assert losses == pytest.approx([0.407606, np.log(2)], abs=1e-6)
    assert np.exp(-losses[0]) == pytest.approx(0.665241, abs=1e-6)


@pytest.mark.parametrize("task", ["classify", "multilabel", "tags"])
@pytest.mark.parametrize("state", ["paper", "portable"])
def test_reordering_the_candidates_reorders_the_scores(task, state, make_situation, cold, rng):
    view = make_situation(task).view
    weights, order = cold(view, state=state), rng.permutation(6)
    found = scores(view, weights)
    assert len(set(found)) == 6
    assert scores(view, weights, CANDIDATES[order]) == pytest.approx(found[order], abs=1e-6)


@pytest.mark.parametrize("sums", [False, True])
def test_the_document_state_has_its_five_parts(sums, make_situation, cold, rng):
    view, mixing = make_situation().view, rng.normal(size=(6, 50))

    class Deep:
        believe = staticmethod(view.student.believe)

        def represent(self, vectors):
            return vectors.values @ mixing

    view = replace(view, student=Deep())
    h, pooled = view.vectors.values @ mixing, np.sum if sums else np.mean
    shared = [pooled(h[view.labelled], 0), pooled(h[CANDIDATES], 0), view.targets.values.mean(axis=0)]
    found = vectors(view, cold(view, sums=sums))
    assert found.shape == (6, 150 + 2 * 3)
    for row, item in zip(found, CANDIDATES, strict=True):
        assert row == pytest.approx(
            np.concatenate([h[item], view.beliefs.marginals[item][0], *shared]), abs=1e-4
        )


def convolved(rows, span, lift, filters, bias=0):
    """Window by window, for one text."""
    rows = [lift(row) for row in np.pad(rows, [(0, max(span - len(rows), 0)), (0, 0)])]
    return np.array(
        [np.concatenate(rows[at : at + span]) @ filters + bias for at in range(len(rows) - span + 1)]
    )


def tagging_state(view, layers, item, pooled):
    def peaks(rows, name, spans, lift):
        filters = [(span, layers[f"{name}.{span}"]) for span in spans]
        found = [convolved(rows, span, lift, layer[:-1], layer[-1]).max(axis=0) for span, layer in filters]
        return np.maximum(np.concatenate(found), 0)

    def label_cnn(rows):
        return convolved(
            rows[:120], 3, lambda row: row @ layers["labels.lift"], layers["labels.filters"]
        ).mean(0)

    marginals, (slope, offset) = view.beliefs.marginals[item], layers["entropies.lift"]
    entropies = entr(marginals[:120]).sum(axis=1) / np.log(marginals.shape[1])
    return np.concatenate(
        [
            peaks(view.vectors[item][:120], "words", (3, 4, 5), lambda row: row),
            label_cnn(marginals),
            pooled(np.concatenate([view.vectors[other][:120] for other in CANDIDATES]), 0),
            pooled([label_cnn(view.targets[place] * 1.0) for place in range(len(view.targets))], 0),
            [view.beliefs.top(1)[item, 0] ** (1 / len(marginals))],
            peaks(entropies[:, None], "entropies", (2, 3, 4), lambda row: row * slope + offset),
            [entropies.max(), entropies.mean(), entropies.sum()],
        ]
    )


@pytest.mark.parametrize(
    ("longest", "labels", "answers", "sums"), [(1, 2, 1, False), (6, 5, 9, True), (200, 9, 3, False)]
)
def test_the_tagging_state_has_528_values(longest, labels, answers, sums, make_situation, cold):
    view = make_situation("tags", longest=longest, labels=labels, answers=answers, width=40, items=26).view
    weights = cold(view, sums=sums)
    found = vectors(view, weights)
    assert found.shape == (6, 528)
    assert (view.vectors.lengths[CANDIDATES].max() > 120) == (longest == 200)
    for row, item in zip(found, CANDIDATES, strict=True):
        wanted = tagging_state(view, weights.layers, item, np.sum if sums else np.mean)
        assert row == pytest.approx(wanted, abs=1e-4)


@pytest.mark.parametrize(("task", "values"), [("classify", 6 + 3 + 1), ("tags", 384 + 20 + 1)])
def test_the_stream_state_gives_two_values(task, values, make_situation, cold):
    view = make_situation(task).view
    weights = cold(view, STREAMS)
    assert vectors(view, weights).shape == (6, values)
    assert weights.network().values(describe(view, CANDIDATES, weights.layout)).shape == (6, 2)


@pytest.mark.parametrize("task", ["classify", "tags"])
def test_renaming_the_labels_leaves_the_portable_state_unchanged(task, make_world, make_situation, cold):
    world = make_world(task, labels=4)
    renamed = replace(world, answers=world.answers.like(world.answers.values[:, [2, 0, 3, 1]]))
    one, other = (make_situation(world=each).view for each in (world, renamed))
    portable, paper = cold(one, state="portable"), cold(one)
    assert vectors(one, portable) == pytest.approx(vectors(other, portable), abs=1e-3)
    assert vectors(one, paper) != pytest.approx(vectors(other, paper), abs=1e-3)
    assert portable.suited(make_situation(task, labels=2, width=9).view) is portable


def test_a_linear_scorer_is_blind_to_what_the_candidates_share(make_situation, cold):
    view = make_situation().view
    fewer = replace(view, labelled=view.labelled[:2], targets=Ragged.from_rows(view.targets.values[:2]))
    linear, hidden = (cold(view, scorer=scorer) for scorer in ("linear", "hidden"))
    assert np.ptp(scores(view, linear) - scores(fewer, linear)) < 1e-6
    assert np.ptp(scores(view, hidden) - scores(fewer, hidden)) > 1e-3


@pytest.mark.parametrize(
    ("sizes", "afresh"),
    [(Sizes(9, 40), {"labels.lift"}), (Sizes(11, 200), {"labels.lift", "words.3", "words.4", "words.5"})],
)
def test_only_what_reads_the_labels_or_the_vectors_starts_afresh(sizes, afresh, make_situation, cold, rng):
    source = cold(make_situation("tags", labels=5, width=40).view)
    target = source.resized(sizes, rng)
    assert {name: layer.shape for name, layer in target.layers.items()} == target.layout.layers
    changed = {
        name for name, layer in source.layers.items() if not np.array_equal(layer, target.layers[name])
    }
    assert changed - {FIRST_LAYER} == afresh
    # The scorer's rows 404 to 443 read the sum of the candidates' word vectors.
    old, new = source.layers[FIRST_LAYER], target.layers[FIRST_LAYER]
    assert np.array_equal(old[:404], new[:404])
    assert np.array_equal(old[444:], new[404 + sizes.width :])
    assert np.array_equal(old[404:444], new[404:444]) == (sizes.width == 40)


@pytest.mark.parametrize("task", ["classify", "tags"])
def test_scores_survive_saving_and_loading(task, make_situation, cold):
    view = make_situation(task).view
    weights = cold(view, sums=True)
    loaded = Weights.read(StoredPolicy.from_bytes(weights.stored().to_bytes()), RANKS)
    assert (scores(view, loaded.suited(view)) == scores(view, weights)).all()


def test_weights_that_do_not_match_their_settings_are_refused(make_situation, cold):
    good = cold(make_situation().view).stored()
    for wrong, message in [
        (
            {"tensors": good.tensors | {FIRST_LAYER: np.zeros((3, 256))}},
            r"is \(3, 256\), but should be \(25, 256",
        ),
        ({"tensors": {FIRST_LAYER: good.tensors[FIRST_LAYER]}}, "'scorer.last' is missing"),
        ({"tensors": good.tensors | {"extra": np.zeros(1)}}, "should be absent"),
        ({"settings": good.settings | {"sizes": [4, 6]}}, "damaged"),
        ({"settings": good.settings | {"design": {"state": "other"}}}, "unknown settings"),
        ({"kind": STREAMS}, "of the kind 'q-network'"),
    ]:
        with pytest.raises(DreamlabelError, match=message):
            Weights.read(replace(good, **wrong), RANKS)
