"""A real `dask scheduler` and two `dask worker` processes on loopback, sharing no files with the tests."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import dreamlabel
from dreamlabel.cli.main import main
from dreamlabel.core.build import build

SAMPLES = Path(dreamlabel.__file__).parent / "samples"
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
NO_SHARED_DISK = """
import os, sys

def refuse(event, arguments):
    if event == "open" and isinstance(path := arguments[0], str | os.PathLike):
        if os.fspath(path).startswith({theirs!r}) and not os.fspath(path).startswith({own!r}):
            raise FileNotFoundError(2, "on another machine", path)

sys.addaudithook(refuse)
"""


class Machines:
    def __init__(self, folder):
        self.folder, self.workers, self._processes = folder, {}, []
        self.installed = self.install("installed")
        build.cache_clear()  # so that it is of the files that were copied
        (folder / "bare/dreamlabel").mkdir(parents=True)
        (folder / "bare/dreamlabel/__init__.py").write_text("raise ModuleNotFoundError('dreamlabel')")
        self.bare = folder / "bare"
        (folder / "guard.py").write_text(NO_SHARED_DISK.format(theirs=str(folder.parent), own=str(folder)))

    def install(self, name):
        shutil.copytree(SAMPLES.parent, self.folder / name / "dreamlabel")
        return self.folder / name

    def start(self):
        from distributed import Client

        card = self.folder / "scheduler.json"
        self.scheduler = self._spawn(self.bare, "scheduler", "--port", "0", "--scheduler-file", card)
        self.until(lambda: card.exists() and card.read_text().rstrip().endswith("}"))
        self.address = json.loads(card.read_text())["address"]
        self.client = Client(self.address, set_as_default=False)

    def add_worker(self, code=None):
        name = f"worker-{len(self._processes)}"
        flags = ["--name", name, "--no-nanny", "--nthreads", "1", "--preload", self.folder / "guard.py"]
        self.workers[name] = self._spawn(code or self.installed, "worker", self.address, *flags)
        return name

    def kill(self, *names):
        for name in names:
            (process := self.workers.pop(name)).kill()
            process.wait()

    def settle(self):
        self.until(lambda: set(self.on_workers(lambda dask_worker: dask_worker.name)) == set(self.workers))

    def on_workers(self, function):
        return list(self.client.run(function, on_error="ignore").values())

    def tasks_done(self):
        """By each worker since it started."""
        return dict(self.on_workers(lambda dask_worker: (dask_worker.name, dask_worker.state.executed_count)))

    def tasks(self):
        """Each one that the scheduler knows of, with the names of the workers that hold its result."""
        return self.client.run_on_scheduler(
            lambda dask_scheduler: {
                key: [worker.name for worker in task.who_has or ()]
                for key, task in dask_scheduler.tasks.items()
            }
        )

    def kill_the_holder(self):
        """The worker that the shared data went to first."""
        self.kill(next(names[0] for key, names in self.tasks().items() if key.startswith("loads") and names))

    def until(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, [log.read_text() for log in self.folder.glob("*.log")]
            time.sleep(0.05)

    def stop(self):
        if hasattr(self, "client"):
            self.client.close()
        for process in self._processes:
            process.kill()
            process.wait()

    def _spawn(self, code, *words):
        (home := self.folder / f"machine-{len(self._processes)}").mkdir()
        own = {"PYTHONPATH": code, "DREAMLABEL_CACHE": home / "cache", "TMPDIR": home, "HF_HUB_OFFLINE": "1"}
        line = [sys.executable, "-m", "dask", *words, *LOOPBACK]
        with home.with_suffix(".log").open("w") as log:
            self._processes.append(subprocess.Popen(line, cwd=home, env=os.environ | own, stderr=log))
        return self._processes[-1]


@pytest.fixture(scope="module")
def machines(tmp_path_factory):
    machines = Machines(tmp_path_factory.mktemp("machines"))
    try:
        machines.start()
        yield machines
    finally:
        machines.stop()


@pytest.fixture
def cluster(machines):
    """With two workers, whatever an earlier test killed."""
    while len(machines.workers) < 2:
        machines.add_worker()
    machines.settle()
    machines.until(lambda: not machines.tasks())  # a client that has left leaves nothing behind
    return machines


@pytest.fixture(scope="session")
def word_vectors():
    """Narrow ones, with which a run takes milliseconds."""
    text = " ".join([*(file.read_text("utf-8") for file in SAMPLES.glob("*-test.jsonl")), "red blue green"])
    words, rng = (
        sorted({*re.findall("[a-z]+", text.lower()), *map(str, range(150))}),
        np.random.default_rng(0),
    )
    return "".join(f"{word} {' '.join(map(str, rng.normal(size=8).round(2)))}\n" for word in words)


@pytest.fixture(autouse=True)
def own_folder_and_cache(tmp_path, monkeypatch, word_vectors):
    monkeypatch.chdir(tmp_path)
    Path("words.txt").write_text(word_vectors)
    monkeypatch.setenv("DREAMLABEL_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def run(capfd):
    """Run a command in this process. Returns its output, or its one line if it must fail."""

    def run(*words, fails=False):
        with pytest.raises(SystemExit) as ending:
            main(list(map(str, words)))
        out, err = capfd.readouterr()
        assert ending.value.code == fails, err
        assert not fails or (out == "" and err.startswith("Error: ") and err.count("\n") == 1), err
        return err if fails else out

    return run


@pytest.fixture(scope="session")
def samples():
    """The training and test files of `tickets`, to classify, or `news`, with entities."""
    return lambda name: (SAMPLES / f"{name}-train.jsonl", SAMPLES / f"{name}-test.jsonl")
