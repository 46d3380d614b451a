"""Known names, search, word-level questions and the annotator's pace."""

import numpy as np
import pytest

from dreamlabel import DreamlabelError
from dreamlabel.project import actions
from dreamlabel.project.learning.pace import measured_pace
from dreamlabel.serving.screen import detour_card


def texts(*lines):
    return [{"id": str(number), "text": line} for number, line in enumerate(lines)]


def known(project, id):
    card = detour_card(project._store, id, 0, "search")
    return [(card.text[start:end], label) for start, end, label in card.suggestion or ()]


def test_a_name_marked_once_is_suggested_wherever_it_is_a_whole_word(make):
    lines = "Zoë Qux left", "😀 then Zoë Qux met Zoë Quxley and Zoë Qux", "在北京", "北京很大"
    project = make(texts(*lines), "spans", ["PER", "LOC"])
    project.answer("0", [(0, 7, "PER")]), project.answer("2", [(1, 3, "LOC")])
    assert known(project, "1") == [("Zoë Qux", "PER")] * 2
    assert known(project, "3") == [("北京", "LOC")]
    assert (7, 14, "PER") in {question.id: question.suggestion for question in project.ask(2)}["1"]
    project.rename_label("LOC", "place")
    assert known(project, "3") == [("北京", "place")]
    project.undo()
    assert known(project, "3") == [("北京", "LOC")]
    project.undo()
    assert known(project, "3") == []


def test_a_name_that_is_mostly_left_unmarked_stops_being_suggested(make):
    project = make(texts("May spoke", "in May", "by May", "until May"), "spans", ["PER"])
    project.answer("0", [(0, 3, "PER")]), project.answer("1", [])
    assert known(project, "3") == [("May", "PER")]
    project.answer("2", [])
    assert known(project, "3") == []


def test_a_known_name_replaces_the_models_guess_unless_that_is_longer(make):
    project = make(texts("New York", "New York Times in New York"), "spans", ["LOC", "ORG"])
    project.answer("0", [(0, 8, "LOC")])
    history = project._store.history
    passage = history.passage_at(project._store.items.named("1").item, 0)
    spans, _ = history.names.added_to([(0, 14, "ORG"), (22, 26, "ORG")], passage)
    assert spans == [(0, 14, "ORG"), (18, 26, "LOC")]


def test_search_by_word_ignores_case_and_accent_form_and_takes_no_pattern(make):
    project = make(texts("Die STRASSE, Café", "straße und cafe\u0301", "100% _sure_", "Straße", "1000 x"))

    def found(query):
        return [entry.id for entry in project.search(query)]

    assert (found("café Straße"), found("0%"), found(".*")) == (["0", "1"], ["2"], [])
    project.answer("0", "spam")
    assert found("café") == ["1"]
    with pytest.raises(DreamlabelError, match="1,000 characters"):
        project.search(" ")


def test_a_hit_in_a_long_text_is_shown_where_it_is(make):
    (hit,) = make(texts("so " * 2000 + "Ana left")).search("ana")
    assert hit.is_cut and hit.text.endswith("Ana left") and hit.offset + len(hit.text) == 6008


@pytest.mark.hub
def test_search_by_meaning_needs_no_shared_word(make, tickets):
    project = make([*tickets[0][:60], {"id": "pet", "text": "Our puppy barks all night"}], encoder=None)
    assert project.search("noisy dog", 1, by_meaning=True)[0].id == "pet"


def test_doubted_words_can_be_turned_on_and_off_but_audits_stay_whole(make, news):
    project = make(news[0], "spans", ["person", "organisation", "place"])
    for item in news[0][:120]:
        project.answer(item["id"], news[1][item["id"]])

    def are_whole(**options):
        return [question.ranges == [(0, len(question.text))] for question in project.ask(5, **options)]

    project.configure(doubted_words=True)
    assert not any(are_whole()) and all(are_whole(audit=True))
    project.configure(doubted_words=False)
    assert all(are_whole())


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"overlap": 2}, "0 to 1"),
        ({"target": 90}, "0.9"),
        ({"doubted_words": True}, "whole text"),
        ({"x": 1}, "unknown"),
    ],
)
def test_a_bad_setting_changes_none(make, changes, complaint):
    project = make(texts("a"))
    with pytest.raises(DreamlabelError, match=complaint):
        project.configure(budget=5, **changes)
    assert project.configure().budget is None


def timed(make, news, seconds_for, count):
    project = make(news[0], "spans", ["person", "organisation", "place"], audit=0)
    for number, item in enumerate(news[0][:count]):
        words = len(project._store.history.passages(project._store.items.named(item["id"]).item)[0].words)
        seconds = seconds_for(words, number)
        actions.answer(project._store, "owner", item["id"], news[1][item["id"]], None, seconds=seconds)
    return project


def test_the_pace_is_known_after_enough_answers_and_ignores_breaks(make, news):
    def seconds(words, number):
        return 900 if number % 15 == 0 else 3 + 0.5 * words

    assert measured_pace(timed(make, news, seconds, 29)._store) is None
    pace = measured_pace(timed(make, news, seconds, 60)._store)
    assert (pace.each, pace.per_word) == pytest.approx((3, 0.5))


def test_someone_whom_length_does_not_slow_is_asked_longer_texts(make, news):
    steady, slowed = (timed(make, news, rule, 40) for rule in (lambda *_: 4, lambda words, _: words))
    lengths = [np.mean([len(question.text) for question in project.ask(20)]) for project in (steady, slowed)]
    assert lengths[0] > 1.05 * lengths[1]
