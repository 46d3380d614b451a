"""Answer both demos in Chromium with an installed dreamlabel, until its shipped policy is asking.

python .ci/try_demo.py PATH/TO/dreamlabel
"""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import expect, sync_playwright

ANSWERS = 12  # enough for a model
QUIET_BROWSER = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def answer(page, task, number):
    page.wait_for_selector('#card:not([aria-busy="true"]) #question')
    if task == "spans":
        page.locator("#question .word").first.click()
    with page.expect_response("**/api/answer") as reply:
        page.keyboard.press(str(1 + number % 3))
        if task == "spans":
            page.keyboard.press("Enter")
    assert reply.value.ok


def try_demo(program, task, page):
    project, line = (
        f"dreamlabel-demo-{task}",
        [program, "demo", "--task", task, "--port", "0", "--no-browser"],
    )
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as server:
        try:
            page.goto(server.stdout.readline().strip())
            for number in range(ANSWERS):
                answer(page, task, number)
            expect(page.locator("#policy")).to_contain_text("favours", timeout=120_000)
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 0

    status = json.loads(subprocess.check_output([program, "status", project, "--json"]))
    assert (status["answered"], status["policy"]["source"]) == (ANSWERS, "shipped")
    print(f"{task}: the demo, the page and the policy work.")


with TemporaryDirectory() as folder, sync_playwright() as playwright:
    os.chdir(folder)
    os.environ["DREAMLABEL_CACHE"] = str(Path("cache").resolve())
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET_BROWSER)
    for task in "classify", "spans":
        try_demo(sys.argv[1], task, browser.new_page())
