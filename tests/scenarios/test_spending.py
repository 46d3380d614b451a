import numpy as np
import pytest

from dreamlabel import DreamlabelError
from dreamlabel.scenarios import Rate, Threshold

STREAMS = {
    "uniform": lambda rng: rng.random(10_000),
    "all tied": lambda rng: np.ones(10_000),
    "three values": lambda rng: rng.integers(3, size=10_000),
    "no model": lambda rng: [None] * 10_000,
}


@pytest.mark.parametrize("rate", [0.1, 0.5])
@pytest.mark.parametrize("stream", STREAMS)
def test_the_rate_is_kept(stream, rate, rng):
    rule = Rate(rate, seed=1)
    assert np.mean([rule.ask(score) for score in STREAMS[stream](rng)]) == pytest.approx(rate, abs=0.02)


@pytest.mark.parametrize("rate", [0, 1])
def test_the_extreme_rates_ask_nothing_and_everything(rate, rng):
    rule = Rate(rate)
    assert {rule.ask(score) for score in rng.integers(5, size=300)} == {bool(rate)}


def test_it_asks_above_the_quantile_of_the_last_200_scores(rng):
    scores, rule = rng.normal(size=1500) + np.linspace(0, 5, 1500), Rate(0.1)
    asked = [rule.ask(score) for score in scores]
    for now in range(200, len(scores)):
        higher = (scores[now - 200 : now] > scores[now]).sum()
        assert higher == 20 or asked[now] == (higher < 20)


def test_a_threshold_asks_above_its_level_and_while_there_is_no_model():
    assert [Threshold(0.5).ask(score) for score in (0.4, 0.5, 0.6, None)] == [False, False, True, True]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Rate(10), "rate must be a number from 0 to 1"),
        (lambda: Rate(window=0), "window must be"),
        (lambda: Rate().ask(np.nan), "a score must be a finite number"),
        (lambda: Threshold("high"), "level must be a finite number"),
    ],
)
def test_mistakes_are_refused(mistake, message):
    with pytest.raises(DreamlabelError, match=message):
        mistake()
