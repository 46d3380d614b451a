import re

import pytest
from playwright.sync_api import expect

from dreamlabel.project.questions import UNRANKED
from dreamlabel.serving.session import TAKEN_BACK

pytestmark = pytest.mark.browser

LABELS = ["spam", "ham"]
TEXTS = ["Win a prize", "Lunch at noon?", "Cheap pills", "See you soon"]


def test_keys_answer_undo_and_skip_to_the_end(open_tab):
    tab = open_tab("classify", LABELS, TEXTS[:2])
    first = tab.id
    tab.send("2")
    assert tab.stored() == {first: "ham"}
    expect(tab.label("ham").locator(".count")).to_have_text("1")

    for undo in "u", "Control+z":
        tab.send(undo)
        assert (tab.id, tab.stored()) == (first, {})
        tab.send("Enter")
        assert tab.stored() == {first: "ham"}

    second = tab.id
    tab.send("s")
    expect(tab.page.locator("#done")).to_contain_text("Download the labels")
    with tab.acknowledged():
        tab.page.get_by_role("button", name="Ask the skipped questions").click()
    tab.press("?", "2", "Escape")
    tab.send("1")
    assert tab.stored() == {first: "ham", second: "spam"}


def test_a_held_key_or_a_double_click_answers_once(open_tab):
    tab = open_tab("classify", LABELS, TEXTS)
    held = tab.id
    with tab.acknowledged():
        tab.page.keyboard.down("1")
    for _ in range(5):
        tab.page.keyboard.down("1")
    tab.page.keyboard.up("1")

    clicked = tab.id
    with tab.acknowledged():
        tab.label("ham").click()
    tab.page.mouse.down(click_count=2)
    tab.page.mouse.up(click_count=2)
    tab.send("s")
    assert tab.stored() == {held: "spam", clicked: "ham"}


def test_a_second_tab_keeps_its_question_and_is_told_of_the_earlier_answer(open_tab):
    tab = open_tab("classify", LABELS, TEXTS)
    other = tab.another()
    shared = other.id
    tab.send("1")
    expect(other.page.locator("#progress-text")).to_contain_text("1 answer ·")
    assert other.id == shared
    other.send("2")
    expect(other.page.locator("#message")).to_contain_text("that decision stands")
    assert tab.stored() == {shared: "spam"}
    assert [event["value"] for event in tab.history(shared)] == ["spam", "ham"]


def test_line_breaks_show_and_a_long_text_scrolls_beside_the_labels(open_tab):
    text = 'one\n\nsay "two"' + "\nand more" * 300
    tab = open_tab("classify", LABELS, [text])
    assert tab.question.inner_text() == text
    for width in 1100, 360:
        tab.page.set_viewport_size({"width": width, "height": 700})
        assert tab.question.evaluate("box => { box.scrollTop = 1e6; return box.scrollTop }") > 1000
        for control in tab.label("ham"), tab.page.locator("#accept"), tab.page.locator("#show-help"):
            expect(control).to_be_in_viewport(ratio=1)


def test_labels_are_found_by_name_and_added(open_tab):
    tab = open_tab("classify", [*(f"topic {n}" for n in range(9)), "issues", "Süd"], TEXTS)
    first = tab.id
    tab.press("/", "s", "u")
    assert tab.page.locator(".label .name").all_inner_texts() == ["Süd", "issues"]
    tab.press("ArrowDown")
    tab.send("Enter")

    second = tab.id
    tab.press("n")
    tab.page.keyboard.type("issues")
    tab.send("Enter")
    expect(tab.page.locator("#message")).to_contain_text("there already")
    tab.page.keyboard.type(" 2")
    tab.send("Enter")
    with tab.acknowledged():
        tab.label("issues 2").click()
    assert tab.stored() == {first: "issues", second: "issues 2"}


def test_a_failed_trainer_is_shown_and_a_late_suggestion_is_filled_in(open_tab):
    tab = open_tab("classify", LABELS, TEXTS[:1])

    def change(screen):
        screen.update(trainer="failed", trainer_error="out of memory")
        screen["question"].update(suggestion="ham", confidence=0.7, chosen_by="audit")

    tab.press("Enter")
    tab.alter("screen", change)
    expect(tab.page.locator("#trainer-failed")).to_contain_text("Out of memory")
    expect(tab.page.locator("#audit")).to_be_visible()
    tab.page.unroute_all(behavior="wait")
    tab.send("Enter")
    assert tab.stored() == {"a": "ham"}


def test_the_page_says_why_it_asks_and_what_the_policy_favours(open_tab):
    tab = open_tab("classify", LABELS, TEXTS)
    why, policy = tab.page.locator("#why"), tab.page.locator("#policy")
    # The trainer may have ranked the texts before the browser asks.
    expect(why).to_contain_text(re.compile(f"{re.escape(UNRANKED)}|It is |No answer uses "))
    expect(policy).to_contain_text(tab.project.status().policy.favours)
    tab.send("1"), tab.send("u")
    expect(why).to_contain_text(TAKEN_BACK)

    def places():
        return [part.bounding_box() for part in (tab.question, tab.page.locator("#accept"))]

    def change(screen):
        screen["question"].update(why="<b>long</b> " * 60)
        screen["policy"].update(favours="<i>long</i> " * 60, dreams=3, kept=2)

    before = places()
    tab.alter("screen", change)
    expect(policy).to_contain_text("<i>long</i> . 3 dreams so far, of which 2 changed it.")
    tab.page.reload()
    expect(why).to_contain_text("<b>long</b>")
    assert places() == before

    tab.alter("screen", lambda screen: screen.update(policy=None))
    tab.page.reload()
    tab.question.wait_for()
    expect(policy).to_be_hidden()
    tab.page.unroute_all(behavior="wait")


def test_descriptions_show_as_text_in_the_labels_order(open_tab):
    tab = open_tab("classify", {"spam": "<b>unwanted</b>", "constructor": None, "7": "lucky"}, TEXTS[:1])
    assert [tab.label(name).get_attribute("title") for name in ("spam", "constructor")] == [
        "<b>unwanted</b>",
        "constructor",
    ]
    tab.press("?")
    assert tab.page.locator("#descriptions bdi").all_inner_texts() == [
        "spam",
        "<b>unwanted</b>",
        "7",
        "lucky",
    ]


def test_multilabel_toggles_and_ignores_a_late_suggestion(open_tab):
    tab = open_tab("multilabel", ["red", "green", "blue"], TEXTS[:1])

    def change(screen):
        screen.update(no_model="the poll has come")
        screen["question"].update(suggestion=["green"], confidence=0.7)

    tab.alter("screen", change)
    expect(tab.page.locator("#trainer")).to_contain_text("the poll has come")
    tab.page.unroute_all(behavior="wait")
    tab.send("Enter")
    assert tab.stored() == {"a": []}

    tab.send("u")
    tab.press("3", "2", "2")
    tab.label("red").click()
    tab.send("Enter")
    assert tab.stored() == {"a": ["red", "blue"]}
