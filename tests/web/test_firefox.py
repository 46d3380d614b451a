"""The main job of each task in a stock Firefox, which Playwright cannot drive."""

import json
import os
import shutil

import pytest
from marionette_driver import By, Wait
from marionette_driver.errors import NoSuchElementException, StaleElementException
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette
from visiting import until

from dreamlabel.web.server import listen

TEXTS = ["Ana Ruiz left Oslo", "Bo Lind saw Rome"]


class Firefox:
    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads

    def find(self, selector, is_shown=True):
        def look(driver):
            found = driver.find_element(By.CSS_SELECTOR, selector)
            return (found.is_displayed() or not is_shown) and found

        passing = (NoSuchElementException, StaleElementException)
        return Wait(self.driver, timeout=120, ignored_exceptions=passing).until(look, message=selector)

    def press(self, *keys):
        typing = self.driver.actions.sequence("key", "keyboard")
        for key in keys:
            typing.key_down(key).key_up(key)
        typing.perform()

    def drag(self, first, last):
        mouse = self.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(0, 0, origin=first).pointer_down().pointer_move(
            0, 0, origin=last
        ).pointer_up().perform()

    def words(self):
        return self.driver.find_elements(By.CSS_SELECTOR, "#question .word")


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")) and not os.environ.get("CI"):
        pytest.skip("no Firefox on PATH")
    folder, downloads = tmp_path_factory.mktemp("firefox"), tmp_path_factory.mktemp("downloads")
    with listen(0) as free:
        port = free.getsockname()[1]
    prefs = {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}
    prefs["browser.download.alwaysOpenPanel"] = False
    place = {"workspace": str(folder), "gecko_log": str(folder)}
    driver = Marionette(port=port, bin=program, headless=True, prefs=prefs, startup_timeout=120, **place)
    try:
        driver.start_session({"strictFileInteractability": False})  # the file field is behind a button
        yield Firefox(driver, downloads)
    finally:
        driver.cleanup()


def classify(firefox):
    firefox.press("2")
    return "label", "two"


def multilabel(firefox):
    firefox.press("1", "2", Keys.ENTER)
    return "labels", ["one", "two"]


def spans(firefox):
    first, second, *_ = firefox.words()
    end = int(second.get_attribute("data-end"))
    firefox.drag(first, second)
    firefox.press("1", Keys.ENTER)
    return "spans", [{"start": 0, "end": end, "label": "one"}]


def tags(firefox):
    firefox.press("1", "1", "2", "1", Keys.ENTER)
    return "tags", ["one", "one", "two", "one"]


@pytest.mark.parametrize("answer", [classify, multilabel, spans, tags])
def test_a_file_becomes_a_project_whose_answer_is_downloaded(answer, firefox, start_link, tmp_path):
    task, find = answer.__name__, firefox.find
    (file := tmp_path / f"{task}.txt").write_text("\n".join(TEXTS))
    firefox.driver.navigate(start_link)
    find("#file input", is_shown=False).send_keys(str(file))
    assert TEXTS[0] in find(".preview tbody tr").text
    find(f"[name=task][value={task}]").click()
    find("#label-names").send_keys("one, two")
    find('.preview[aria-busy="false"]')
    find("#project-form [type=submit]").click()
    find("#create-job .primary").click()

    asked = find("#question").get_attribute("data-id")
    key, value = answer(firefox)
    find(f'#question:not([data-id="{asked}"])')
    find("[data-view=export]").click()
    find("#export-form [value=jsonl]", is_shown=False).click()
    find("#export-form [type=submit]").click()
    saved = firefox.downloads / f"{task}-labels.jsonl"
    row = json.loads(until(lambda: saved.exists() and saved.read_text("utf-8")))
    assert (row["id"], row[key]) == (asked, value)
    firefox.driver.navigate("about:blank")
