"""A project of the first release is brought up to date whole, or stays as it was."""

import shutil
import signal
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from dreamlabel import Project
from dreamlabel.store import migrations, schema

ARCHIVE = Path(__file__).parents[1] / "release/formats/1.zip"
STATEMENTS = migrations.STEPS[1].count(";") + 2


@pytest.fixture
def old():
    with zipfile.ZipFile(ARCHIVE) as packed:
        Path("p").mkdir()
        Path("p/project.sqlite").write_bytes(packed.read("projects/classify/project.sqlite"))
    return dump("p")


def query(folder, sql):
    with closing(sqlite3.connect(Path(folder, "project.sqlite"))) as database, database:
        return database.execute(sql).fetchall()


def dump(folder):
    with closing(sqlite3.connect(Path(folder, "project.sqlite"))) as database:
        return database.execute("PRAGMA user_version").fetchone()[0], list(database.iterdump())


def layout(folder):
    """Each table's columns and each index, however their statements were spaced."""
    columns = "SELECT tbl_name, each.* FROM sqlite_master, pragma_table_xinfo(sqlite_master.name) AS each"
    keys = "SELECT tbl_name, each.* FROM sqlite_master, pragma_foreign_key_list(sqlite_master.name) AS each"
    others = "SELECT name, tbl_name, sql FROM sqlite_master WHERE type != 'table'"
    return [set(query(folder, sql)) for sql in (columns, keys, others)]


def test_the_result_has_a_new_projects_tables_and_the_earlier_file_is_kept(old):
    Project.open("p").close(), Project.create("new", encoder="offline").close()
    assert layout("p") == layout("new") and dump("p")[0] == schema.FORMAT_VERSION
    assert dump("p/backups/format-1") == old
    assert [path.stat().st_mode & 0o077 for path in Path("p").rglob("project.sqlite")] == [0, 0]


def test_its_folder_becomes_the_owners_alone(old):
    Path("p").chmod(0o755), Project.open("p").close()
    assert Path("p").stat().st_mode & 0o777 == 0o700


def test_an_earlier_rename_can_be_undone_and_the_totals_are_those_of_a_count(old):
    with Project.open("p") as project:
        before = project.summary()
        with project._store.transaction():
            project._store.recorder.rebuild()
        assert project.summary() == before
        assert [project.undo(), project.undo(), project.labels] == ["t2", "mail", ["money", "mail"]]
        assert project.answers()["t1"].value == "mail"


@pytest.mark.parametrize("after", [0, 3, 8, STATEMENTS // 2, STATEMENTS - 1, STATEMENTS])
def test_a_kill_at_any_step_leaves_the_earlier_format(old, python, answers, after):
    code = f"""
import os
from dreamlabel.store import migrations
steps, migrate = iter(range({after}, -1, -1)), migrations.migrate
def dying(run, version):
    migrate(lambda sql: run(sql) if next(steps) else os.kill(os.getpid(), 9), version)
    os.kill(os.getpid(), 9)
migrations.migrate = dying
main(["status", "p"])
"""
    assert python(code).code == -signal.SIGKILL
    assert dump("p") == old
    assert answers().keys() == {"t0", "t1", "t2", "t4"}


def test_a_disk_that_fills_at_any_point_leaves_one_format_or_the_other(old, command, answers):
    shutil.copytree("p", "start")
    versions = set()
    for room in range(0, 400_000, 33_000):
        shutil.rmtree("p"), shutil.copytree("start", "p")
        if (ending := command("history p", FSIZE=room)).code:
            assert "Make room" in ending.refusal and dump("p") == old
        versions.add(dump("p")[0])
        assert answers().keys() == {"t0", "t1", "t2", "t4"}
    assert versions == {1, schema.FORMAT_VERSION}


def test_a_damaged_project_of_the_first_release_is_recovered(old, command, answers):
    [(page,)] = query("p", "SELECT rootpage FROM sqlite_master WHERE name = 'history'")
    with Path("p/project.sqlite").open("r+b") as file:
        file.seek(4096 * (page - 1)), file.write(bytes(4096))
    assert "dreamlabel recover" in command("export p").refusal
    assert command("recover p -o new").code == 0
    assert answers("new") == {"t0": "money", "t1": "post", "t2": "post", "t4": "money"}
