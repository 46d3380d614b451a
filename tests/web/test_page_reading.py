"""A long text on the card: its parts, its context, and what has been on screen."""

import json
import textwrap

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

LABELS = ["PER", "LOC"]
WIDE, PHONE = {"viewport": {"width": 1280, "height": 800}}, {"viewport": {"width": 360, "height": 640}}
SENTENCE = "On day {} the tired old coach spoke with Kenny Dalglish about the match that was lost."
REPORT = textwrap.fill(" ".join(map(SENTENCE.format, range(16))), 48)
# No rule could know that this stop ends no sentence.
SPLIT_NAME = "so it went on " * 18 + "with Yahoo! Finance " + "and on it went " * 16 + "to the end."


def asked(tab):
    return json.loads(tab.question.get_attribute("data-ranges"))


def go_to(tab, part):
    tab.send("b")
    for _ in range(part - 1):
        with tab.acknowledged():
            tab.button("Next part").click()
    expect(tab.page.locator("#part")).to_contain_text(f"Part {part} of")


def test_a_wrapped_text_is_read_to_its_end_with_its_earlier_marks_in_view(open_tab):
    assert "Kenny\nDalglish" in REPORT
    tab = open_tab("spans", LABELS, [REPORT], **WIDE)
    tab.send("b")
    for part in 1, 2, 3, 4:
        expect(tab.page.locator("#part")).to_have_text(f"Part {part} of 4")
        [(start, end)] = asked(tab)
        assert REPORT[start:end].startswith("On") and REPORT[start:end].endswith("lost.")
        if part == 3:
            tab.press("v")
            expect(tab.page.locator("mark.saved")).to_have_count(8)
            expect(tab.page.locator("#text")).to_contain_text("On day 0")
        tab.press("Home", "Shift+End", "Delete", "Escape")
        for at in range(4):
            first, last = (tab.page.locator(".word", has_text=word).nth(at) for word in ("Kenny", "Dalglish"))
            first.click()
            last.click(modifiers=["Shift"])
        tab.send("Enter")
    expect(tab.page.locator("#done")).to_be_visible()
    answer = tab.project.answers()["a"]
    assert answer.ranges is None
    assert [REPORT[start:end].split() for start, end, _ in answer.value] == [["Kenny", "Dalglish"]] * 16


def test_parts_keep_their_drafts_and_the_question_waits(open_tab):
    tab = open_tab("spans", LABELS, [REPORT], **WIDE)
    question = tab.page.locator("#part").text_content()
    go_to(tab, 2)
    tab.word("coach").click()
    tab.send("j")
    tab.page.reload()
    expect(tab.page.locator("#part")).to_have_text("Part 3 of 4")
    tab.send("k")
    expect(tab.page.locator("mark.span")).to_have_text(["coach"])
    tab.send("Enter")
    tab.send("k")
    expect(tab.page.locator("#verb")).to_have_text("Save")
    tab.send("u")
    expect(tab.page.locator("#returned")).to_be_visible()
    assert tab.stored() == {}
    tab.send("Escape")
    expect(tab.page.locator("#part")).to_have_text(question)


def test_a_mark_crosses_the_edge_of_its_passage_and_the_next_is_still_asked(open_tab):
    name = (start := SPLIT_NAME.index("Yahoo"), start + len("Yahoo! Finance"), "PER")
    tab = open_tab("spans", LABELS, [SPLIT_NAME], **WIDE)
    go_to(tab, 1)
    tab.drag(tab.word("Yahoo"), tab.page.locator(".near").first)
    tab.send("Enter")
    tab.send("Escape")
    expect(tab.page.locator("#part")).to_have_text("Part 2 of 2")
    expect(tab.page.locator("mark.saved")).to_have_text(["Yahoo! Finance"])
    tab.send("Enter")
    assert (tab.stored(), tab.project.answers()["a"].ranges) == ({"a": [name]}, None)


def test_saving_each_part_unchanged_changes_nothing(open_tab):
    marks = [(0, 1, "LOC"), (start := SPLIT_NAME.index("Yahoo"), start + len("Yahoo! Fin"), "PER")]
    tab = open_tab("spans", LABELS, [SPLIT_NAME], lambda project: project.answer("a", marks), **WIDE)
    tab.press("a")
    for entry in 0, 1:
        tab.entries.nth(entry).click()
        expect(tab.page.locator("#part")).to_be_visible()
        expect(tab.page.locator("mark.span").last).to_have_text("Yahoo! Fin")
        tab.send("Enter")
        assert tab.stored() == {"a": marks}


@pytest.mark.parametrize("task", ["spans", "tags"])
def test_enter_scrolls_until_every_asked_word_has_been_on_screen(open_tab, task):
    tab = open_tab(task, LABELS, [" ".join(f"entry{number}" for number in range(110))], **PHONE)
    seen, verb = set(), tab.page.locator("#verb")
    in_view = """frame => [...frame.querySelectorAll(".word")].filter((word) => {
      const [inner, outer] = [word.getBoundingClientRect(), frame.getBoundingClientRect()];
      return inner.top >= outer.top - 3 && inner.bottom <= outer.bottom + 3;
    }).map((word) => word.textContent)"""
    seen.update(tab.question.evaluate(in_view))
    tab.press("Shift+End", *["1"] * (task == "tags"))  # a leap to the end shows nothing between
    seen.update(tab.question.evaluate(in_view))
    while verb.text_content() == "Read on":
        assert tab.stored() == {}
        tab.press("Enter")
        seen.update(tab.question.evaluate(in_view))
    assert len(seen) == 110
    tab.send("Enter")
    assert tab.project.answers()["a"].ranges is None


def test_advice_to_stop_leaves_room_for_the_text_and_a_late_suggestion_leaves_it_in_place(open_tab):
    tab = open_tab("classify", [f"topic {number}" for number in range(12)], ["and more " * 400], **PHONE)
    tab.question.evaluate("frame => { frame.scrollTop = 500 }")

    def change(screen):
        screen["advice"] = {"should_stop": True, "text": "you can stop, since the target is reached " * 5}
        screen["question"].update(suggestion="topic 3", confidence=0.7, likely=screen["labels"][:6])

    tab.alter("screen", change)
    expect(tab.page.locator("#stop")).to_be_visible()
    expect(tab.page.locator("#likely")).to_be_visible()
    assert tab.question.evaluate("frame => frame.scrollTop") == 500
    assert tab.question.bounding_box()["height"] > 70
    for part in tab.question, tab.page.locator("#accept"):
        expect(part).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("task", ["classify", "spans"])
def test_joined_columns_show_apart_and_chosen_ones_beside_them(open_tab, tmp_path, task, check):
    table = tmp_path / "mail.csv"
    table.write_text("id,title,body,customer,plan\nm,Oslo office,Ana asks for keys,<b>Ruiz</b>,free\n")

    def prepare(project):
        project.add(table, text=["title", "body"])
        project.configure(show=["customer"])

    tab = open_tab(task, LABELS, [], prepare)
    assert tab.page.locator(".field-name").all_text_contents() == ["title", "body"]
    assert tab.page.locator("#shown bdi").all_text_contents() == ["customer", "<b>Ruiz</b>"]
    if task == "spans":
        tab.word("Ana").click()
    check(tab, "#shown")
    tab.send("Enter" if task == "spans" else "1")
    assert tab.stored() == {"m": [(13, 16, "PER")] if task == "spans" else "PER"}
