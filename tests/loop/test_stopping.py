from dataclasses import replace
from types import SimpleNamespace

import pytest

from dreamlabel import DreamlabelError
from dreamlabel.cli.status import label_rows, quality_facts
from dreamlabel.core.precision import Cut, Cuts
from dreamlabel.core.wording import percent
from dreamlabel.loop.quality.assessment import (
    Assessment,
    Forecast,
    Interval,
    LabelCounts,
    Point,
    Quality,
    Score,
)
from dreamlabel.loop.quality.recall import Search
from dreamlabel.loop.quality.stopping import StopRules, advise, advise_search

COUNTS = {
    "PER": LabelCounts(
        9, 8, 5, [("PER", 2), (None, 1), ("ORG", 1)], Interval(0.7, 0.6, 0.8), Interval(0.6, 0.5, 0.7)
    )
}
QUALITY = Quality("macro_f1", 0.85, 0.8, 0.9, 30, COUNTS, Score("f1", 0.9, 0.85, 0.95))
CUTS = Cuts([Cut(0.9, 0.5, 0.97, 0.95)], [], 30)
CURVE = [Point(150, 0.8, 0.7, 0.9), Point(300, 0.85, 0.8, 0.9)]
FOUND = Assessment(300, QUALITY, None, CURVE, Forecast(100, 0.021, -0.01, 0.05), 0.9, CUTS)
UNKNOWN = Assessment(30, None, "Ask for more.", [], None, None)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("budget", value) for value in (0, 2.5, True, "9")),
        *(("target", value) for value in (0, 1, 90, float("nan"), True, "0.9")),
        ("stable", "yes"),
        ("recall", 1.5),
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
        (replace(FOUND, cuts=Cuts([], [], 9)), StopRules(target=0.8), False, "may be reached"),
        (FOUND, StopRules(target=0.955), False, "95.5% is not reached"),
        (UNKNOWN, StopRules(target=0.5), False, "cannot be checked"),
        (FOUND, StopRules(stable=True), False, "still changing"),
        (replace(FOUND, stability=0.99), StopRules(stable=True), True, "hardly changed"),
        (replace(FOUND, stability=0.99), StopRules(), False, "hardly changed"),
        (replace(FOUND, unlearnt=["ORG"]), StopRules(target=0.8), False, "not learnt 'ORG'"),
        (replace(FOUND, unlearnt=["ORG"], stability=1.0), StopRules(stable=True), False, "not learnt 'ORG'"),
        (
            replace(FOUND, unlearnt=["ORG"]),
            StopRules(budget=9),
            True,
            "spent. The model has not learnt 'ORG'",
        ),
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


@pytest.mark.parametrize(
    ("found", "most_left", "should_stop"), [(19, 1, True), (18, 1, False), (0, 0, False)]
)
def test_a_search_stops_only_once_its_recall_is_certain(found, most_left, should_stop):
    search = Search("relevant", found, 300, 700, 0, most_left, [])
    assert advise_search(search, StopRules(recall=0.95), 300).should_stop is should_stop
    assert not advise_search(search, StopRules(target=0.1, stable=True), 300).should_stop


def test_nothing_is_rounded_up_to_perfection():
    assert [percent(score) for score in (0.854, 0.998, 1)] == ["85%", "99%", "100%"]


def test_the_lines_of_status():
    rest = {
        "search": None,
        "new_texts": [],
        "promise": None,
        "remaining": 9,
        "settings": SimpleNamespace(only=None),
    }
    facts = quality_facts(
        SimpleNamespace(**vars(FOUND), **rest, advice=advise(FOUND, StopRules(), 300, 1000))
    )
    assert facts["Quality"] == "macro F1 85% (90% interval 80% to 90%), with 30 random answers"
    assert list(facts) == ["Quality", "Overall", "Curve", "Forecast", "Stability", "Advice"]
    unknown = SimpleNamespace(**vars(UNKNOWN), **rest, advice=None, no_model="one label")
    assert quality_facts(unknown) == {"Quality": "not known yet. Ask for more."}
    unknown.no_model = None
    assert "ask --audit" in quality_facts(unknown)["Quality"]
    assert label_rows(QUALITY, {"PER": 11, "new": 0})[1:] == [
        ("PER", "other edges (2), no label (1), ORG (1)", "11", "70% (60% to 80%)", "60% (50% to 70%)"),
        ("new", "", "0", "", ""),
    ]
