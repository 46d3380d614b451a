import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


def test_axe_finds_nothing_serious_in_any_view(check, open_tab):
    labels = {"PER": "A person", **dict.fromkeys(["LOC", *"CDEFGHIJ"])}
    tab = open_tab(
        "spans", labels, ["Paris met Bo", "Bo saw Oslo , Rome and Oslo"], lambda project: project.skip("b")
    )
    ana = tab.another(tab.project.add_annotator("ana"))
    check(ana, "#waiting")
    tab.project.configure(overlap=1.0, budget=1)
    tab.press("Home", "1", "End", "1")
    tab.send("Enter")
    expect(ana.page.locator("#second-opinion")).to_be_visible()
    ana.press("Home", "2")
    ana.send("Enter")
    tab.project.configure(overlap=0.0)
    ana.project.remove_annotator("ana")
    tab.project.add_annotator("eva")
    check(ana, "#revoked")
    check(tab, "#done")

    # Whatever a model would have to supply is filled in, so that every part of each view is on show.
    score = {"estimate": 0.7, "low": 0.6, "high": 0.8}
    counts = {"PER": {"support": 3, "predicted": 2, "right": 1, "confusions": [["LOC", 1], [None, 1]]}}
    assessment = {
        "quality": {"metric": "f1", **score, "audited": 9, "labels": counts},
        "curve": [{"answers": answers, **score} for answers in (20, 50)],
        "cuts": {"rows": [{"share": share, **score} for share in (0.2, 0.8)], "entities": []},
        "shares": {"PER": {"share": score, "count": score}},
        "columns": ["month"],
        "forecast": {"answers": 100, "gain": 0.04, "low": 0, "high": 0.08},
    }
    suspect = {**tab.get("answers")["entries"][0], "suggestion": [[0, 5, "LOC"]]}
    tab.alter("status", lambda status: status.update(assessment))
    tab.alter("review", lambda review: review.update(entries=[suspect]))
    with tab.acknowledged():
        tab.button("Ask the skipped questions").click()
    doubt = {"ranges": [[0, 11]], "suggestion": [[0, 2, "PER"], [14, 18, "LOC"]], "known": [[0, 2]]}
    tab.alter("screen", lambda screen: screen["question"].update(doubt))
    tab.page.reload()
    tab.word("Oslo").click()
    check(tab, "mark.offered")

    for keys, ready in [
        (["?"], "#help"),
        (["Escape", "f", "o", "Enter"], "#search-list .entry"),
        (["Escape", "a"], "#answer-list .entry"),
        (["r"], "#review-list .entry"),
        (["p"], "#curve svg"),
        (["t"], "#dispute-list .entry"),
        (["Enter"], "#opinions"),
        (["h"], "#history"),
        (["Escape", "l"], "#label-rows"),
    ]:
        tab.press(*keys)
        check(tab, ready)
    for verb in "Edit", "Merge", "Remove":
        tab.button(f"{verb} LOC").click()
        check(tab, "dialog[open]")
        tab.press("Escape")


@pytest.mark.parametrize("task", ["multilabel", "tags"])
def test_axe_finds_nothing_serious_in_the_other_editors(check, open_tab, task):
    tab = open_tab(task, ["one", "two"], ["a b"])
    tab.press("1")
    check(tab, "#question")


def test_axe_finds_nothing_serious_in_notes_and_guidelines(check, open_tab):
    def prepare(project):
        project.answer("a", "spam"), project.set_guidelines("Prizes are spam.\n" * 50)
        project.note("a", "A prize?", flag=True), project.note("b", "Long\n" * 9, flag=True)

    tab = open_tab("classify", ["spam", "ham"], ["Win a prize", "Lunch?"], prepare)
    check(tab, "#card-note")
    tab.page.locator("#edit-note").click()
    check(tab, "#note")
    tab.press("Escape")
    tab.button("Guidelines").click()
    check(tab, "#guidelines .outlined")
    tab.button("Edit").click()
    check(tab, "#guidelines form")
    tab.press("Escape")
    tab.button("Answers").click()
    tab.page.locator("#answer-filters [type=search]").fill("prize")
    check(tab, ".noted .match")


def test_a_finger_marks_unspaced_text_and_every_view_fits_a_phone(open_tab):
    tab = open_tab(
        "spans",
        ["人名", "地名"],
        ["山田さんは東京都に住む", "別の文"],
        lambda project: project.skip("b"),
        **PHONE,
    )
    page = tab.page
    for ends in "山田", "東都":
        first, last = (tab.word(word).bounding_box() for word in ends)
        tab.finger_drag((first["x"] + 2, first["y"] + 10), (last["x"] + last["width"] - 2, last["y"] + 10))
    expect(page.locator(".span")).to_have_text(["山田", "東京都"])
    tab.label("地名").tap()
    tab.word("住").tap()
    tab.button("Remove").tap()
    with tab.acknowledged():
        page.locator("#accept").tap()
    assert tab.stored() == {"a": [(0, 2, "人名"), (5, 8, "地名")]}

    tab.project.add_annotator("ana")
    expect(page.locator("#team-tab")).to_be_in_viewport(ratio=1)
    for view, ready in (
        ("Answers", ".entry"),
        ("Labels", ".commands"),
        ("Progress", "#settings"),
        ("Team", "table"),
    ):
        page.locator("nav").get_by_role("button", name=view).tap()
        expect(page.locator(f".view:visible {ready}").first).to_be_visible()
        assert page.locator("html, .view:visible").evaluate_all(
            "all => all.map(it => it.scrollWidth - it.clientWidth)"
        ) == [0, 0]


def test_the_theme_follows_the_system_until_it_is_switched_and_keys_work_on_any_layout(open_tab):
    tab = open_tab("classify", ["a", "b"], ["نص"], color_scheme="dark")

    def background():
        return tab.page.evaluate("getComputedStyle(document.body).backgroundColor")

    dark = background()
    tab.page.emulate_media(color_scheme="light")
    light = background()
    tab.press("d")
    expect(tab.page.locator("body")).to_have_css("background-color", dark)
    tab.page.reload()
    tab.question.wait_for()
    assert background() == dark != light
    tab.page.locator("#switch-theme").click()
    assert background() == light
    tab.page.emulate_media(color_scheme="dark")
    assert background() == dark

    for key, code in ("س", "KeyS"), ("ع", "KeyU"), ("٢", "Digit2"):
        with tab.acknowledged():
            tab.page.dispatch_event("body", "keydown", {"key": key, "code": code})
    assert tab.stored() == {"a": "b"}
