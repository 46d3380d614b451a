import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

LABELS = ["even", "odd"]


def letters(count):
    return {f"t{number}": f"Letter (no. {number}) about a Parcel" for number in range(count)}


def answer_all(project, count):
    for number in range(count):
        project.answer(f"t{number}", LABELS[number % 2])


def test_find_pages_through_all_hits_marks_them_and_follows_the_project(open_tab):
    tab = open_tab("classify", LABELS, letters(70), lambda project: project.skip("t0"))
    page, outcome = tab.page, tab.page.locator("#search-outcome")
    tab.button("Find").click()
    page.keyboard.type("parcel (NO.")
    tab.press("Enter")
    expect(outcome).to_contain_text("70 texts.")
    expect(tab.entries).to_have_count(30)
    expect(tab.entries.first).to_contain_text("Skipped")
    expect(tab.entries.first.locator(".match")).to_have_text(["(no.", "Parcel"])
    for shown in 60, 70:
        tab.button("Show more").click()
        expect(tab.entries).to_have_count(shown)
    expect(tab.button("Show more")).to_be_hidden()

    tab.project.answer("t5", "odd")
    expect(outcome).to_contain_text("69 texts.")
    expect(tab.entries).to_have_count(69)
    expect(page.locator(".entry:focus")).to_have_attribute("data-id", "t60")
    page.get_by_label("What to find").fill("t5")
    tab.press("Enter")
    expect(tab.entries.locator(".chip")).to_have_text(["odd"])
    tab.entries.first.click()
    expect(page.locator("#detour")).to_have_text("Editing")
    expect(tab.question).to_be_focused()


def test_answers_have_a_true_total_find_ids_and_follow_the_project(open_tab):
    tab = open_tab("classify", LABELS, letters(45), lambda project: answer_all(project, 40))
    page, state = tab.page, tab.page.locator("#answer-state")
    tab.button("Answers").click()
    expect(state).to_contain_text("40 texts")
    expect(tab.entries.first).to_be_focused()
    tab.project.answer("t44", "even"), tab.project.rename_label("odd", "uneven")
    expect(state).to_contain_text("41 texts")
    expect(tab.entries.nth(1)).to_be_focused()
    expect(tab.entries.nth(1).locator(".chip")).to_have_text("uneven")
    page.get_by_label("Label", exact=True).select_option("uneven")
    expect(state).to_contain_text("20 texts")
    page.locator("#answer-filters [type=search]").fill("t3")
    expect(tab.entries).to_have_count(1)
    expect(tab.entries).to_have_attribute("data-id", "t3")


def test_disputes_are_paged_filtered_and_gone_through_beyond_the_first_page(open_tab):
    def prepare(project):
        project.add_annotator("ana")
        for number in range(33):
            project.answer(f"t{number}", "even"), project.answer(f"t{number}", "odd", annotator="ana")

    tab = open_tab("classify", LABELS, letters(34), prepare)
    page, state = tab.page, tab.page.locator("#dispute-state")
    tab.button("Team").click()
    expect(state).to_contain_text("33 texts")
    page.locator("#view-team [type=search]").fill("t32")
    expect(tab.entries).to_have_count(1)
    page.locator("#view-team [type=search]").fill("")
    expect(state).to_contain_text("33 texts")
    tab.entries.nth(29).click()
    for left in 4, 3, 2, 1:
        expect(page.locator("#detour")).to_have_text(f"Settling · {left} to go")
        tab.send("Enter")
    expect(state).to_contain_text("29 texts")
    tab.project.correct("t0", "even")
    expect(tab.entries).to_have_count(28)


@pytest.mark.parametrize(("view", "state"), [("Answers", "#answer-state"), ("Find", "#search-outcome")])
def test_a_list_that_was_opened_while_the_server_was_away_fills_when_it_is_back(open_tab, view, state):
    tab = open_tab("classify", LABELS, letters(4), lambda project: answer_all(project, 2))
    tab.site.stop()
    tab.button(view).click()
    if view == "Find":
        tab.page.keyboard.type("parcel\n")
    expect(tab.page.locator(state)).to_contain_text("did not answer")
    tab.site.start(tab.project)
    expect(tab.entries).to_have_count(2)
    expect(tab.page.locator(state)).to_contain_text("2 texts")


def test_a_merge_keeps_the_targets_description_and_a_lookalike_label_is_refused(open_tab):
    tab = open_tab("classify", {"Sports": None, "Games": "Board games", "News": None}, letters(2))
    page = tab.page
    tab.button("Labels").click()
    page.locator("#add-form [name=name]").fill("sports")
    tab.send("Enter")
    expect(page.locator("#message")).to_contain_text("'Sports' is there already")
    tab.button("Merge Games").click()
    page.get_by_label("Into").select_option("Sports")
    page.locator("dialog[open]").get_by_role("button", name="Merge").click()
    expect(page.locator("#label-rows .about")).to_have_text(["Sports", "News"])
    tab.project.describe_label("News", "Of the day")
    expect(page.locator("#label-rows .about").last).to_contain_text("Of the day")


def test_an_imported_label_is_nobodys_answer_and_a_target_is_drawn_as_it_was_set(open_tab):
    def prepare(project):
        project.add([{"id": "old", "text": "An old letter", "label": "odd"}])

    tab = open_tab("classify", LABELS, letters(2), prepare)
    page, point = tab.page, {"estimate": 0.7, "low": 0.6, "high": 0.8}
    tab.button("Answers").click()
    tab.entries.first.click()
    page.locator("#show-history").click()
    expect(page.locator("#events .chips")).to_have_text(["Importedodd"])
    tab.press("Escape")
    tab.alter("status", lambda status: status.update(curve=[{"answers": 50, **point}]))
    tab.button("Progress").click()
    expect(page.locator("#curve svg")).to_be_visible()
    tab.project.configure(target=0.995)
    expect(page.locator("#curve")).to_contain_text("target 99.5%")
