import pytest

from dreamlabel import Project
from dreamlabel.project.listings import past_answers
from dreamlabel.serving.screen import detour_card


def ids(project, **filters):
    return [entry.id for _, entry in past_answers(project._store, **filters)]


def test_past_answers_come_newest_first_and_filter_by_label_person_and_text(make):
    project = make([{"id": word, "text": f"say {word}"} for word in ("one", "two", "three", "four")])
    project.add_annotator("ana")
    (
        project.answer("two", "spam"),
        project.answer("one", "ham", annotator="ana"),
        project.answer("three", "spam"),
    )
    project.skip("four")
    assert ids(project) == ["three", "one", "two"]
    assert (ids(project, label="spam"), ids(project, annotator="ana")) == (["three", "two"], ["one"])
    assert ids(project, label="spam", text="TW") == ["two"]


def test_a_long_text_is_listed_and_edited_a_passage_at_a_time(make):
    text = "Ana left the house early and walked. " * 60
    names = [(start, start + 3, "PER") for start in range(0, len(text), 37)]
    project = make([{"id": "book", "text": text, "spans": names}], "spans", ["PER"])
    places, entries = zip(*past_answers(project._store), strict=True)
    assert len(entries) > 3 and [span for entry in entries for span in entry.value] == names
    assert [entry for _, entry in past_answers(project._store, after=places[1])] == list(entries[2:])
    card = detour_card(project._store, "book", entries[1].start, "edit")
    assert card.suggestion == entries[1].value
    project.correct("book", [], card.ranges)
    assert project.answers()["book"].value == [span for span in names if span not in card.suggestion]


@pytest.fixture
def labelled(make, tickets):
    project = make(tickets[0], labels=sorted(set(tickets[1].values())), audit=0.3)
    for _ in range(4):
        for question in project.ask(40):
            project.answer(question.id, tickets[1][question.id])
    return project


def test_a_slip_comes_up_for_review_until_it_is_confirmed_or_corrected(labelled):
    labelled.add([{"id": "slip", "text": "I forgot my password and cannot log in to my account"}])
    labelled.answer("slip", "delivery")
    first, second = labelled.likely_mistakes(2)
    assert (first.id, first.value, first.suggestion) == ("slip", "delivery", "account")
    labelled.correct("slip", "account"), labelled.correct(second.id, second.value)
    assert not {"slip", second.id} & {entry.id for entry in labelled.likely_mistakes(100)}


def test_status_keeps_its_figure_until_something_changes(labelled, monkeypatch):
    assert labelled.status(assess=False).quality is None
    quality = labelled.status().quality
    assert quality.audited == 48 and 0 < quality.low < quality.estimate < quality.high <= 1
    labelled.configure(budget=160)
    with monkeypatch.context() as patch, Project.open(labelled.folder) as again:
        patch.delattr("dreamlabel.project.learning.working_set.WorkingSet")
        assert again.status().quality == quality and again.status().advice.should_stop
    labelled.rename_label("billing", "money")
    assert "money" in labelled.status().quality.labels


def test_status_still_works_when_the_model_cannot_be_loaded(labelled):
    labelled._store.settings.revision = "another recipe"
    with Project.open(labelled.folder) as again, pytest.warns(UserWarning, match="up to date"):
        assert again.status().answered == 160
