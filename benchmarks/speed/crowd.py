"""Ten annotators at once, on a real server whose project has 10,000 answers.

python benchmarks/speed/crowd.py DATA [classify spans]

The encoder is the offline one, whose vectors are wider than the default's, so fits are no quicker.
People start once it has learnt the answers, while it is assessing them. A question is unranked if the
trainer's queue had run dry. One answer in ten gets a second opinion. The last column is the server's
processor time for an answer.
"""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import psutil
from driving import peak_memory, serving, visiting
from pools import SETS, Pool
from timing import duration, run

from dreamlabel import Project
from dreamlabel.loop.audit import AUDIT
from dreamlabel.project import actions, overlap
from dreamlabel.store.action import Action
from dreamlabel.store.origins import OVERLAP
from dreamlabel.store.store import Store

TEXTS, ANSWERS, OVERLAP_SHARE = 30_000, 10_000, 0.1
NAMES = [f"annotator {number}" for number in range(1, 11)]
PACES = {"every 3 s": (3, 30), "flat out": (0, 10)}  # seconds for an answer, and in all


class Turn(NamedTuple):
    time: float
    wait: float
    chosen_by: str


def make_project(folder, pool):
    """Returns the secret of each one's link."""
    with Project.create(folder / "project", pool.task, pool.labels, encoder="offline") as project:
        project.add(pool.write(folder / "pool.jsonl"))
        secrets = [project.add_annotator(name) for name in NAMES]
        project.configure(overlap=OVERLAP_SHARE)
    with Store.open(folder / "project") as store:

        def answer(stored, chosen_by, name):
            value = actions.check(store, stored, pool.answer(stored.id), None).value
            store.recorder.record(Action(stored, value, None, chosen_by, name, 3.0))

        with store.transaction():
            for id in range(ANSWERS):
                answer(store.items.named(id), "dream" if id % 10 else AUDIT, NAMES[id // 10 % len(NAMES)])
            for name in NAMES:
                for row in list(overlap.due(store, name)):
                    answer(store.items.at(row.item), OVERLAP, name)
    return secrets


def work(link, pool, pause, seconds):
    rng, turns, end = Random(link), [], time.perf_counter() + seconds
    with visiting(link, pool) as person:
        while time.perf_counter() < end:
            time.sleep(taken := pause * rng.uniform(0.5, 1.5))
            wait = person.answer(taken or 1.0)
            turns.append(Turn(time.perf_counter(), wait, person.screen["question"]["chosen_by"]))
    return turns, person.given


def describe(turns):
    waits = np.quantile([turn.wait for turn in turns], [0.5, 0.95, 1])
    picks = sorted(turn for turn in turns if turn.chosen_by not in (AUDIT, OVERLAP))
    ranked = [turn.time for turn in picks if turn.chosen_by != "random"]
    longest = np.diff([picks[0].time, *ranked, picks[-1].time]).max()
    return [
        f"{len(turns):,}",
        *map(duration, waits),
        f"{1 - len(ranked) / len(picks):.0%}",
        duration(longest),
    ]


def check_none_lost(folder, given):
    with Store.open(folder) as store:
        for request, body in given.items():
            row = store.history.with_request(request)
            sent = store.task.check(
                body["value"], body["ranges"], store.items.at(row.item).item, store.label_set()
            )
            assert (store.items.at(row.item).id, row.value) == (body["id"], sent.value)


def crowd(task, data):
    pool, given = Pool(data, task, TEXTS), {}
    with TemporaryDirectory() as scratch:
        secrets = make_project(Path(scratch), pool)
        with serving(folder := Path(scratch, "project")) as (server, address):
            began, server_process = time.perf_counter(), psutil.Process(server.pid)
            with visiting(address, pool) as owner:
                owner.wait_until(lambda screen: screen["trainer"] in ("assessing", "idle"))
            print(f"\n{task}: the trainer learnt the answers in {duration(time.perf_counter() - began)}.\n")
            print("| pace | answers | median | 95% | worst | unranked | longest with none ranked | server |")
            print("|---" * 8 + "|")
            for pace, (pause, seconds) in PACES.items():
                links, turns = [f"{address}for/{secret}/" for secret in secrets], []
                used = sum(server_process.cpu_times()[:2])
                with ThreadPoolExecutor(len(links)) as people:
                    for own, sent in people.map(
                        partial(work, pool=pool, pause=pause, seconds=seconds), links
                    ):
                        turns, given = turns + own, given | sent
                each = duration((sum(server_process.cpu_times()[:2]) - used) / len(turns))
                print("|", " | ".join([pace, *describe(turns), each]), "|", flush=True)
            peak = peak_memory(server.pid)
        check_none_lost(folder, given)
    print(
        f"\nAll {len(given):,} answers are in the project. Server and trainer took {peak / 2**20:,.0f} MiB."
    )


if __name__ == "__main__":
    run(__doc__, {task: partial(crowd, task) for task in SETS})
