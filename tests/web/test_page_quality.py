import re
from itertools import combinations

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

TRAINED = 90_000  # ms that a busy machine may take to start the trainer and fit
WORDS = {"fruit": "apple pear plum ripe juicy sweet peel", "tool": "hammer saw drill steel sharp heavy bolt"}
TEXTS = {
    f"{label}{number}": " ".join(chosen)
    for label, words in WORDS.items()
    for number, chosen in enumerate(combinations(words.split(), 4))
}


def answer_with_two_mistakes(project):
    for number in range(0, 35, 2):
        project.answer(f"fruit{number}", "tool" if number in (0, 34) else "fruit")
        project.answer(f"tool{number}", "tool")


def test_progress_advice_review_and_search_follow_the_real_model(open_tab):
    tab = open_tab("classify", list(WORDS), TEXTS, answer_with_two_mistakes)
    page = tab.page
    expect(page.locator("#quality")).to_have_text("No quality figure yet")
    page.locator("#quality").click()
    page.get_by_label("How many random questions").fill("12")
    tab.send("Enter")
    for left in range(12, 0, -1):
        expect(page.locator("#audit")).to_have_text(f"Quality check · {left} to go")
        expect(page.locator("#verdict")).not_to_contain_text("Suggested")
        tab.send("1" if tab.id.startswith("fruit") else "2")
    expect(page.locator("#quality")).to_have_text(
        re.compile(r"Macro F1 about \d+% 90% interval \d+–\d+%"), timeout=TRAINED
    )

    tab.press("p")
    expect(page.locator("#figure-basis")).to_have_text(re.compile(r"12 random questions\.$"), timeout=TRAINED)
    assessment = tab.get("status")
    estimate = f"{int(100 * assessment['quality']['estimate'] + 0.5)}%"
    expect(page.locator("#big-figure")).to_have_text(f"Macro F1 about {estimate}")
    expect(page.get_by_role("img", name="Learning curve")).to_have_attribute(
        "aria-label", re.compile(estimate)
    )
    expect(page.locator("#curve-table tbody tr")).to_have_count(len(assessment["curve"]))
    expect(page.locator("#label-scores tbody tr").last).to_contain_text("fruit ×")

    page.get_by_label("When surely this good").fill("150")
    tab.press("Enter")
    expect(page.locator("#settings-outcome")).to_contain_text("Not saved")
    for name, value in ("When surely this good", "99"), ("After this many answers", "10"):
        page.get_by_label(name).fill(value)
        tab.send("Enter")
    assert [tab.get("status")["settings"][name] for name in ("target", "budget")] == [0.99, 10]
    expect(page.locator("#curve")).to_contain_text("target 99%")
    tab.press("Escape")
    expect(page.locator("#stop")).to_contain_text("You can stop")
    tab.send("s")
    tab.button("Keep going").click()
    tab.send("s")
    expect(page.locator("#stop")).to_be_hidden()

    tab.press("r")
    expect(tab.entries.first).to_be_focused(timeout=TRAINED)
    first, second, *_ = tab.entries.evaluate_all("rows => rows.map(row => row.dataset.id)")
    assert {first, second} == {"fruit0", "fruit34"}
    tab.open_entry()
    expect(page.locator("#opinions .chip")).to_have_text("fruit")
    tab.press("m")
    tab.send("Enter")
    assert tab.id == second
    tab.send("Enter")
    assert [tab.stored()[id] for id in (first, second)] == ["fruit", "tool"]
    assert {entry["id"] for entry in tab.get("review")["entries"]}.isdisjoint({first, second})

    tab.press("f")
    page.keyboard.type("ripe juicy")
    page.get_by_label("By meaning").check()
    expect(tab.entries.first).to_have_attribute("data-id", re.compile("^fruit"), timeout=TRAINED)


def test_the_forecast_shows_only_when_there_is_one(open_tab):
    tab = open_tab("classify", ["a", "b"], ["one"])
    point = {"estimate": 0.7, "low": 0.6, "high": 0.8}
    assessment = {
        "quality": {"metric": "f1", **point, "audited": 9, "labels": {}},
        "curve": [{"answers": 50, **point}],
        "forecast": {"answers": 100, "gain": 0.042, "low": -0.01, "high": 0.08},
    }
    tab.alter("status", lambda status: status.update(assessment, is_current=False))
    tab.press("p")
    expect(tab.page.locator("#forecast")).to_contain_text(
        "100 answers should add about 4.2 points (-1.0 to 8.0)"
    )
    expect(tab.page.locator("#curve .forecast")).to_have_count(1)
    assessment["forecast"] = None
    expect(tab.page.locator("#forecast")).to_be_hidden()
    expect(tab.page.locator("#curve .forecast")).to_have_count(0)
