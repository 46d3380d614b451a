import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def test_past_answers_are_browsed_filtered_and_edited_while_the_question_waits(open_tab):
    def prepare(project):
        for number in range(35):
            project.answer(f"t{number}", ["odd" if number % 2 else "even"])

    texts = {f"t{number}": f"<b>Note</b> number {number}." for number in range(37)}
    tab = open_tab("multilabel", ["even", "odd"], texts, prepare)
    own = tab.id
    was_suggested = "odd" in tab.page.locator("#verdict").inner_text()  # if the model was ready in time
    draft = [] if was_suggested else ["odd"]
    tab.press("2", "a")
    expect(tab.entries).to_have_count(30)
    expect(tab.entries.first).to_contain_text("<b>Note</b> number 34.")
    tab.button("Show more").click()
    expect(tab.entries).to_have_count(35)
    expect(tab.button("Show more")).to_be_hidden()
    tab.page.get_by_label("Label", exact=True).select_option("odd")
    expect(tab.entries).to_have_count(17)

    tab.press("/")
    tab.page.keyboard.type("3.")
    expect(tab.entries).to_have_count(4)
    tab.press("ArrowDown", "ArrowDown")
    tab.open_entry()
    assert tab.id == "t23"
    tab.press("1", "2")
    tab.send("Enter")
    assert tab.stored()["t23"] == ["even"]
    expect(tab.entries.nth(1)).to_be_focused()
    expect(tab.entries.nth(1).locator(".chip")).to_have_text("even")

    tab.open_entry()
    tab.press("h")
    expect(tab.page.locator("#events .chips")).to_have_text(["You answeredodd", "You editedeven"])
    tab.press("Escape", "Escape")
    expect(tab.entries.nth(1)).to_be_focused()
    tab.page.go_back()
    expect(tab.question).to_have_attribute("data-id", own)
    tab.send("Enter")
    assert tab.stored()[own] == draft


def test_labels_are_added_described_renamed_merged_and_removed(open_tab, tmp_path):
    def prepare(project):
        for number, label in enumerate(["complant"] * 12 + ["thanks", "praise", "junk"]):
            project.answer(f"t{number}", label)

    texts = {f"t{number}": f"Letter {number}" for number in range(15)}
    tab = open_tab("classify", ["complant", "thanks", "praise", "junk"], texts, prepare)
    dialog, rows = tab.page.locator("dialog[open]"), tab.page.locator("#label-rows .chip")
    tab.send("u")
    tab.send("Enter")
    tab.press("l")
    expect(rows.first).to_be_visible()
    tab.press("n")
    tab.page.keyboard.type("spare")
    tab.press("Tab")
    tab.page.keyboard.type("<i>for later")
    tab.send("Enter")
    expect(tab.page.locator("#label-rows li").last).to_contain_text("spare<i>for later")
    with tab.acknowledged():
        tab.button("Remove spare").click()

    tab.button("Edit complant").click()
    tab.page.keyboard.type("thanks")
    tab.send("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("erge")
    dialog.get_by_label("Name").fill("complaint")
    dialog.get_by_label("What it means").fill("Something went wrong")
    tab.press("Enter")
    expect(tab.button("Edit complaint")).to_be_focused()
    expect(tab.page.locator("#label-rows li").first).to_contain_text("Something went wrong12 uses")

    tab.button("Merge thanks").click()
    dialog.get_by_label("Into").select_option("praise")
    dialog.get_by_role("button", name="Merge").click()
    expect(rows).to_have_text(["complaint", "praise", "junk"])

    tab.button("Remove junk").click()
    expect(dialog).to_contain_text("It has 1 use.")
    tab.press("Enter")
    expect(dialog).to_have_count(0)
    assert tab.stored()["t14"] == "junk"
    tab.button("Remove junk").click()
    tab.press("Tab")
    tab.send("Enter")
    assert list(tab.stored().values()) == ["complaint"] * 12 + ["praise"] * 2

    tab.button("12 uses").click()
    expect(tab.entries.locator(".chip")).to_have_text(["complaint"] * 12)
    tab.press("q")
    tab.question.wait_for()
    tab.press("h")
    expect(tab.page.locator("#events li").last).to_contain_text("removedjunk")
    assert tab.id == "t14"
    tab.project.export(tmp_path / "out.csv")
    exported = (tmp_path / "out.csv").read_text("utf-8")
    assert (exported.count("complaint"), exported.count("complant")) == (12, 0)


def test_a_rename_in_another_tab_reaches_the_suggestion_on_show(open_tab):
    tab = open_tab(
        "spans",
        ["PRE", "LOC"],
        ["Ana left", "Ana came"],
        lambda project: project.answer("a", [(0, 3, "PRE")]),
    )
    expect(tab.page.locator(".span")).to_have_attribute("data-label", "PRE")
    other = tab.another()
    other.press("l")
    other.button("Edit PRE").click()
    other.page.keyboard.type("PER")
    other.send("Enter")
    expect(tab.page.locator(".span")).to_have_attribute("data-label", "PER")
    expect(tab.page.locator("#message")).to_contain_text("changed the labels")
    tab.send("Enter")
    assert tab.stored() == {"a": [(0, 3, "PER")], "b": [(0, 3, "PER")]}
