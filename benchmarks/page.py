"""Label through the page in a real browser, then score the model and report how long each question took.

    python benchmarks/page.py TRAIN TEST --task classify --answers 100 --while-tuning 100

The labels of TRAIN stay with this script, which answers by key and mouse as a person would. The project is
made with the defaults and an empty vector cache, so the trainer is busy throughout.
With --while-tuning it then presses Train, and goes on answering while the encoder is tuned.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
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


def answer(page, task, truth, labels, options):
    """The wait in milliseconds for the next question, and the screen that brought it."""
    time.sleep(options.pause)
    question = page.locator("#question")
    asked = json.loads(question.get_attribute("data-ranges"))
    value = task.clip(truth[question.get_attribute("data-id")], asked)
    if task.by_word:
        mark_spans(page, value, labels)
    page.evaluate("waits.length = 0")
    with page.expect_response("**/api/answer") as reply:
        page.keyboard.press("Enter" if task.by_word else str(labels.index(value) + 1))
    while not (waits := page.evaluate("waits")):
        time.sleep(0.02)
    return waits[-1], reply.value.json()


def answer_while_tuning(page, url, answer_one, count):
    """Press Train, and answer while it takes gradient steps. Ends early if the model is done first."""
    page.get_by_role("button", name="Export", exact=True).click()
    with page.expect_response("**/api/train") as reply:
        page.get_by_role("button", name="Train", exact=True).click()
    job, found = f"{url}api/jobs/{reply.value.json()['id']}", []
    page.get_by_role("button", name="Question", exact=True).click()
    while len(found) < count and (report := page.request.get(job).json())["state"] == "running":
        if "tuning" in report["step"]["stage"].lower():
            found.append(answer_one())
        else:
            time.sleep(0.5)
    if not found:
        why = report["error"] or page.request.get(f"{url}api/outputs").json()["trained"]["tuning"]
        sys.exit(f"No answer fell in the tuning. {why}")
    return found


def label_in_browser(url, task, truth, labels, options):
    """What `answer` gives for each answer: first while only the trainer works, and then while tuning."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET_BROWSER)
        page = browser.new_page(viewport={"width": 1100, "height": 620})
        page.goto(url)
        page.locator("#question").wait_for()
        page.evaluate(STOPWATCH)
        answer_one = partial(answer, page, task, truth, labels, options)
        plain = [answer_one() for _ in range(options.answers)]
        if options.screenshot:
            page.screenshot(path=options.screenshot)
        more = options.while_tuning
        return plain, answer_while_tuning(page, url, answer_one, more) if more else []


def waits_of(name, answers):
    waits = [wait for wait, _ in answers]
    figures = {"median": 50, "95th percentile": 95} if waits else {}
    return {
        f"answers {name}": len(waits),
        **{f"{figure} wait {name}, ms": round(np.percentile(waits, at)) for figure, at in figures.items()},
    }


def run(options, folder):
    task, project, model = get_task(options.task), folder / "project", folder / "model"
    texts, truth, labels = read_truth(options.train, task)
    pool = folder / "pool.jsonl"
    pool.write_text("".join(json.dumps({"id": id, "text": text}) + "\n" for id, text in texts.items()))
    choices = ["--seed", options.seed, *(["--encoder", options.encoder] if options.encoder else [])]
    command("init", project, pool, "--task", task.name, "--labels", ",".join(labels), *choices)

    serve = [*DREAMLABEL, "label", project, "--port", "0", "--no-browser"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = next(word for line in server.stdout for word in line.split() if word.startswith("http"))
            plain, tuning = label_in_browser(url, task, truth, labels, options)
        finally:
            server.kill()

    answered = json.loads(command("status", project, "--json"))["answered"]
    command("train", "--no-tune", project, "-o", model)
    predicted = command("predict", project, options.test)
    shutil.rmtree(project)
    screens = [screen for _, screen in plain + tuning]
    busy = [(wait, screen) for wait, screen in plain if screen["trainer"] not in ("idle", "failed")]
    scores = json.loads(command("evaluate", model, options.test, "--json"))
    return {
        "acknowledged": screens[-1]["answers"],
        "stored after SIGKILL": answered,
        scores["metric"]: round(scores["score"], 4),
        "same predictions without the project": command("predict", model, options.test) == predicted,
        "chosen by the strategy": sum(screen["question"]["chosen_by"] == "dream" for screen in screens),
        **waits_of("with the trainer busy", busy),
        **(waits_of("while a model is tuned", tuning) if tuning else {}),
    }


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--task", choices=["classify", "spans"], required=True)
    parser.add_argument("--answers", type=int, default=100)
    parser.add_argument("--while-tuning", type=int, default=0, metavar="N", help="further answers")
    parser.add_argument("--encoder")
    parser.add_argument("--pause", type=float, default=0.5, help="seconds spent reading each question")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--screenshot", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["DREAMLABEL_CACHE"] = str(Path(folder) / "vectors")
        print(json.dumps(run(options, Path(folder)), indent=2))


if __name__ == "__main__":
    main()
