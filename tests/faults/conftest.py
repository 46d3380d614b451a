import json
import os
import shlex
import subprocess
import sys
from contextlib import ExitStack
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import httpx2
import pytest

from dreamlabel import Project

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # a fork has no other


class Ending(NamedTuple):
    code: int
    out: str
    err: str
    seconds: float

    @property
    def refusal(self):
        """The one line with which the command failed."""
        assert (self.code, self.err[:7], self.err.count("\n")) == (1, "Error: ", 1), self
        return self.err


@pytest.fixture(autouse=True)
def empty_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def python():
    """Run code in a process of its own, under `limits` (rlimits by name), with a signal `after` a while."""
    line, pipes = [sys.executable, Path(__file__).with_name("warm.py")], subprocess.PIPE
    paths = [str(Path(__file__).parents[1] / "support"), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment = os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(paths)}
    with subprocess.Popen(line, stdin=pipes, stdout=pipes, text=True, env=environment) as warm:

        def python(code, signal=None, after=0, **limits):
            job = {
                "code": code,
                "folder": str(Path.cwd()),
                "signal": signal,
                "after": after,
                "limits": limits,
            }
            print(json.dumps(job), file=warm.stdin, flush=True)
            return Ending(*json.loads(warm.stdout.readline()))

        yield python


@pytest.fixture
def command(python):
    return lambda line, **how: python(f"main({shlex.split(line)})", **how)


@pytest.fixture(scope="session")
def tickets():
    lines = (files("dreamlabel") / "samples/tickets-train.jsonl").read_text("utf-8").splitlines()
    return [{key: row[key] for key in ("id", "text", "label")} for row in map(json.loads, lines)]


@pytest.fixture
def folder(tickets):
    """The closed project `p`, with 30 of its 100 items answered."""
    with Project.create("p", encoder="offline") as project:
        project.add(tickets[:30] + [{"id": row["id"], "text": row["text"]} for row in tickets[30:100]])
    return Path("p")


@pytest.fixture
def answers():
    def answers(folder="p"):
        with Project.open(folder) as project:
            return {id: answer.value for id, answer in project.answers().items()}

    return answers


class Server:
    def __init__(self, process):
        self.process, self.url = process, process.stdout.readline().strip()
        assert self.url.startswith("http://127.0.0.1:"), process.communicate(timeout=60)
        self.client = httpx2.Client(base_url=f"{self.url}api/", trust_env=False, timeout=60)

    def screen(self):
        return self.client.get("screen").json()

    def answer(self, question, value="billing"):
        asked = {"id": question["id"], "ranges": question["ranges"], "request": question["id"]}
        return self.client.post("answer", json=asked | {"value": value, "seconds": 1})


@pytest.fixture
def serve():
    """Start `dreamlabel label p`."""
    with ExitStack() as stack:

        def serve(**environment):
            line = [sys.executable, "-m", "dreamlabel", "label", "p", "--port", "0", "--no-browser"]
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
            process = subprocess.Popen(line, env=os.environ | ONE_THREAD | environment, **pipes)
            stack.enter_context(process)
            stack.callback(process.kill)
            server = Server(process)
            stack.callback(server.client.close)
            return server

        yield serve
