import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from dreamlabel import DreamlabelError, Project
from dreamlabel.store import database


def dump(folder):
    with closing(sqlite3.connect(f"{folder}/project.sqlite")) as connection:
        return list(connection.iterdump()), connection.execute("PRAGMA journal_mode").fetchone()


def test_a_backup_is_the_whole_project_without_the_links(folder, tickets, command):
    with Project.open(folder) as project:
        secret = project.add_annotator("ana")
        project.answer(tickets[50]["id"], "billing", annotator="ana")  # still only in the log
        project.rename_label("billing", "money")
        assert command("backup p -o backups/monday").out.endswith("100 items, 31 answered.\n")
    [file] = Path("backups/monday").iterdir()
    assert secret.encode() not in file.read_bytes()
    assert dump("backups/monday") == dump(folder)
    with Project.open("backups/monday") as copy:
        copy.answer(copy.ask(1)[0].id, "money", annotator="ana")
        assert len(copy.answers()) == 32


def test_a_backup_is_of_one_moment_and_holds_up_nobody(folder, tickets, answers, monkeypatch):
    monkeypatch.setattr(database, "_COPY_STEP", 2)
    before, waiting = answers(), tickets[30:100]
    with Project.open(folder) as project:
        project.progress = lambda *_: project.answer(waiting.pop()["id"], "billing")
        project.backup("copy")
    assert answers("copy") == before and len(answers()) > len(before) + 10


@pytest.mark.parametrize("target", ["p", "link", "other", "other/project.sqlite", "notes", "left", "."])
def test_a_backup_replaces_nothing(target, folder, command):
    Project.create("other").close()
    Path("link").symlink_to("other")
    for file in Path("notes/mine.txt"), Path("left/project.sqlite-wal"):
        file.parent.mkdir()
        file.write_text("mine")
    before = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
    assert "new" in command(f"backup p -o {target}").refusal
    assert {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")} == before


def test_a_project_that_appears_during_a_backup_is_not_replaced(folder, answers):
    with Project.open(folder) as project, pytest.raises(DreamlabelError, match="a project already"):
        project.progress = lambda stage, *_: stage == "Checking" and Project.create("copy").close()
        project.backup("copy")
    assert answers("copy") == {}


@pytest.mark.parametrize("part", ["id", "answer"])
def test_a_damaged_project_makes_no_backup(part, folder, tickets, command):
    file = folder / "project.sqlite"
    old = (tickets[3]["id"] if part == "id" else json.dumps(tickets[3]["label"]) + "import").encode()
    file.write_bytes(file.read_bytes().replace(old, b"~" + old[1:], -1))
    assert "p/project.sqlite is damaged" in command("backup p -o copy").refusal
    assert not Path("copy").exists()


def test_odd_columns_do_not_pass_for_damage(folder):
    with Project.open(folder) as project:
        project.add([{"text": "odd", "a": float("nan"), "b": [float("inf"), 10**400], "c": "😀"}])
        project.backup("copy")
    assert dump("copy") == dump(folder)
