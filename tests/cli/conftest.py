import json
import subprocess
import sys
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import pytest

from dreamlabel.cli.main import main

NAMES = ["Ana", "Bo", "Chidi", "Dara", "Emil", "Farah"]
PLACES = ["Oslo", "Lima", "Accra", "Hanoi"]
TOPICS = {"billing": "invoice refund charged", "delivery": "parcel courier late"}


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.split("\n") if line]

    @property
    def bare_rows(self):
        return [{name: cell for name, cell in row.items() if name != "dreamlabel_mark"} for row in self.rows]


@pytest.fixture(autouse=True)
def empty_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    """Run a command in this process. It must end with `code`."""

    def run(*words, code=0):
        with pytest.raises(SystemExit) as ending:
            main(list(map(str, words)))
        result = Result(ending.value.code, *capsys.readouterr())
        assert result.code == code, result
        return result

    return run


@pytest.fixture
def refused(run):
    """Run a command that must fail with one line and no result. Returns that line."""

    def refused(*words):
        result = run(*words, code=1)
        assert result.out == ""
        assert result.err.startswith("Error: ") and result.err.count("\n") == 1
        return result.err

    return refused


@pytest.fixture
def spawn():
    """Start a command in a new process, which is killed if it outlasts the test."""
    started = []

    def spawn(*words, python=(), **streams):
        line = [sys.executable, *python, "-m", "dreamlabel", *map(str, words)]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        started.append(subprocess.Popen(line, text=True, **streams))
        return started[-1]

    yield spawn
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def write():
    """Write a file from bytes, a string, or rows of JSONL. Returns its name."""

    def write(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(row) + "\n" for row in content)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return write


@pytest.fixture
def init(run, write):
    """Make the project `p` from one file's content."""

    def init(content, *flags, task="classify", name="in.jsonl"):
        return run("init", "p", write(name, content), "--task", task, "--encoder", "offline", *flags)

    return init


@pytest.fixture
def gold():
    """48 labelled rows for a task, easy enough to be learnt from a few."""

    def gold(task):
        rows = []
        for number, (name, place, topic) in enumerate(product(NAMES, PLACES, TOPICS)):
            text = f"{name} in {place} {TOPICS[topic]}"
            start = text.index(place)
            spans = [(0, len(name), "PER"), (start, start + len(place), "LOC")]
            answers = {
                "classify": {"label": topic},
                "multilabel": {"labels": [topic, "north"] if place == "Oslo" else [topic]},
                "spans": {"spans": [dict(zip(["start", "end", "label"], s, strict=True)) for s in spans]},
                "tags": {"tags": ["NAME", "WORD", "NAME", "WORD", "WORD", "WORD"]},
            }
            rows.append({"id": f"r{number}", "text": text} | answers[task])
        return rows

    return gold
