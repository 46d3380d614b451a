import json

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

LABELS = ["PER", "LOC"]


def narrow(tab, ranges, suggestion):
    """Ask about some words only. Which words a real model doubts is a matter of chance."""
    tab.alter("screen", lambda screen: screen["question"].update(ranges=ranges, suggestion=suggestion))
    tab.page.reload()
    tab.question.wait_for()
    tab.page.unroute_all(behavior="wait")


def test_a_word_level_answer_covers_what_was_asked_or_touched_and_no_more(open_tab):
    text = "Ana Ruiz met Bo in New York on Monday"
    tab = open_tab("spans", LABELS, [text])
    tab.press("p")
    with tab.acknowledged():
        tab.page.get_by_label("Ask only the doubted words").check()
    assert tab.get("status")["settings"]["doubted_words"] is True
    tab.press("q")
    tab.question.wait_for()

    narrow(tab, [[4, 8]], [[13, 15, "PER"], [19, 27, "LOC"], [31, 37, "LOC"]])
    expect(tab.page.locator(".asked")).to_have_text("Ruiz")
    expect(tab.page.locator("mark.faint")).to_have_text(["Bo", "New York", "Monday"])
    tab.press("ArrowRight", "Shift+ArrowLeft", "1", "End", "Delete", "w")
    expect(tab.page.locator(".span")).to_have_text(["Ana Ruiz", "Bo", "New York"])
    tab.press("u")
    tab.send("Enter")
    answer = tab.project.answers()["a"]
    assert (answer.value, answer.ranges) == ([(0, 8, "PER")], ((0, 8), (31, 37)))

    tab.send("u")
    narrow(tab, [[23, 27]], [[13, 15, "PER"], [19, 27, "LOC"]])
    expect(tab.page.locator(".asked")).to_have_text("New York")
    tab.button("Whole passage").click()
    tab.send("Enter")
    answer = tab.project.answers()["a"]
    assert (answer.value, answer.ranges) == ([(13, 15, "PER"), (19, 27, "LOC")], None)


def test_tagging_passes_over_the_context_unless_it_is_picked(open_tab):
    tab = open_tab("tags", ["DET", "ADJ", "NOUN"], ["the big old fish pond"])
    narrow(tab, [[4, 7], [12, 16]], None)
    tab.press("2", "3")
    tab.word("the").click()
    tab.press("1")
    tab.send("Enter")
    assert tab.stored() == {"a": ["DET", "ADJ", None, "NOUN", None]}


def test_a_name_is_offered_again_in_its_text_and_known_in_the_next(open_tab):
    tab = open_tab("spans", LABELS, [f"Bo saw Bo, Bob, Bo and Bo {end}" for end in ("go", "run")])
    first = tab.id
    tab.word("Bo").click()
    expect(tab.page.locator("mark.offered")).to_have_count(3)
    expect(tab.page.locator("#verdict")).to_contain_text("1 entity")
    tab.page.locator("mark.offered").last.click()
    expect(tab.page.locator(".span")).to_have_count(2)
    tab.press("o")
    tab.send("Enter")
    assert tab.stored() == {first: [(start, start + 2, "PER") for start in (0, 7, 16, 23)]}
    expect(tab.page.locator(".span.known")).to_have_count(4)
    expect(tab.page.locator(".caption .sign")).to_have_text(["↻"] * 4)


def test_a_hit_is_answered_and_only_time_on_the_question_counts(open_tab):
    texts = [f"{thing} {number}" for thing in ("Refund", "Parcel") for number in range(4)]
    tab = open_tab("classify", ["money", "post"], texts)
    own, seconds = tab.id, []
    tab.page.on(
        "request", lambda sent: sent.post_data and seconds.append(json.loads(sent.post_data)["seconds"])
    )
    # Clock and visibility are the test's to set: a headless tab is never hidden.
    tab.page.add_init_script(
        """window.clock = 0; window.isHidden = false; performance.now = () => clock;
        Object.defineProperty(document, "hidden", { get: () => isHidden });"""
    )
    tab.page.reload()
    tab.question.wait_for()

    def wait(seconds):
        tab.page.evaluate(f"clock += {1000 * seconds}")

    wait(2)
    for is_hidden, length in ("true", 100), ("false", 1):
        tab.page.evaluate(f"isHidden = {is_hidden}; document.dispatchEvent(new Event('visibilitychange'))")
        wait(length)
    tab.press("?")
    wait(100)
    tab.press("Escape", "f")
    wait(100)
    tab.page.keyboard.type("refund\n")
    expect(tab.entries.first).to_contain_text("Refund")
    found = tab.entries.count()
    tab.press("ArrowDown")
    if tab.entries.first.get_attribute("data-id") == own:
        tab.press("ArrowDown")
    tab.open_entry()
    hit = tab.id
    wait(7)
    tab.send("1")
    expect(tab.entries).to_have_count(found - 1)
    tab.press("Escape")
    wait(2)
    tab.send("2")
    assert (tab.stored(), seconds) == ({hit: "money", own: "post"}, [7, 5])


def test_one_of_a_thousand_labels_is_found_by_parts_initials_or_meaning(open_tab):
    labels = dict.fromkeys(
        [*(f"topic {number}" for number in range(997)), "card_payment_fee", "card_arrival"]
    )
    tab = open_tab("multilabel", {**labels, "atm": "Cash machines"}, ["Where is my card?"])
    for typed in "arr car", "cpf", "cash":
        tab.press("/")
        tab.page.keyboard.type(typed + "\n")
    expect(tab.page.locator("#verdict .chip")).to_have_text(["card_payment_fee", "card_arrival", "atm"])
    tab.press("/", "c", "a", "r")
    expect(tab.page.locator(".label .name")).to_have_text(["card_payment_fee", "card_arrival"])
    tab.press("Escape")
    tab.send("Enter")
    assert tab.stored() == {"a": ["card_payment_fee", "card_arrival", "atm"]}


def test_the_likeliest_of_many_labels_are_an_arrow_away(open_tab):
    things = ["apple", "boat", "cloud", "drum", "eagle", "fork", "glove", "house", "ink", "jam"]
    texts = {f"{thing}{number}": f"{thing} {number}" for thing in things for number in range(3)}

    def prepare(project):
        project.configure(audit=0)
        for thing in things:
            project.answer(f"{thing}0", thing)

    tab = open_tab("classify", things, texts, prepare)
    likely, asked = tab.page.locator("#likely button"), tab.id
    expect(likely).to_have_count(6, timeout=90_000)
    best, second, *_ = likely.all_inner_texts()
    assert best == asked[:-1]
    tab.press("ArrowLeft", "ArrowRight", "ArrowRight")
    tab.send("Enter")
    assert tab.stored()[asked] == second
