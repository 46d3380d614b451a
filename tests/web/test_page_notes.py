import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

LABELS, TEXTS = ["spam", "ham"], ["Win a prize", "Lunch at noon?", "Cheap pills"]


def noted(tab):
    return {each.id: (each.note, each.is_flagged) for each in tab.project.notes()}


def write_note(tab, text):
    tab.press("c")
    expect(tab.page.locator("#note textarea")).to_be_focused()
    tab.page.keyboard.type(text)
    tab.send("Enter")


def test_a_note_and_a_flag_are_set_on_the_card_then_filtered_and_changed_in_a_list(open_tab):
    tab = open_tab("classify", LABELS, TEXTS, lambda project: project.answer("a", "spam"))
    page, first = tab.page, tab.id
    write_note(tab, "<b>unsure</b> 1")
    expect(page.locator("#note")).to_be_hidden()
    tab.send("x")
    expect(page.locator("#card-note")).to_have_text("Flagged<b>unsure</b> 1")
    assert (noted(tab), tab.id, tab.stored()) == ({first: ("<b>unsure</b> 1", True)}, first, {"a": "spam"})
    tab.send("s")
    expect(page.locator("#card-note")).to_be_hidden()

    tab.button("Answers").click()
    expect(tab.entries).to_be_focused()
    write_note(tab, "A classic")
    expect(tab.entries.locator(".noted")).to_have_text("A classic")
    expect(tab.entries).to_be_focused()
    page.get_by_label("Notes and flags").select_option("noted")
    expect(tab.entries).to_have_count(2)
    page.get_by_label("Notes and flags").select_option("flagged")
    expect(tab.entries).to_have_count(1)
    tab.entries.click()
    page.locator("#show-history").click()
    expect(page.locator("#events .chips")).to_have_text(
        ["You noted<b>unsure</b> 1", "You flagged it", "You skipped"]
    )
    tab.press("Escape", "Escape")
    expect(tab.entries).to_be_focused()
    tab.send("x")
    expect(tab.entries).to_have_count(0)
    assert noted(tab) == {first: ("<b>unsure</b> 1", False), "a": ("A classic", False)}


def test_a_note_waits_for_the_server_and_a_second_opinion_neither_sees_nor_replaces_it(open_tab):
    owner = open_tab("classify", LABELS, TEXTS[:1])
    secret = owner.project.add_annotator("ana")
    owner.project.configure(overlap=1.0)
    owner.page.locator("#edit-note").click()
    owner.page.keyboard.type("Surely spam")
    owner.site.stop()
    owner.press("Enter")
    expect(owner.page.locator("#unreachable")).to_contain_text("Not saved yet")
    owner.site.start(owner.project)
    expect(owner.page.locator("#note")).to_be_hidden()
    owner.send("1")

    ana = owner.another(secret)
    expect(ana.page.locator("#second-opinion")).to_be_visible()
    write_note(ana, "A raffle?")
    expect(ana.page.locator("#message")).to_contain_text("Saved")
    assert "Surely" not in ana.page.content()
    assert noted(ana) == {"a": ("Surely spam\nA raffle?", False)}


def test_the_owner_writes_guidelines_that_a_colleague_reads_and_overwrites_none_unseen(open_tab):
    owner = open_tab("classify", LABELS, TEXTS)
    ana = owner.another(owner.project.add_annotator("ana"))
    ana.press("g")
    expect(ana.page.locator("#guidelines .prose")).to_contain_text("none yet")
    expect(ana.button("Edit")).to_be_hidden()

    owner.button("Guidelines").click()
    owner.button("Edit").click()
    owner.page.keyboard.type("<i>Prizes</i> are spam.\nLunch is not.")
    owner.project.set_guidelines("From the terminal")
    owner.button("Save").click()
    expect(owner.page.locator("#guidelines .refusal")).to_contain_text("Save again")
    expect(owner.page.locator("#guidelines .prose")).to_have_text("From the terminal")
    owner.button("Save").click()
    expect(owner.button("Edit")).to_be_visible()
    assert owner.project.guidelines == "<i>Prizes</i> are spam.\nLunch is not."
    expect(ana.page.locator("#guidelines .prose")).to_have_text(owner.project.guidelines)
