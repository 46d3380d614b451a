"""In the page, no answer replaces a decision that its author never saw."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

LABELS = ["spam", "ham", "other"]
TEXTS = ["Win a prize", "Lunch at noon?", "Cheap pills", "See you soon"]


def open_answer(tab, id):
    tab.press("a")
    tab.page.locator(f'.view:visible .entry[data-id="{id}"]').click()
    tab.page.locator("#detour").wait_for()


def test_an_answer_that_waited_in_a_closed_tab_becomes_an_opinion_which_only_settling_ends(open_tab):
    tab = open_tab("classify", LABELS, TEXTS)
    first, project = tab.id, tab.project
    tab.site.stop()
    tab.press("1")
    expect(tab.page.locator("#unreachable")).to_contain_text("keeps your answer")
    tab.page.close()
    project.answer(first, "ham"), project.correct(first, "other")
    tab.site.start(project)
    tab = tab.another()
    expect(tab.page.locator("#message")).to_contain_text(f"ID {first} was decided after you opened it")
    assert tab.stored() == {first: "other"}

    open_answer(tab, first)
    expect(tab.page.locator("#opinions .opinion")).to_contain_text(["other", "spam"])
    tab.send("Enter")
    assert len(project.disputes()) == 1
    tab.press("t")
    expect(tab.page.locator("#dispute-list .entry")).to_be_focused()
    tab.open_entry()
    tab.send("1")
    assert (tab.stored(), project.disputes()) == ({first: "spam"}, [])


def test_of_two_people_who_open_one_answer_the_second_is_told(open_tab):
    owner = open_tab("classify", LABELS, TEXTS, lambda project: project.answer("a", "spam"))
    ana = owner.another(owner.project.add_annotator("ana"))
    open_answer(owner, "a"), open_answer(ana, "a")
    ana.send("2"), owner.send("Enter")
    expect(owner.page.locator("#message")).to_contain_text("ID a was decided after you opened it")
    assert owner.stored() == {"a": "ham"}


def test_undo_on_an_old_answers_card_leaves_other_texts_alone_and_otherwise_says_what_it_did(open_tab):
    def prepare(project):
        project.answer("a", "spam"), project.answer("b", "ham"), project.merge_label("other", "ham")

    tab = open_tab("classify", LABELS, TEXTS, prepare)
    tab.send("u")
    expect(tab.page.locator("#message")).to_have_text("Took back the merge of 'other' into 'ham'.")
    open_answer(tab, "a")
    tab.press("u")
    expect(tab.page.locator("#message")).to_contain_text("Nothing has changed on this card")
    assert (tab.stored(), tab.project.labels) == ({"a": "spam", "b": "ham"}, LABELS)


def test_an_open_card_that_followed_a_rename_answers_in_the_names_that_it_shows(open_tab):
    tab = open_tab("classify", LABELS, TEXTS)
    first, project = tab.id, tab.project
    project.rename_label("spam", "junk"), project.rename_label("ham", "spam")
    expect(tab.page.locator("#labels button").filter(has_text="junk")).to_be_visible()
    expect(tab.page.locator("#labels button").nth(1)).to_contain_text("spam")
    tab.send("2")
    assert tab.stored() == {first: "spam"}
