"""From a file to a model that works elsewhere, with no command but the first."""

import json
import subprocess
import sys
import textwrap
from importlib.resources import files
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect
from xlsxwriter import Workbook

from dreamlabel import Project

pytestmark = pytest.mark.browser

PATIENCE = 120_000  # ms; only a hang takes so long
TOPICS = ["billing", "delivery", "returns", "account", "technical"]
WITHOUT_DREAMLABEL = """
import runpy, sys
sys.modules.update(dreamlabel=None, torch=None, transformers=None, numba=None, scipy=None)
sys.argv = sys.argv[1:]
runpy.run_path(sys.argv[0], run_name="__main__")
"""
DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def sample(name):
    return list(map(json.loads, (files("dreamlabel") / "samples" / name).read_text("utf-8").splitlines()))


@pytest.fixture
def page(browser, start_link):
    faults = []
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(PATIENCE)
        context.on("weberror", lambda event: faults.append(event.error))
        context.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page = context.new_page()
        page.goto(start_link)
        yield page
    assert faults == []


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def choose(page, button, path):
    with page.expect_file_chooser() as chooser:
        press(page, button)
    chooser.value.set_files(path)


def first_row_has(page, text):
    page.locator('.preview[aria-busy="false"] tbody tr:first-child', has_text=text).wait_for()


def begin(page):
    press(page, "Begin")
    press(page, "Start labelling")
    page.locator("#question").wait_for()


def answer(page, key):
    with page.expect_response("**/api/answer") as reply:
        page.keyboard.press(key)
    assert reply.value.ok
    page.locator('#card[aria-busy="false"]').wait_for()


def predicted_by_the_package(page, folder, texts):
    press(page, "Export")
    press(page, "Train")
    with page.expect_download() as download:
        press(page, "Download package")
    ZipFile(download.value.path()).extractall(folder)
    lines = "".join(json.dumps({"text": text}) + "\n" for text in texts).encode()
    command = [sys.executable, "-I", "-c", WITHOUT_DREAMLABEL, folder / "package/predict.py"]
    return list(map(json.loads, subprocess.check_output(command, input=lines, cwd=folder).splitlines()))


