import numpy as np
import pytest
import torch

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.encoders import cached, int8, load_encoder, runner
from dreamlabel.encoders.travelling import TravellingEncoder


@pytest.fixture
def lenient(monkeypatch):
    """int8, whatever the trial makes of a random model. Failing that, float32."""
    monkeypatch.setattr(runner, "choose_device", lambda: ("cpu", torch.float32))
    monkeypatch.setattr(int8, "MOST_ERROR", np.inf)


@pytest.fixture
def given(passages, rng):
    return passages(*(" ".join(rng.choice(["a", "Bo", "c."], size)) for size in range(1, 25)))


def floats(values):
    return torch.tensor(values, dtype=torch.float32)


def linear(weights, bias=None):
    layer = torch.nn.utils.skip_init(torch.nn.Linear, *weights.shape[::-1], bias=bias is not None)
    layer.load_state_dict({"weight": floats(weights)} | ({} if bias is None else {"bias": floats(bias)}))
    return layer.requires_grad_(False)


def row_errors(found, expected):
    return np.linalg.norm(found.numpy() - expected, axis=-1) / np.linalg.norm(expected, axis=-1)


def encoded(folder, given, by_word=False):
    return load_encoder(str(folder), by_word=by_word).encode(given).values


@pytest.mark.parametrize("width", [7, 64, 131])
def test_every_row_is_near_the_exact_product_whatever_its_size_and_sign(width, rng):
    weights = rng.normal(size=(40, width)) * rng.uniform(0.01, 10, (40, 1))
    states = rng.normal(size=(3, 9, width)) * np.logspace(-4, 4, 9)[:, None]
    states[1], states[2] = abs(states[1]), -abs(states[2])
    forward = int8.int8_linear(linear(weights), torch.ones(width))
    assert row_errors(forward(floats(states)), states @ weights.T).max() < 0.02


def test_neighbouring_products_fit_in_the_16_bits_that_avx2_adds_them_in(rng):
    weights = np.abs(rng.normal(size=(65, 40))).astype(np.float32)
    codes = int8.Rounded.of(weights, np.ones(65, np.float32)).codes.astype(int)
    assert 2**14 < 255 * np.abs(codes[:-1:2] + codes[1::2]).max() < 2**15


def test_zeros_give_the_bias(rng):
    weights, bias = rng.normal(size=(5, 8)), rng.normal(size=5)
    weights[0], weights[:, 0] = 0, 0
    forward = int8.int8_linear(linear(weights, bias), torch.zeros(8))
    assert forward(torch.zeros(1, 8)).numpy()[0] == pytest.approx(bias, abs=1e-6)


def test_a_column_known_to_run_large_does_not_drown_the_rest(rng):
    sizes = np.array([300] + [1] * 63)
    weights, states = rng.normal(size=(40, 64)) / sizes, rng.normal(size=(50, 64)) * sizes
    informed, blind = (
        row_errors(
            int8.int8_linear(linear(weights), floats(peaks))(floats(states)), states @ weights.T
        ).mean()
        for peaks in (abs(states).max(axis=0), abs(weights).max(axis=0))
    )
    assert informed < 0.02 and blind > 0.2


@pytest.mark.parametrize(("offset", "is_safe"), [(0, True), (1000, False)])
def test_a_model_that_int8_would_ruin_stays_exact(offset, is_safe, rng):
    """What tells these rows apart is lost beside a large offset that they share."""
    layer = linear(rng.normal(size=(16, 32)))
    states = floats(rng.normal(size=(20, 32)) + offset * rng.normal(size=32))
    exact = layer(states)
    assert int8.quantise(layer, lambda: layer(states).numpy()) == is_safe
    assert torch.equal(layer(states), exact) != is_safe


@pytest.mark.parametrize("by_word", [False, True])
@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_vectors_are_near_float32_and_ignore_their_company(
    family, by_word, request, given, lenient, monkeypatch
):
    folder = request.getfixturevalue(family)
    encoder = load_encoder(str(folder), by_word=by_word)
    together = encoder.encode(given).values
    alone = np.vstack([encoder.encode([passage]).values for passage in given])
    np.testing.assert_allclose(alone, together, rtol=1e-3, atol=1e-5)
    monkeypatch.setattr(int8, "MOST_ERROR", 0)
    exact = encoded(folder, given, by_word).astype(float)
    assert 1e-3 < np.linalg.norm(together - exact) / np.linalg.norm(exact) < 0.05


def test_forced_float32_holds_in_the_cache_and_on_a_worker(own_bert, given, lenient, monkeypatch, tmp_path):
    monkeypatch.setenv("DREAMLABEL_CACHE", str(tmp_path / "cache"))
    quick = cached(load_encoder(str(own_bert), by_word=False)).encode(given).values
    with monkeypatch.context() as client:
        client.setenv("DREAMLABEL_PRECISION", "float32")
        forced = load_encoder(str(own_bert), by_word=False)
    found = [each.encode(given).values for each in (cached(forced), TravellingEncoder(forced))]
    monkeypatch.setattr(int8, "MOST_ERROR", 0)
    exact = encoded(own_bert, given)
    assert all(np.array_equal(vectors, exact) for vectors in found) and not np.array_equal(quick, exact)


def test_an_unknown_precision_is_refused(bert, monkeypatch):
    monkeypatch.setenv("DREAMLABEL_PRECISION", "fp32")
    with pytest.raises(DreamlabelError, match="DREAMLABEL_PRECISION is 'fp32'"):
        load_encoder(str(bert), by_word=False)
