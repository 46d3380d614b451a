import pytest

from dreamlabel import Project
from dreamlabel.project.listings import PastAnswers
from dreamlabel.project.search import count_by_word
from dreamlabel.serving.cards import detour_card


def ids(project, **filters):
    listing = PastAnswers(project._store, **filters)
    found = [entry.id for entry in listing]
    assert listing.count_texts() == len(set(found))
    return found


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


def test_an_id_leads_the_answers_even_if_it_is_a_repeats(make):
    texts = {"7": "seven", "8": "7 and 1", "9": "seven"}
    project = make([{"id": id, "text": text} for id, text in texts.items()], labels=["a", 'b"a'])
    project.answer("7", "a"), project.answer("8", 'b"a')
    assert (ids(project, text="7"), ids(project, text=" 9 ")) == (["7", "8"], ["9"])
    assert (ids(project, label="a"), ids(project, label='b"a', text="7")) == (["7"], ["8"])


def test_a_search_lists_an_id_first_and_skipped_texts_but_no_answered_or_removed_ones(make):
    project = make([{"id": id, "text": f"the cat {id}"} for id in ("open", "skipped", "done", "gone", "cat")])
    project.skip("skipped"), project.remove("gone")
    project.answer("done", "spam"), project.answer("cat", "ham")
    found = [(entry.id, entry.value, entry.is_skipped) for entry in project.search("cat")]
    assert found == [("cat", "ham", False), ("open", None, False), ("skipped", None, True)]
    assert [count_by_word(project._store, "cat", held) for held in ([], [(1, 0)])] == [3, 2]


@pytest.mark.parametrize(("query", "texts"), [("ana", 1), ("oslo", 2), ("ana oslo", 0), ("bo oslo", 2)])
def test_the_total_of_a_search_counts_the_long_texts_that_it_lists(make, query, texts):
    text = "Ana left. " + "The day went by and nothing much came of it. " * 60 + "Bo saw Oslo"
    project = make([{"id": "open", "text": text}, {"id": "begun", "text": f"{text}."}], "spans", ["PER"])
    project.answer("begun", [(0, 3, "PER")], [(0, 9)])
    assert len({entry.id for entry in project.search(query)}) == count_by_word(project._store, query) == texts


def test_a_long_text_is_listed_and_edited_a_passage_at_a_time(make):
    text = "Ana left the house early and walked. " * 60
    names = [(start, start + 3, "PER") for start in range(0, len(text), 37)]
    project = make([{"id": "book", "text": text, "spans": names}], "spans", ["PER"])
    entries = list(PastAnswers(project._store))
    assert len(entries) > 3 and [span for entry in entries for span in entry.value] == names
    assert set(ids(project, text="book")) == set(ids(project, label="PER", text="house")) == {"book"}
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
