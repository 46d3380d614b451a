"""Pools of 100,000 and 1,000,000 texts, through the real commands.

python benchmarks/speed/scale.py DATA [import status export predict ask page full] [--sizes N] [--tasks T]

Projects have the default encoder, and each part starts with an empty vector cache. `predict` has the
offline encoder. `full` waits for the page's working set to fill, in the largest pool. It needs Linux, and
2 GB of disk.
"""

import argparse
import os
import shutil
import time
from functools import cached_property
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, mkdtemp

from driving import command, peak_memory, serving, visiting
from pools import SETS, Pool
from timing import duration

from dreamlabel import Project

ANSWERS, PAUSE = 30, 0.2  # seconds
TAUGHT = 300


class Trial:
    """One task at one size."""

    def __init__(self, pool, size, folder):
        self.pool, self.size, self.folder = pool, size, folder
        self.file = pool.write(folder / "pool.jsonl", size)

    def say(self, work, seconds=None, peak=None, remark=""):
        time_taken = "" if seconds is None else duration(seconds)
        memory = "" if peak is None else f"{peak / 2**20:,.0f} MiB"
        print(
            f"| {self.pool.task} | {self.size:,} | {work} | {time_taken} | {memory} | {remark} |", flush=True
        )

    def say_per_text(self, work, cost):
        each = f"{cost.processor_seconds / self.size * 1e6:.0f} µs of processor time a text"
        self.say(work, cost.seconds, cost.peak, each)

    def check_rows(self, file):
        with file.open("rb") as stream:
            assert sum(1 for _ in stream) == self.size, f"{file.name} lacks rows"
        file.unlink()

    def init(self, name, file, *options):
        labels = ",".join(self.pool.labels)
        return command(
            "init", self.folder / name, file, "--task", self.pool.task, "--labels", labels, *options
        )

    @cached_property
    def importing(self):
        return self.init("project", self.file)

    @property
    def project(self):
        assert self.importing
        return self.folder / "project"

    def copy(self):
        """Without the answers that another part gave."""
        shutil.rmtree(self.folder / "copy", ignore_errors=True)
        return shutil.copytree(self.project, self.folder / "copy")


def importing(trial):
    trial.say_per_text(f"`init`, {trial.file.stat().st_size / 1e6:,.0f} MB", trial.importing)
    with Project.open(trial.project) as project:
        found = project.status()
    assert (found.items, found.repeats) == (trial.size, 0)


def status(trial):
    cost = command("status", trial.project)
    trial.say("`status`", cost.seconds, cost.peak)


def export(trial):
    cost = command("export", trial.project, "--all", "-o", file := trial.folder / "all.jsonl")
    trial.check_rows(file)
    trial.say_per_text("`export --all`", cost)


def predict(trial):
    trial.init(
        "taught", trial.pool.write(trial.folder / "taught.jsonl", TAUGHT, TAUGHT), "--encoder", "offline"
    )
    command("train", "--no-tune", trial.folder / "taught", "-o", model := trial.folder / "model")
    cost = command("predict", model, trial.file, "-o", file := trial.folder / "predicted.jsonl")
    trial.check_rows(file)
    trial.say_per_text("`predict`", cost)


def ask(trial):
    cost = command("ask", folder := trial.copy(), "-n", 1, "-o", trial.folder / "question.jsonl")
    trial.say("`ask`, the first question", cost.seconds, cost.peak)
    rounds = []
    with Project.open(folder) as project:
        for _ in range(ANSWERS):
            began = time.perf_counter()
            (question,) = project.ask()
            project.answer(question.id, trial.pool.answer(question.id, question.ranges), question.ranges)
            rounds.append(time.perf_counter() - began)
    trial.say("`Project.ask` and `answer`", median(rounds), remark=f"median of {ANSWERS}")


def page(trial):
    folder = trial.copy()
    began = time.perf_counter()
    with serving(folder) as (server, address), visiting(address, trial.pool) as person:
        trial.say("`label`, the first question", time.perf_counter() - began)
        waits = []
        while len(waits) < ANSWERS or person.screen["question"]["confidence"] is None:
            time.sleep(PAUSE)
            waits.append(person.answer(PAUSE))
        remark = f"median of {len(waits)}, until the model suggests; worst {duration(max(waits))}"
        trial.say("an answer in the page", median(waits), peak_memory(server.pid), remark)


def full(trial):
    if trial.size < trial.pool.size:
        return
    with serving(trial.copy()) as (server, address), visiting(address, trial.pool) as person:
        began, waits = time.perf_counter(), []
        for _ in range(ANSWERS):
            person.answer(PAUSE)
        person.wait_until(lambda screen: screen["trainer"] == "idle")
        trial.say("the working set fills", time.perf_counter() - began)
        for _ in range(ANSWERS):
            waits.append(person.answer(PAUSE))
            time.sleep(PAUSE)
        person.wait_until(lambda screen: screen["trainer"] == "idle")
        remark = f"median of {ANSWERS}; worst {duration(max(waits))}"
        trial.say("an answer in the page, then", median(waits), peak_memory(server.pid), remark)


PARTS = {"import": importing} | {part.__name__: part for part in (status, export, predict, ask, page, full)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", help="the data folder")
    parser.add_argument("parts", nargs="*", metavar="PART", help="by default all")
    parser.add_argument("--sizes", nargs="+", type=int, default=[100_000, 1_000_000], metavar="N")
    parser.add_argument("--tasks", nargs="+", choices=list(SETS), default=list(SETS))
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    print("| task | texts | work | time | peak memory | |\n|---|---|---|---|---|---|")
    for task in options.tasks:
        pool = Pool(options.data, task, max(options.sizes))
        for size in options.sizes:
            with TemporaryDirectory() as folder:
                trial = Trial(pool, size, Path(folder))
                for name in options.parts or PARTS:
                    os.environ["DREAMLABEL_CACHE"] = mkdtemp(dir=folder)
                    PARTS[name](trial)


if __name__ == "__main__":
    main()
