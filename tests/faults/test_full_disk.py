"""A limit on the size of the files that a process writes stands in for a full disk."""

import json
import resource
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from dreamlabel import Model, Project

ROOM = 33_000  # bytes in a file: enough to open a project
ADVICE = "Make room"


def everything():
    kept = (path for path in Path().rglob("*") if not path.name.endswith(("-wal", "-shm")))
    return {path: path.is_file() and path.read_bytes() for path in kept}


def set_room(pid, size):
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


@pytest.mark.parametrize(
    ("line", "room"),
    [
        ("init new more.jsonl --task classify --encoder offline", 200_000),
        ("add p more.jsonl", ROOM),
        ("add p more.jsonl", 0),
        ("answer p answers.jsonl", ROOM),
        ("backup p -o new", ROOM),
    ],
)
def test_a_command_that_finds_no_room_changes_nothing(line, room, folder, tickets, command):
    more = [{"text": f"{number} {row['text'] * 9}"} for number, row in enumerate(tickets)]
    for name, rows in ("more.jsonl", more), ("answers.jsonl", tickets[30:100]):
        Path(name).write_text("\n".join(map(json.dumps, rows)))
    before = everything()
    refusal = command(line, FSIZE=room).refusal
    assert ADVICE in refusal and ".dreamlabel-" not in refusal
    Project.open(folder).close()  # which moves anything that was committed into the main file
    assert everything() == before
    assert command(line).code == 0


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.csv.gz", "out.xlsx", "out.parquet"])
def test_an_export_that_finds_no_room_leaves_the_earlier_one(name, folder, rng, command):
    with Project.open(folder) as project:
        project.add([rng.bytes(500).hex() for _ in range(100)])
    assert command(f"export p -o {name}").code == 0
    before = everything()
    refusal = command(f"export p --all -o {name}", FSIZE=ROOM).refusal
    assert name in refusal and ADVICE in refusal
    assert everything() == before


def test_training_that_finds_no_room_leaves_the_earlier_model(folder, command):
    assert command("train p -o model").code == 0
    with Project.open(folder):  # so that only the model's files have to grow
        refusal = command("train p -o model", FSIZE=5000).refusal
    assert "model" in refusal and ADVICE in refusal
    assert len(Model.load("model").predict(["Where is my parcel?"])) == 1


def test_a_full_cache_costs_only_time(python):
    code = """
import os
import numpy as np
from dreamlabel.core.items import Passage
from dreamlabel.encoders import cache, load_encoder
os.environ["DREAMLABEL_CACHE"] = "cache"
encoder, passages = load_encoder("offline", by_word=False), [Passage(f"text {n}") for n in range(600)]
behind = cache.CachedEncoder(encoder)
assert np.array_equal(behind.encode(passages).values, encoder.encode(passages).values)
assert cache.cached_arrays("key", lambda: {"table": np.ones(50_000)})["table"].sum() == 50_000
print(len(behind.missing(passages)), flush=True)
"""
    assert python(code, FSIZE=ROOM)[:3] == (0, "600\n", "")
    assert python(code)[:3] == (0, "0\n", "")


@pytest.mark.browser
def test_the_page_keeps_an_answer_until_there_is_room(folder, serve, answers, chromium_path):
    server, before = serve(), answers()
    pid = server.process.pid
    [trainer] = map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())

    def await_trainer(state):
        deadline = time.monotonic() + 120
        while (now := server.screen()["trainer"]) != state:
            assert now != "failed" and time.monotonic() < deadline
            time.sleep(0.05)

    set_room(trainer, 0)
    await_trainer("waiting")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        page = playwright.chromium.launch(executable_path=chromium_path, args=flags).new_page()
        page.goto(server.url)
        page.locator("#card").wait_for()
        screen, banner = server.screen(), page.locator("#unreachable")
        set_room(pid, 0)
        page.keyboard.press("1")
        expect(banner).to_contain_text("Not saved yet")
        page.reload()
        expect(banner).to_contain_text(ADVICE)
        assert answers() == before

        for process in pid, trainer:
            set_room(process, resource.RLIM_INFINITY)
        expect(page.locator("#message")).to_contain_text("is now saved")
        expect(banner).to_be_hidden()
        assert answers() == before | {screen["question"]["id"]: screen["labels"][0]}
        with page.expect_response("**/api/answer"):
            page.keyboard.press("2")
    assert len(answers()) == len(before) + 2
    await_trainer("idle")
