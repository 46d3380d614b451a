import json

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

LABELS = ["PER", "LOC"]


@pytest.mark.parametrize(
    ("text", "word", "label", "expected"),
    [
        ("😀 Oslo", "Oslo", "LOC", (2, 6)),
        ("Hi\r\nfrom\r\nOslo", "Oslo", "LOC", (10, 14)),
        ("Rene\u0301e left \u2764\ufe0f", "Rene\u0301e", "PER", (0, 6)),
        ("<b>Ana</b> &amp; x<y", "Ana", "<i>PER", (3, 6)),
    ],
    ids=["emoji", "crlf", "combining", "markup"],
)
def test_offsets_are_code_points_and_every_character_shows_as_it_is(open_tab, text, word, label, expected):
    tab = open_tab("spans", [label], [text])
    tab.word(word).dblclick()
    tab.send("Enter")
    assert tab.stored() == {"a": [(*expected, label)]}

    tab.send("u")
    tab.page.reload()
    assert tab.page.locator(".text").text_content() == text
    assert tab.page.locator("mark").all_text_contents() == [word]
    assert tab.page.locator(".caption bdi, .label .name").all_text_contents() == [label, label]


def test_the_mouse_marks_relabels_and_removes_without_moving_the_text(open_tab):
    text = "Ana Maria\nRuiz met Bo in New\nYork, not Oslo"
    tab = open_tab("spans", LABELS, [text])

    def positions():
        boxes = "words => words.map(word => word.getBoundingClientRect()).flatMap(box => [box.x, box.y])"
        return tab.page.locator(".word").evaluate_all(boxes)

    before = positions()
    tab.word("Maria").click()
    tab.drag(tab.word("Ana"), tab.word("Ruiz"))
    tab.word("Bo").click()
    tab.word("met").click()
    tab.press("Delete")
    tab.word("Oslo").click()
    tab.drag(tab.word("York"), tab.word("New"))
    tab.label("LOC").click()
    tab.page.get_by_role("button", name="Remove PER: Oslo").click()
    assert positions() == pytest.approx(before, abs=0.5)
    tab.send("Enter")
    marked = [(text[start:end], label) for start, end, label in tab.stored()["a"]]
    assert marked == [("Ana Maria\nRuiz", "PER"), ("Bo", "PER"), ("New\nYork", "LOC")]


def test_the_keyboard_alone_marks_relabels_removes_and_undoes(open_tab):
    tab = open_tab("spans", LABELS, ["Ana Ruiz left\nNew York today"])
    tab.press("ArrowRight", "Shift+ArrowRight", "2")
    tab.press("ArrowLeft", "1")
    tab.press("ArrowDown", "Shift+ArrowRight", "2")
    tab.press("End", "1", "Delete")
    tab.press("Home", "Backspace", "u")
    tab.send("Enter")
    assert tab.stored() == {"a": [(0, 8, "PER"), (14, 22, "LOC")]}


def test_a_passage_is_answered_in_the_offsets_of_the_whole_text(open_tab):
    text = " ".join(f"Guest{number} sent 😀 from a far place." for number in range(60))
    tab = open_tab("spans", LABELS, [text])
    while tab.question.get_attribute("data-offset") == "0":
        tab.send("s")
    [(start, end)] = json.loads(tab.question.get_attribute("data-ranges"))
    context = tab.page.locator(".context").first
    context.click(position={"x": 5, "y": 5})
    expect(tab.page.locator("mark")).to_have_count(0)

    words = tab.page.locator(".word")
    name = words.first.text_content()
    words.first.scroll_into_view_if_needed()
    tab.drag(words.nth(1), words.first)
    while tab.page.locator("#verb").text_content() == "Read on":
        tab.press("Enter")
    tab.send("Enter")
    answer = tab.project.answers()["a"]
    assert answer.ranges == ((start, end),)
    assert answer.value == [(text.index(f"{name} "), start + len(f"{name} sent"), "PER")]


def test_tagging_moves_on_by_itself_and_needs_every_word(open_tab):
    tab = open_tab("tags", ["DET", "ADJ", "NOUN"], ["the big old 🐟 pond"])
    tab.press("1", "Shift+ArrowRight", "2", "1", "Enter")
    expect(tab.page.locator("#verdict")).to_contain_text("1 word still to tag")
    tab.press("3")
    tab.page.locator(".tag").nth(3).click()
    tab.press("3")
    tab.send("Enter")
    assert tab.stored() == {"a": ["DET", "ADJ", "ADJ", "NOUN", "NOUN"]}


def test_arrows_follow_right_to_left_text(open_tab):
    tab = open_tab("spans", LABELS, ["דנה גרה בחיפה"])
    tab.press("ArrowLeft", "1", "ArrowLeft", "ArrowLeft", "2")
    tab.send("Enter")
    assert tab.stored() == {"a": [(0, 3, "PER"), (8, 13, "LOC")]}
