"""A `spans` project with 10,000 answered sentences starts again, beside learning them from nothing.

python benchmarks/speed/restart.py DATA [restart answers add rename merge] [--work FOLDER] [--answers N]

It has the default encoder and student, and every vector is in the cache. Each row starts a fresh copy after
one change. The first ranking is the first that gives the page a suggestion; from nothing, its model has
learnt only a few of the answers. The page's memory is the server's and the trainer's together. Preparing the
project takes minutes, and `--work` keeps it and its vectors for the next run. It needs Linux.
"""

import argparse
import os
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from driving import command, peak_memory, serving, visiting
from pools import Pool
from timing import duration

from dreamlabel import Project
from dreamlabel.project.learning.kept_student import NAME
from dreamlabel.store.store import Store

OPEN, ADDED, NEW_ANSWERS = 5000, 1500, 20


def answer_more(project, pool):
    for id in range(pool.size - ADDED - NEW_ANSWERS, pool.size - ADDED):
        project.answer(str(id), pool.answer(id))


def add(project, pool):
    project.add([{"id": str(id), "text": pool.text(id)} for id in range(pool.size - ADDED, pool.size)])


def forget(project, pool):
    with Store.open(project.folder) as store:
        store.settings.keep_weights(NAME, b"")


CHANGES = {
    "restart": lambda project, pool: None,
    "answers": answer_more,
    "add": add,
    "rename": lambda project, pool: project.rename_label("LOC", "place"),
    "merge": lambda project, pool: project.merge_label("MISC", "ORG"),
}


def prepared(work, pool, answers):
    if not (folder := work / f"project-{answers}").exists():
        with TemporaryDirectory(dir=work) as scratch:
            with Project.create(Path(scratch, "project"), "spans", pool.labels) as project:
                project.add(pool.write(Path(scratch, "pool.jsonl"), pool.size - ADDED, answers))
                project.encode()
                project.backup(Path(scratch, "larger"))
            with Project.open(Path(scratch, "larger")) as larger:
                add(larger, pool)
                larger.encode()
            project.folder.rename(folder)
    command("ask", folder, "-o", work / "question.jsonl")  # learns and compiles what it has to
    return folder


def page(folder, pool):
    began = time.perf_counter()
    with serving(folder) as (server, address), visiting(address, pool) as person:
        person.wait_until(lambda screen: screen["question"]["suggestion"] is not None)
        first = time.perf_counter() - began
        person.wait_until(lambda screen: screen["trainer"] in ("assessing", "idle"))
        return first, time.perf_counter() - began, peak_memory(server.pid)


def ask(folder, pool):
    cost = command("ask", folder, "-o", folder.parent / "question.jsonl")
    return cost.seconds, cost.seconds, cost.peak


def measure(start, change, original, pool):
    with TemporaryDirectory() as scratch:
        with Project.open(folder := shutil.copytree(original, Path(scratch, "copy"))) as project:
            change(project, pool)
        return start(folder, pool)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", help="the data folder")
    parser.add_argument("parts", nargs="*", metavar="PART", help="by default all")
    parser.add_argument("--work", type=Path, metavar="FOLDER", help="by default a temporary one")
    parser.add_argument("--answers", type=int, default=10_000, metavar="N")
    parser.add_argument("--no-ask", action="store_true", help="only the page")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(CHANGES):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    pool = Pool(options.data, "spans", options.answers + OPEN + ADDED)
    changes = {"from nothing": forget} | {name: CHANGES[name] for name in options.parts or CHANGES}
    with TemporaryDirectory() as scratch:
        (work := (options.work or Path(scratch)).resolve()).mkdir(parents=True, exist_ok=True)
        os.environ["DREAMLABEL_CACHE"] = str(work / "vectors")
        original = prepared(work, pool, options.answers)
        print("| start | after | first ranking | all learnt | times quicker | peak memory | as a share |")
        print("|---" * 7 + "|")
        for start in [page] if options.no_ask else [page, ask]:
            peer = None
            for name, change in changes.items():
                first, whole, peak = found = measure(start, change, original, pool)
                peer = peer or found
                times = f"{duration(first)} | {duration(whole)} | {peer[1] / whole:.1f}"
                memory = f"{peak / 2**20:,.0f} MiB | {peak / peer[2]:.0%}"
                print(f"| {start.__name__} | {name} | {times} | {memory} |", flush=True)


if __name__ == "__main__":
    main()
