from pathlib import Path

import held_plans
import pytest
from playwright.sync_api import expect

from dreamlabel.serving import plans

pytestmark = pytest.mark.browser

LABELS, TEXTS = ["spam", "ham"], ["Win a prize", "Lunch at noon?", "Cheap pills"]


def drop(tab, name, text):
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    tab.page.locator("#import-file input").first.set_input_files(file)


def test_the_owner_adds_texts_and_patterns_and_a_colleague_cannot(open_tab, check):
    tab = open_tab("classify", LABELS, TEXTS)
    page = tab.page
    tab.press("i")
    page.locator("#view-import").wait_for()
    drop(tab, "june.csv", "text,kind\n<b>Free</b> money,spam\nSee you soon,ham\n")
    page.locator(".preview", has_text="<b>Free</b> money").wait_for()
    check(tab, ".preview .chip")
    tab.button("Add to the project").click()
    page.get_by_text("Added 2 items and 2 answers.").wait_for()
    expect(page.locator("#imports li").first).to_contain_text("june.csv")

    page.get_by_label("Patterns").check()
    drop(tab, "words.csv", "keyword,label\nprize,spam\n")
    tab.button("Add to the project").click()
    page.get_by_text("Took 1 pattern").wait_for()
    page.locator("#source-rows button").click()
    check(tab, "#confirm")
    tab.button("Remove").click()
    expect(page.locator("#guess-sources")).to_be_hidden()

    ana = tab.another(tab.project.add_annotator("ana"))
    ana.button("Team").click()
    expect(ana.page.locator("#people")).to_contain_text("ana (you)")
    expect(ana.page.locator(".owners:visible")).to_have_count(0)


def test_training_outlasts_a_reload_lets_answers_through_and_is_cancelled(open_tab, check, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(held_plans.__file__).parent))
    monkeypatch.setattr(held_plans.EndlessDraft, "kind", "train")
    monkeypatch.setattr(
        plans, "Train", lambda folder, **_: held_plans.EndlessDraft(folder / plans.MODEL_FILE)
    )
    tab = open_tab("classify", LABELS, TEXTS)
    tab.button("Export").click()
    tab.button("Train").click()
    tab.page.get_by_text("Drafting…").wait_for()
    tab.button("Question").click()
    tab.send("1")
    tab.page.reload()
    tab.button("Export").click()
    check(tab, "#train-job progress")
    tab.button("Cancel").click()
    tab.page.get_by_text("Cancelled. Nothing was changed.").wait_for()
    expect(tab.page.locator("#trained")).to_have_text("Train one first.")
    assert len(tab.stored()) == 1 and not list(tab.project.folder.rglob("draft"))
