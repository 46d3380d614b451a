"""Files that are damaged, missing, or from a later version."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from dreamlabel import Project


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:8192] + bytes(len(data) - 8192),
        lambda data: data.replace(b"CREATE TABLE items", b"CREATE \xffABLE items"),
        lambda data: data.replace(b'task"classify"', b'task"classify '),
        lambda data: data.replace(b'"billing"', b'"billing '),
        lambda data: data.replace(b"parcel", b"par\xffel"),
    ],
)
def test_a_damaged_project_is_named_and_left_as_it_is(damage, folder, command):
    file = folder / "project.sqlite"
    file.write_bytes(before := damage(file.read_bytes()))
    for line in "export p --all -o out.csv", "backup p -o copy":
        assert "project.sqlite is damaged" in (refusal := command(line).refusal) and "backup" in refusal
    assert file.read_bytes() == before and list(Path().iterdir()) == [folder]


def test_no_command_touches_a_newer_project(folder, command):
    with closing(sqlite3.connect(folder / "project.sqlite")) as database:
        database.execute("PRAGMA user_version = 3")
    before = (folder / "project.sqlite").read_bytes()
    for line in "label p --port 0 --no-browser", "backup p -o copy", "labels p add new", "train p -o model":
        assert "newer dreamlabel. Upgrade" in command(line).refusal
    assert [path.read_bytes() for path in folder.glob("project*")] == [before]


@pytest.mark.parametrize("change", ["DROP TABLE names", "ALTER TABLE handouts DROP COLUMN time"])
def test_a_project_with_other_tables_is_refused_untouched(change, folder, command):
    with closing(sqlite3.connect(folder / "project.sqlite")) as database:
        database.execute(change)
    before = (folder / "project.sqlite").read_bytes()
    assert "its tables differ" in command("labels p add new").refusal
    assert [path.read_bytes() for path in folder.glob("project*")] == [before]


def test_the_log_of_a_deleted_project_is_not_played_into_a_new_one(folder, command):
    with Project.open(folder) as project:
        project.add_label("new")
        shutil.copytree(folder, "left", ignore=shutil.ignore_patterns("project.sqlite"))
    Path("in.txt").write_text("Hello\n")
    assert "part of an earlier project" in command("init left in.txt --task classify").refusal


def test_a_damaged_model_predicts_nothing_and_can_be_trained_again(folder, command):
    Path("in.txt").write_text("Where is my parcel?\n")
    for name, content in ("weights.safetensors", ""), ("model.json", "[" * 100_000):
        assert command("train p -o model").code == 0
        Path("model", name).write_text(content)
        assert "Train it again" in command("predict model in.txt -o out.csv").refusal
    assert not Path("out.csv").exists()


def test_a_cache_that_is_cut_or_deleted_in_mid_work_changes_no_vector(python):
    code = """
import os, shutil, threading
from pathlib import Path
from random import Random
from contextlib import suppress
import numpy as np
from dreamlabel.core.items import Passage
from dreamlabel.encoders import cache, load_encoder

def spoil(rng):
    while not done.wait(0.003):
        for file in Path("cache").glob("*.sqlite"):
            with suppress(OSError):
                os.truncate(file, rng.randrange(file.stat().st_size + 1))
                spoilt.append(file)
                if rng.random() < 0.2:
                    shutil.rmtree("cache")

os.environ["DREAMLABEL_CACHE"], done, spoilt = "cache", threading.Event(), []
encoder, passages = load_encoder("offline", by_word=False), [Passage(f"text {n}") for n in range(40)]
fresh, behind = encoder.encode(passages).values, cache.CachedEncoder(encoder)
(spoiler := threading.Thread(target=spoil, args=[Random(0)])).start()
while len(spoilt) < 50:
    assert np.array_equal(behind.encode(passages).values, fresh)
done.set()
spoiler.join()
for _ in range(2):
    behind.encode(passages)
assert not behind.missing(passages)
"""
    assert python(code)[:3] == (0, "", "")
