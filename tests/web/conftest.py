import os
import re
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from dreamlabel import Project
from dreamlabel.project.team import Team
from dreamlabel.serving.service import Service
from dreamlabel.web.app import create_app
from dreamlabel.web.server import listen

QUIET_BROWSER = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
SERIOUS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
  .filter(({ impact }) => impact === "serious" || impact === "critical")
  .flatMap(({ id, nodes }) => nodes.map((node) => `${id} at ${node.target}: ${node.failureSummary}`))"""


class Site:
    """A project's server, which can be stopped and started again at the same address."""

    def __init__(self, project):
        self.port, self._running = 0, ExitStack()
        self.start(project)

    def start(self, project):
        listener = self._running.enter_context(listen(self.port))
        self.port = listener.getsockname()[1]
        service = self._running.enter_context(Service(project))
        self.address, app = f"http://127.0.0.1:{self.port}/", create_app(service)
        self.url = f"{self.address}for/{Team(service.store).secrets()['owner']}/"
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        self._running.callback(thread.join)
        self._running.callback(setattr, server, "should_exit", True)

    def stop(self):
        self._running.close()


class Tab:
    """The page as a person uses it, and the project behind it."""

    def __init__(self, context, site, project, secret=None):
        self.context, self.site, self.project = context, site, project
        self.page = context.new_page()
        self.question = self.page.locator("#question")
        self.entries = self.page.locator(".view:visible .entry")
        self.page.goto(f"{site.address}for/{secret}/" if secret else site.url)
        self.page.locator("#card").wait_for()

    def another(self, secret=None):
        """A new tab of the same browser, at an annotator's link if a secret is given."""
        return Tab(self.context, self.site, self.project, secret)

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

    def open_entry(self):
        self.press("Enter")
        self.page.locator("#detour").wait_for()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def label(self, name):
        return self.page.locator("#labels").get_by_role("button", name=name, exact=True)

    def word(self, text):
        return self.page.locator(".word").get_by_text(text, exact=True).first

    def drag(self, first, last):
        for word, button in (first, self.page.mouse.down), (last, self.page.mouse.up):
            box = word.bounding_box()
            self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=2)
            button()

    def finger_drag(self, start, end):
        """The finger rests before it lifts. After a fling, Chromium would swallow the next tap."""
        session = self.context.new_cdp_session(self.page)
        for step, kind in enumerate(["touchStart", *["touchMove"] * 4]):
            x, y = (one + (other - one) * step / 4 for one, other in zip(start, end, strict=True))
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        self.page.wait_for_timeout(150)
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def alter(self, route, change):
        """Make the page see a state that the real trainer would reach only by chance."""

        def respond(request):
            reply = request.fetch().json()
            change(reply)
            request.fulfill(json=reply)

        self.page.unroute(address := re.compile(rf"/api/{route}(\?|$)"))
        self.page.route(address, respond)

    def get(self, route, **parameters):
        return self.context.request.get(f"{self.site.url}api/{route}", params=parameters).json()

    def history(self, id):
        return self.get("history", id=id)["events"]

    def stored(self):
        return {id: answer.value for id, answer in self.project.answers().items()}


@pytest.fixture
def make_project(tmp_path):
    with ExitStack() as stack:

        def make(task, labels, texts):
            project = Project.create(tmp_path / "notes", task=task, labels=labels, encoder="offline")
            stack.enter_context(project)
            named = texts.items() if isinstance(texts, dict) else zip("abcdefgh", texts, strict=False)
            project.add([{"id": id, "text": text} for id, text in named])
            return project

        yield make


@pytest.fixture
def start_link(tmp_path):
    """What `dreamlabel label` prints first, in the empty folder `projects`. It may print no fault."""
    (folder := tmp_path / "projects").mkdir()
    command = [sys.executable, "-m", "dreamlabel", "label", "--encoder=offline", "--port=0", "--no-browser"]
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()
        _, printed = server.communicate(timeout=60)
    assert (server.returncode, len(printed.splitlines())) == (0, 1), printed
    assert not list(folder.rglob(".dreamlabel-work*"))


@pytest.fixture
def check():
    """Runs axe-core on what a tab or a page shows, light and dark."""
    if not AXE.exists() and not os.environ.get("CI"):
        pytest.skip("axe-core is not there; `make axe` fetches it")
    source, faults = AXE.read_text("utf-8"), []

    def check_(tab, ready):
        page = getattr(tab, "page", tab)
        expect(page.locator(ready).first).to_be_visible()
        if not page.evaluate("'axe' in window"):
            page.evaluate(source)
        for scheme in "light", "dark":
            page.emulate_media(color_scheme=scheme)
            faults.extend(f"{ready}, {scheme}: {fault}" for fault in page.evaluate(SERIOUS))

    yield check_
    assert not faults, "\n".join(faults)


@pytest.fixture(scope="module")
def browser(chromium_path):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path, args=QUIET_BROWSER)


@pytest.fixture
def open_tab(browser, make_project):
    """Opens a new project's page. Any script error, or request to another origin, fails the test."""
    faults = []
    with ExitStack() as stack:

        def open_(task, labels, texts, prepare=lambda project: None, **device):
            project = make_project(task, labels, texts)
            prepare(project)
            site = Site(project)
            stack.callback(site.stop)
            context = browser.new_context(**{"viewport": {"width": 1100, "height": 700}, **device})
            stack.enter_context(context)
            # Chromium begins to intercept a moment after the first route is set, so one is there throughout.
            context.route("**/never-requested", lambda route: route.abort())
            stack.callback(lambda: [page.unroute_all(behavior="ignoreErrors") for page in context.pages])
            context.on("weberror", lambda event: faults.append(event.error))
            context.on("request", lambda sent: sent.url.startswith(site.address) or faults.append(sent.url))
            context.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
            return Tab(context, site, project)

        yield open_
    assert faults == []
