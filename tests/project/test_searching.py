"""Finding every text with one label."""

import json

import pytest
from topics import answer_questions, texts_about

from dreamlabel import DreamlabelError
from dreamlabel.project.learning import working_set

LABELS = {"billing": "an invoice or a refund", "delivery": None}
TRUTH = texts_about(["billing"] + 9 * ["delivery"], 400, muddled=0)
HITS = {text for text, label in TRUTH.items() if label == "billing"}


def texts_in(file):
    return [json.loads(line)["text"] for line in file.read_text().splitlines()]


@pytest.fixture
def project(make):
    made = make(list(TRUTH), labels=LABELS)
    made.configure(find="Billing", recall=0.95)
    return made


def test_it_ranks_texts_beyond_the_working_set(make, monkeypatch):
    monkeypatch.setattr(working_set, "DOCUMENT_SIZES", working_set.Sizes(30, 0, 30))
    project = make(list(TRUTH), labels=LABELS)
    project.configure(find="billing")
    asked = answer_questions(project, TRUTH, 60, batch=10)
    assert {each.chosen_by for each in asked} == {"find"}
    assert {each.text for each in asked} >= HITS


def test_it_advises_stopping_only_once_the_rest_is_known_to_be_poor_and_not_after_new_texts(project):
    advice = []
    for _ in range(16):
        answer_questions(project, TRUTH, 20)
        advice.append(project.status().advice.should_stop)
    search = project.status().search
    assert (search.found, search.read, search.unread, search.left) == (len(HITS), 320, 80, 0)
    assert advice == sorted(advice)
    assert (advice[3], advice[-1]) == (False, True)
    project.add(["a later text"])
    assert not project.status().advice.should_stop


def test_answers_from_before_the_search_or_from_a_sheet_older_than_the_texts_prove_nothing(make):
    project = make(
        [{"text": text, "label": label} for text, label in list(TRUTH.items())[:300]], labels=LABELS
    )
    project.add(list(TRUTH)[300:380])
    project.configure(find="billing", recall=0.5)
    assert project.status().search.most_left == 80
    asked = project.ask(70)
    project.add(list(TRUTH)[380:])
    for question in asked:
        project.answer(question.id, TRUTH[question.text])
    assert project.status().search.most_left == 30


def test_the_hits_and_the_unread_are_exported(project, tmp_path):
    read = {each.text for each in answer_questions(project, TRUTH, 20, batch=10)}
    project.export(hits := tmp_path / "hits.jsonl", found=True)
    project.export(rest := tmp_path / "rest.jsonl", unread=True)
    assert set(texts_in(hits)) == read & HITS
    assert sorted(texts_in(rest)) == sorted(set(TRUTH) - read)
    assert set(texts_in(rest)[: len(HITS - read) + 5]) >= HITS - read


def test_the_search_follows_a_rename_and_ends_with_its_label(project):
    project.rename_label("billing", "money")
    assert (project.configure().find, project.configure().recall) == ("money", 0.95)
    project.remove_label("money")
    assert (project.configure().find, project.configure().recall) == (None, None)
    project.undo()
    assert project.status().search.label == "money"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"find": "biling"}, "Did you mean 'billing'"),
        ({"recall": 1.5}, "recall must be"),
        ({"find": None, "recall": 0.9}, "Name one with --find"),
        ({"find": None, "precision": 1.5}, "precision must be"),
        ({"find": None, "precision": True}, "precision must be"),
        ({"precision": 0.9}, "Turn one off"),
        ({"only": "april.csv"}, "neither an import"),
        ({"only": "month=May"}, "no column 'month'"),
    ],
)
def test_a_bad_setting_changes_nothing(project, changes, message):
    before = project.configure()
    with pytest.raises(DreamlabelError, match=message):
        project.configure(budget=5, **changes)
    assert project.configure() == before