def test_a_messy_workbook_becomes_a_package(page, check, tmp_path):
    tickets = sample("tickets-train.jsonl")[:120]
    with Workbook(tmp_path / "Tickets.xlsx") as book:
        book.add_worksheet("Read me").write("A1", "Exported from the help desk")
        sheet = book.add_worksheet("May")
        sheet.merge_range("A1:D1", "Tickets of May")
        sheet.write_row("A3", ["Ref", "Customer", "What they wrote ", "Days open"])
        for number, ticket in enumerate(tickets):
            row = [f"T-{number}", f"C{number % 7}", ticket["text"], number % 9]
            sheet.write_row(3 + number + number // 50, 0, row)

    check(page, "#samples button")
    choose(page, "Choose a file", tmp_path / "Tickets.xlsx")
    first_row_has(page, tickets[0]["text"][:30])
    page.get_by_label("Column Ref").select_option("ID")
    page.get_by_label("Column Customer").select_option("Show on the card")
    first_row_has(page, "T-0")
    page.get_by_label("The labels", exact=True).fill(", ".join(TOPICS))
    page.get_by_text("Other ways to read it").click()
    check(page, ".preview")
    begin(page)
    expect(page.locator("#card")).to_contain_text("Customer")
    for _ in range(50):
        number = int(page.locator("#question").get_attribute("data-id").removeprefix("T-"))
        answer(page, str(TOPICS.index(tickets[number]["label"]) + 1))

    test = sample("tickets-test.jsonl")
    said = predicted_by_the_package(page, tmp_path, [row["text"] for row in test])
    with Project.open(tmp_path / "projects/Tickets") as project:
        stored = {id: answer.value for id, answer in project.answers().items()}
        assert stored == {id: tickets[int(id.removeprefix("T-"))]["label"] for id in stored}
        assert [row["label"] for row in said] == project.model().predict([row["text"] for row in test])
    page.get_by_label("A text to try").fill(test[0]["text"])
    page.keyboard.press("Enter")
    page.locator("#trial .chip").wait_for()
    check(page, "#package-job a")
    page.get_by_role("link", name="All projects").click()
    expect(page.locator("#projects .entry")).to_contain_text("50 of 120 items answered")
    check(page, "#projects .entry")


def test_a_folder_of_wrapped_texts_becomes_a_package_that_finds_entities(page, tmp_path):
    labels, news = ["person", "organisation", "place"], sample("news-train.jsonl")[:70]
    (folder := tmp_path / "news").mkdir()
    for number, row in enumerate(news):
        wrapped = textwrap.fill(row["text"], 30, break_long_words=False, break_on_hyphens=False)
        assert len(wrapped) == len(row["text"])
        (folder / f"{number}.txt").write_bytes(wrapped.encode())

    choose(page, "Choose a folder", folder)
    first_row_has(page, "0.txt")
    page.get_by_role("radio", name="Entities").check()
    page.get_by_label("The labels", exact=True).fill("\n".join(labels))
    begin(page)
    marked = set()
    for _ in range(50):
        question = page.locator("#question")
        id, asked = question.get_attribute("data-id"), json.loads(question.get_attribute("data-ranges"))
        spans = {tuple(span.values()) for span in news[int(id.removesuffix(".txt"))]["spans"]}
        spans = {span for span in spans if any(left <= span[0] < right for left, right in asked)}
        mark_spans(page, spans, labels)
        marked |= {(id, *span) for span in spans}
        answer(page, "Enter")

    press(page, "Export")
    page.get_by_label("Format", exact=True).select_option("JSON Lines")
    with page.expect_download() as download:
        press(page, "Download")
    assert download.value.suggested_filename == "news-labels.jsonl"
    rows = list(map(json.loads, download.value.path().read_text("utf-8").splitlines()))
    stored = [(row, span) for row in rows for span in row["spans"]]
    assert {(row["id"], span["start"], span["end"], span["label"]) for row, span in stored} == marked
    assert any("\n" in row["text"][span["start"] : span["end"]] for row, span in stored)

    said = predicted_by_the_package(page, tmp_path, [row["text"] for row in rows])
    pairs = zip(rows, said, strict=True)
    found = {
        (row["id"], span["start"], span["end"], span["label"])
        for row, ours in pairs
        for span in ours["spans"]
    }
    assert len(found & marked) > 0.7 * len(marked)


def mark_spans(page, spans, labels):
    """Remove the suggested entities that are wrong, then drag over the missing ones."""
    shown = page.locator("#question .span").evaluate_all(
        "all => all.map(({dataset: d}) => [+d.start, +d.end, d.label])"
    )
    for start, _, _ in set(map(tuple, shown)) - spans:
        page.locator(f'.word[data-start="{start}"]').click()
        page.keyboard.press("Delete")
    for start, end, label in sorted(spans - set(map(tuple, shown))):
        for edge, button in (f'start="{start}"', page.mouse.down), (f'end="{end}"', page.mouse.up):
            page.locator(f".word[data-{edge}]").hover()
            button()
        page.keyboard.press(str(labels.index(label) + 1))


def test_a_message_that_names_a_flag_has_its_way_out_in_the_page(page, check, tmp_path):
    rows = '{"text":"Mila saw Gent","entities":[[0,3,"PER"],[9,12,"LOC"]]}\n'
    page.evaluate(DROP, ["marked.jsonl", rows])
    page.locator("#reading .banner", has_text="--inclusive-ends").wait_for()
    check(page, "#reading .banner")
    page.locator("#reading .banner").get_by_role("button", name="--inclusive-ends").click()
    page.locator("select:focus").select_option("yes")
    first_row_has(page, "MilaPER saw GentLOC")
    expect(page.get_by_role("radio", name="Entities")).to_be_checked()
    expect(page.get_by_label("The labels", exact=True)).to_have_value("PER, LOC")
    press(page, "Choose another")
    page.get_by_text("Drop a file").wait_for()


def test_a_sample_is_made_once(page, tmp_path):
    for _ in range(2):
        press(page, "Sort support tickets")
        page.locator("#item-count", has_text="0 of 320").wait_for()
        page.get_by_role("link", name="All projects").click()
    expect(page.locator("#projects .entry b")).to_have_text(["dreamlabel-demo-classify"])
