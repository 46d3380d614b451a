import json
from dataclasses import asdict, replace
from types import SimpleNamespace

import pytest

from dreamlabel import DreamlabelError
from dreamlabel.cli.status import label_rows, quality_facts
from dreamlabel.loop.quality.assessment import (
    Assessment,
    Forecast,
    LabelCounts,
    Point,
    Quality,
    restore_assessment,
)
from dreamlabel.loop.quality.stopping import StopRules, advise, percent

COUNTS = {"PER": LabelCounts(9, 8, 5, [("PER", 2), (None, 1), ("ORG", 1)])}
QUALITY = Quality("f1", 0.85, 0.8, 0.9, 30, COUNTS)
CURVE = [Point(150, 0.8, 0.7, 0.9), Point(300, 0.85, 0.8, 0.9)]
FOUND = Assessment(300, QUALITY, None, CURVE, Forecast(100, 0.021, -0.01, 0.05), 0.9)
UNKNOWN = Assessment(30, None, "Ask for more.", [], None, None)


@pytest.mark.parametrize("assessment", [FOUND, UNKNOWN])
def test_an_assessment_survives_json(assessment):
    assert restore_assessment(json.loads(json.dumps(asdict(assessment)))) == assessment


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("budget", value) for value in (0, 2.5, True, "9")),
        *(("target", value) for value in (0, 1, 90, float("nan"), True, "0.9")),
        ("stable", "yes"),
    ],
)
def test_a_bad_rule_is_refused_by_name(name, value):
    with pytest.raises(DreamlabelError, match=f"^{name} must be"):
        StopRules(**{name: value})


@pytest.mark.parametrize(
    ("assessment", "rules", "should_stop", "words"),
    [
        (None, StopRules(budget=300), True, "budget of 300 is spent"),
        (None, StopRules(budget=301), False, "has 1 left"),
        (FOUND, StopRules(target=0.8), True, "meets the target of 80%"),
        (FOUND, StopRules(target=0.84), False, "may be reached"),
        (replace(FOUND, quality=replace(QUALITY, audited=9)), StopRules(target=0.8), False, "may be reached"),
        (FOUND, StopRules(target=0.955), False, "95.5% is not reached"),
        (UNKNOWN, StopRules(target=0.5), False, "cannot be checked"),
        (FOUND, StopRules(stable=True), False, "still changing"),
        (replace(FOUND, stability=0.99), StopRules(stable=True), True, "hardly changed"),
        (replace(FOUND, stability=0.99), StopRules(), False, "hardly changed"),
        (FOUND, StopRules(), False, "about 2.1 points"),
        (replace(FOUND, forecast=Forecast(100, 0.004, 0, 0.01)), StopRules(), False, "less than a point"),
    ],
)
def test_advice(assessment, rules, should_stop, words):
    advice = advise(assessment, rules, 300, 1000)
    assert advice.should_stop is should_stop
    assert words in advice.text


def test_advice_at_the_start_and_at_the_end():
    assert advise(UNKNOWN, StopRules(), 30, 1000) is None
    assert advise(None, StopRules(), 0, 0) is None
    assert advise(FOUND, StopRules(), 300, 0).should_stop
    assert "100 more" not in advise(FOUND, StopRules(), 300, 40).text


def test_nothing_is_rounded_up_to_perfection():
    assert [percent(score) for score in (0.854, 0.998, 1)] == ["85%", "99%", "100%"]


def test_the_lines_of_status():
    facts = quality_facts(SimpleNamespace(**vars(FOUND), advice=advise(FOUND, StopRules(), 300, 1000)))
    assert facts["Quality"] == "F1 85% (90% interval 80% to 90%, with 30 random answers)"
    assert list(facts) == ["Quality", "Curve", "Forecast", "Stability", "Advice"]
    unknown = SimpleNamespace(**vars(UNKNOWN), advice=None, no_model="one label")
    assert quality_facts(unknown) == {"Quality": "not known yet. Ask for more."}
    unknown.no_model = None
    assert "ask --audit" in quality_facts(unknown)["Quality"]
    assert label_rows(QUALITY, {"PER": 11, "new": 0})[1:] == [
        ("PER", "other edges (2), no label (1), ORG (1)", "11", "9", "5", "3"),
        ("new", "", "0", "0", "0", "0"),
    ]
