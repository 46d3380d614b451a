"""Finding, routing and counting, each from the page to its end."""

import json
import re

import pytest
from playwright.sync_api import expect
from topics import answer_questions, texts_about

pytestmark = pytest.mark.browser

TRAINED = 90_000  # ms that a busy machine may take to start the trainer and fit
LABELS = {"billing": "an invoice or a refund", "delivery": None}


def answer(tab, truth):
    tab.send("1" if truth[tab.question.inner_text().strip()] == "billing" else "2")


def change(tab, name, value):
    tab.page.get_by_label(name).fill(value)
    tab.send("Enter")


def downloaded(tab, which):
    tab.button("Export").click()
    tab.page.locator("#export-form").get_by_text(which, exact=True).click()
    tab.page.get_by_label("Format", exact=True).select_option("json")
    with tab.page.expect_download(timeout=TRAINED) as download:
        tab.button("Download").click()
    return json.loads(download.value.path().read_text("utf-8"))


def test_a_search_runs_until_the_page_advises_stopping(open_tab):
    truth = texts_about(["billing", *4 * ["delivery"]], 50, muddled=0)
    tab = open_tab("classify", LABELS, {str(at): text for at, text in enumerate(truth)})
    page, hits = tab.page, list(truth.values()).count("billing")
    tab.press("p")
    with tab.acknowledged():
        page.get_by_label("Texts likeliest to be").select_option("billing")
    change(tab, "At this recall", "70")
    expect(page.locator("#found")).to_have_text("billing: 0 found in 0 read")
    tab.press("Escape")
    expect(page.locator("#figure")).to_have_text("0 found in 0 read", timeout=TRAINED)
    expect(page.locator("#trainer")).to_contain_text("up to date", timeout=TRAINED)
    reasons = []
    while not tab.get("status")["advice"]["should_stop"]:
        reasons.append(page.locator("#why").inner_text())
        answer(tab, truth)
    expect(page.locator("#stop")).to_contain_text("recall is at least 70%", timeout=TRAINED)
    read = len(reasons)
    assert read < 40 and any("likeliest to be billing" in reason for reason in reasons)
    tab.press("p")
    expect(page.get_by_role("img", name=f"{hits} found in {read} read")).to_be_visible()
    expect(page.locator("#learning")).to_be_hidden()
    assert [row["label"] for row in downloaded(tab, "Hits")] == ["billing"] * hits
    assert len(downloaded(tab, "Unread texts")) == len(truth) - read


def test_the_unsure_are_asked_the_labels_counted_and_a_new_file_sampled(open_tab):
    truth = texts_about(list(LABELS), 110, muddled=0.05)
    old, new = list(truth)[:100], list(truth)[100:]

    def prepare(project):
        project.add(
            [{"text": text, "shop": "north" if at % 2 else "south"} for at, text in enumerate(old[1:])]
        )
        answer_questions(project, truth, 60, audit=True)

    tab = open_tab("classify", LABELS, old[:1], prepare)
    page = tab.page
    tab.press("p")
    expect(page.get_by_role("img", name="Precision of texts")).to_be_visible(timeout=TRAINED)
    expect(page.locator("#shares tbody tr")).to_have_count(2)
    page.locator("#count-by").select_option("shop")
    expect(page.locator("#shares tbody th")).to_have_text(
        2 * ["(empty)"] + 2 * ["north"] + 2 * ["south"], timeout=TRAINED
    )

    change(tab, "Only texts not sure", "80")
    expect(page.locator("#promise")).to_have_text(re.compile(r"At a precision of 80%, about \d+% of texts"))
    tab.press("Escape")
    while (
        (screen := tab.get("screen"))["question"]
        or screen["trainer"] != "idle"
        or not tab.get("status")["is_current"]
    ):
        if tab.question.count():
            answer(tab, truth)
        else:
            page.wait_for_timeout(100)
    expect(page.locator("#why-none")).to_contain_text("the rest is sure")
    assert len(tab.stored()) < 90
    assert [row["sure"] for row in downloaded(tab, "All texts") if row.get("predicted")] == [True] * (
        100 - len(tab.stored())
    )
    tab.press("Escape")

    tab.project.add(new)
    expect(page.locator("#why")).to_contain_text("at random from import 3")
    tab.press("p")
    expect(page.locator("#advice")).to_contain_text("do not stand for import 3")
    expect(page.locator("#unlike")).to_contain_text("unlike those answered", timeout=TRAINED)
    change(tab, "Only a file", "shop=west")
    expect(page.locator("#settings-outcome")).to_contain_text("Not saved")


def test_guesses_show_on_the_card_and_are_scored_under_progress(open_tab):
    truth = texts_about(list(LABELS), 80, muddled=0.3)

    def prepare(project):
        rows = [{"text": text, "label": label} for text, label in truth.items()]
        project.add_guesses(rows, source="<b>old</b>")
        project.configure(audit=0)
        answer_questions(project, truth, 20)

    tab = open_tab("classify", LABELS, {str(at): text for at, text in enumerate(truth)}, prepare)
    page = tab.page
    tab.press("p")
    expect(page.locator("#sources")).to_contain_text(re.compile(r"<b>old</b>80\d+% \("), timeout=TRAINED)
    tab.press("Escape")
    answer(tab, truth)
    expect(page.locator("#guesses")).to_have_text(
        f"Guessed by<b>old</b>{truth[tab.question.inner_text().strip()]}"
    )
