"""Label through the page in a real browser, then score the model and report how long each question took.

    python benchmarks/page.py TRAIN TEST --task classify --answers 100

The labels of TRAIN stay with this script, which answers by key and mouse as a person would. The project is
made with the defaults and an empty vector cache, so the trainer is encoding, fitting and dreaming throughout.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from dreamlabel.core.labels import LabelSet
from dreamlabel.core.tasks import get_task
from dreamlabel.formats import read

DREAMLABEL = [sys.executable, "-m", "dreamlabel"]
QUIET_BROWSER = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]

# From the key that sends an answer to the first paint of the next question.
STOPWATCH = """() => {
  window.waits = [];
  let pressed, shown = document.querySelector("#question");
  addEventListener("keydown", (event) => { pressed = event.timeStamp; }, true);
  new MutationObserver(() => {
    const question = document.querySelector("#question"), since = pressed;
    if (!question || question === shown) return;
    shown = question;
    requestAnimationFrame(() => setTimeout(() => waits.push(performance.now() - since)));
  }).observe(document.body, { childList: true, subtree: true });
}"""


def command(*arguments):
    return subprocess.run(
        [*DREAMLABEL, *map(str, arguments)], check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def read_truth(path, task):
    """The texts and the answers by id, and the labels."""
    labels, texts, truth = LabelSet(is_open=True), {}, {}
    for number, record in enumerate(read(path, task.name)):
        texts[str(number)] = record.item.text
        truth[str(number)] = task.check(record.value, record.ranges, record.item, labels).value
    return texts, truth, labels.names


def mark_spans(page, spans, labels):
    """Remove the suggested entities that are wrong, then drag over the missing ones."""
    shown = page.locator(".span").evaluate_all(
        "all => all.map(({dataset: d}) => [+d.start, +d.end, d.label])"
    )
    for start, _, _ in set(map(tuple, shown)) - set(spans):
        page.locator(f'.word[data-start="{start}"]').click()
        page.keyboard.press("Delete")
    for start, end, label in sorted(set(spans) - set(map(tuple, shown))):
        for edge, button in (f'start="{start}"', page.mouse.down), (f'end="{end}"', page.mouse.up):
            page.locator(f".word[data-{edge}]").hover()
            button()
        page.keyboard.press(str(labels.index(label) + 1))


def label_in_browser(url, task, truth, labels, options):
    """The wait in milliseconds after each answer, and what the trainer was doing."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET_BROWSER)
        page = browser.new_page(viewport={"width": 1100, "height": 620})
        page.goto(url)
        question, screens = page.locator("#question"), []
        question.wait_for()
        page.evaluate(STOPWATCH)
        for number in range(1, options.answers + 1):
            time.sleep(options.pause)
            value = task.clip(
                truth[question.get_attribute("data-id")], json.loads(question.get_attribute("data-ranges"))
            )
            if task.by_word:
                mark_spans(page, value, labels)
            if options.screenshot and number == options.answers - 1:
                page.screenshot(path=options.screenshot)
            with page.expect_response("**/api/answer") as reply:
                page.keyboard.press("Enter" if task.by_word else str(labels.index(value) + 1))
            screens.append(reply.value.json())
            while page.evaluate("waits.length") < number:
                time.sleep(0.02)
        return np.array(page.evaluate("waits")), screens


def run(options, folder):
    task, project, model = get_task(options.task), folder / "project", folder / "model"
    texts, truth, labels = read_truth(options.train, task)
    pool = folder / "pool.jsonl"
    pool.write_text("".join(json.dumps({"id": id, "text": text}) + "\n" for id, text in texts.items()))
    command("init", project, pool, "--task", task.name, "--labels", ",".join(labels), "--seed", options.seed)

    serve = [*DREAMLABEL, "label", project, "--port", "0", "--no-browser"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = next(word for line in server.stdout for word in line.split() if word.startswith("http"))
            waits, screens = label_in_browser(url, task, truth, labels, options)
        finally:
            server.kill()

    answered = json.loads(command("status", project, "--json"))["answered"]
    command("train", "--no-tune", project, "-o", model)
    predicted = command("predict", project, options.test)
    shutil.rmtree(project)
    is_busy = np.array([screen["trainer"] not in ("idle", "failed") for screen in screens])
    scores = json.loads(command("evaluate", model, options.test, "--json"))
    return {
        "acknowledged": screens[-1]["answers"],
        "stored after SIGKILL": answered,
        scores["metric"]: round(scores["score"], 4),
        "same predictions without the project": command("predict", model, options.test) == predicted,
        "chosen by the strategy": sum(screen["question"]["chosen_by"] == "dream" for screen in screens),
        "answers with the trainer busy": int(is_busy.sum()),
        "their median wait, ms": round(np.median(waits[is_busy])),
        "their 95th percentile, ms": round(np.percentile(waits[is_busy], 95)),
    }


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--task", choices=["classify", "spans"], required=True)
    parser.add_argument("--answers", type=int, default=100)
    parser.add_argument("--pause", type=float, default=0.5, help="seconds spent reading each question")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--screenshot", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["DREAMLABEL_CACHE"] = str(Path(folder) / "vectors")
        print(json.dumps(run(options, Path(folder)), indent=2))


if __name__ == "__main__":
    main()
