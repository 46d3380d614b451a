import numpy as np
import pytest

from dreamlabel import DreamlabelError, lab
from dreamlabel.core.labels import LabelSet, parse_description
from dreamlabel.loop.learner import Learner, engine_of

TEXTS = [f"{topic} number {number}" for number in range(15) for topic in ("refund invoice", "parcel courier")]
MEANINGS = {"1": "refund of an invoice", "2": "a parcel or its courier"}


def guesses(learner):
    return engine_of(learner).fitter.student().believe(engine_of(learner).pool.vectors).probabilities


def test_a_description_gives_a_code_a_meaning():
    learner = Learner(TEXTS, MEANINGS, encoder="offline", strategy="margin")
    assert guesses(learner).argmax(axis=1).tolist() == [0, 1] * 15


def test_describing_later_is_the_same_and_can_be_taken_back():
    learner = Learner(TEXTS, {1: None}, encoder="offline", strategy="margin")
    learner.add_label(2, description=MEANINGS["2"])
    learner.describe_label(1, MEANINGS["1"])
    np.testing.assert_allclose(guesses(learner), guesses(Learner(TEXTS, MEANINGS, encoder="offline")))
    learner.describe_label(1, "")
    learner.describe_label(2, None)
    np.testing.assert_allclose(guesses(learner), 0.5)


def test_a_simulation_takes_descriptions():
    data, settings = (TEXTS, [1, 2] * 15), {"budget": 1, "initial": 0, "repeats": 1, "encoder": "offline"}
    assert lab.simulate(data, data, "random", **settings).baseline.mean[0] == 0.5
    assert lab.simulate(data, data, "random", descriptions=MEANINGS, **settings).baseline.mean[0] == 1
    with pytest.raises(DreamlabelError, match="unknown label to describe '3'"):
        lab.simulate(data, data, "random", descriptions={"3": "other"}, **settings)


def test_a_setting_is_split_at_its_first_equals_sign():
    assert parse_description(" sum = a=b,\n or c ") == ("sum", "a=b, or c")
    for setting in "no sign", "=text":
        with pytest.raises(DreamlabelError, match="label=what it means"):
            parse_description(setting)


@pytest.mark.parametrize("bad", [3, "x" * 1001, "a\0b"])
def test_a_bad_description_changes_nothing(bad):
    labels = LabelSet({"a": "first"})
    for change in lambda: labels.add("b", bad), lambda: labels.describe("a", bad):
        with pytest.raises(DreamlabelError, match="description"):
            change()
    assert (labels.names, labels.descriptions) == (["a"], {"a": "first"})
