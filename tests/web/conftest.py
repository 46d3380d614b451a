import threading
from contextlib import ExitStack, contextmanager

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from dreamlabel import Project
from dreamlabel.project.desk import Desk
from dreamlabel.web.app import create_app
from dreamlabel.web.server import listen

QUIET_BROWSER = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


class Tab:
    """The page as a person uses it, and the project behind it."""

    def __init__(self, page, project):
        self.page = page
        self.project = project
        self.question = page.locator("#question")

    @property
    def id(self):
        return self.question.get_attribute("data-id")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    @contextmanager
    def acknowledged(self):
        """Wait for the reply to the action inside, and for the page to show it."""
        with self.page.expect_response(lambda response: response.request.method == "POST"):
            yield
        expect(self.page.locator("#card")).to_have_attribute("aria-busy", "false")

    def send(self, key):
        with self.acknowledged():
            self.press(key)

    def label(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def word(self, text):
        return self.page.locator(".word").get_by_text(text, exact=True).first

    def drag(self, first, last):
        for word, button in (first, self.page.mouse.down), (last, self.page.mouse.up):
            box = word.bounding_box()
            self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=2)
            button()

    def stored(self):
        return {id: answer.value for id, answer in self.project.answers().items()}


@pytest.fixture
def make_project(tmp_path):
    with ExitStack() as stack:

        def make(task, labels, texts):
            project = Project.create(tmp_path / "notes", task=task, labels=labels, encoder="offline")
            stack.enter_context(project)
            project.add([{"id": id, "text": text} for id, text in zip("abcdefgh", texts, strict=False)])
            return project

        yield make


@pytest.fixture(scope="module")
def browser(chromium_path):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path, args=QUIET_BROWSER)


@contextmanager
def served(project):
    with listen(0) as listener, Desk(project) as desk:
        port = listener.getsockname()[1]
        server = uvicorn.Server(uvicorn.Config(create_app(desk, port), log_config=None, ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def open_tab(browser, make_project):
    """Opens a new project's page. Any script error, or request to another origin, fails the test."""
    faults = []
    with ExitStack() as stack:

        def open_(task, labels, texts):
            project = make_project(task, labels, texts)
            url = stack.enter_context(served(project))
            context = stack.enter_context(browser.new_context(viewport={"width": 1100, "height": 700}))
            context.on("weberror", lambda event: faults.append(event.error))
            context.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
            context.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
            tab = Tab(context.new_page(), project)
            tab.page.goto(url)
            tab.question.wait_for()
            return tab

        yield open_
    assert faults == []
