"""Typing is no command, labels are found as people spell them, and drafts last."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

TEXTS = ["Ana won a prize", "Lunch at noon?", "Cheap pills", "See you soon"]


def test_a_typed_name_finds_its_label_and_runs_no_command(open_tab):
    tab = open_tab("classify", ["business", "sports", "urgent", "account", "negative"], [*TEXTS, "Hi", "Bye"])
    expected = {tab.id: "sports"}
    tab.send("2")
    for typed, label in ("/bus", "business"), ("sports", "sports"), ("urg", "urgent"), ("account", "account"):
        expected[tab.id] = label
        tab.page.keyboard.type(typed, delay=20)
        tab.send("Enter")
    expected[tab.id] = "negative"
    tab.page.keyboard.type("negative\n")
    tab.send("Enter")
    assert tab.stored() == expected
    assert len(tab.project.labels) == 5
    expect(tab.page.locator("#filter")).to_be_hidden()


def test_words_that_match_nothing_change_nothing_in_any_view(open_tab):
    tab = open_tab("multilabel", ["red", "green"], TEXTS)
    first = tab.id
    tab.send("Enter")
    second = tab.id
    for words in "sure 1 and 2\n", "a unit\n", "/undo\n":
        tab.page.keyboard.type(words)
        expect(tab.page.locator("#no-match")).to_be_visible()
        tab.press("Escape")
    tab.press("p")
    expect(tab.page.locator("#view-progress")).to_be_visible()
    tab.page.keyboard.type("quits\n")
    expect(tab.page.locator("#view-progress")).to_be_visible()
    assert (tab.stored(), tab.get("screen")["question"]["id"]) == ({first: []}, second)


def test_labels_are_found_whatever_joins_or_ends_their_words(open_tab):
    labels = [
        "card_payment_wrong_exchange_rate",
        "exchange_rate",
        "failed_top_up",
        "top_up",
        "request_refund",
    ]
    tab = open_tab("classify", [*labels, "Delivery"], TEXTS)
    for typed, found in {
        "exchange rate": ["exchange_rate", labels[0]],
        "topup": ["top_up", "failed_top_up"],
        "refunds": ["request_refund"],
        "deliveries": ["Delivery"],
        "cpw": [labels[0]],
    }.items():
        tab.page.keyboard.type(f"/{typed}")
        assert tab.page.locator(".label .name").all_inner_texts() == found
        tab.press("Escape")


def test_a_set_of_labels_follows_a_rename_a_merge_and_a_reload(open_tab):
    tab = open_tab("multilabel", ["red", "green", "blue", "pink"], TEXTS[:1])
    chips = tab.page.locator("#verdict .chip")
    tab.press("1", "3", "4")
    tab.project.rename_label("red", "ruby")
    tab.project.merge_label("pink", "blue")
    expect(chips).to_have_text(["ruby", "blue"])
    tab.press("2")
    tab.page.goto("about:blank")
    for old, new in ("ruby", "spare"), ("blue", "ruby"), ("spare", "blue"):
        tab.project.rename_label(old, new)
    tab.project.merge_label("green", "ruby")
    tab.project.add_label("green")
    tab.page.goto(tab.site.url)
    expect(chips).to_have_text(["blue", "ruby"])
    tab.send("Enter")
    assert tab.stored() == {"a": ["blue", "ruby"]}


def test_marks_outlast_a_reload_and_a_change_of_labels_but_not_their_answer(open_tab):
    tab = open_tab("spans", ["PER", "LOC"], TEXTS[:1])
    tab.press("Home", "1", ",", "End", "2")
    tab.page.reload()
    expect(tab.page.locator("mark")).to_have_text(["An", "prize"])
    tab.project.rename_label("PER", "person")
    tab.project.remove_label("LOC")
    expect(tab.page.locator(".caption bdi")).to_have_text(["person"])
    tab.send("Enter")
    assert tab.stored() == {"a": [(0, 2, "person")]}
    assert tab.page.evaluate("Object.keys(localStorage).filter((key) => key.startsWith('draft'))") == []


def test_the_likeliest_labels_follow_a_rename(open_tab):
    tab = open_tab("classify", [f"topic {number}" for number in range(10)], TEXTS[:1])
    tab.alter(
        "screen",
        lambda screen: screen["question"].update(suggestion="topic 1", likely=["topic 1", "topic 2"]),
    )
    tab.page.reload()
    expect(tab.page.locator("#likely button")).to_have_count(2)
    tab.project.rename_label("topic 2", "second")
    expect(tab.page.locator("#likely button")).to_have_text(["topic 1", "second"])
