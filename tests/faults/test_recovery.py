"""Backups that nobody asked for, getting work out of a damaged project, and reading a read-only one."""

import os
import shutil
import time
from pathlib import Path

import pytest

from dreamlabel import DreamlabelError, Project
from dreamlabel.serving.service import Service
from dreamlabel.store import backup

PAGE = 4096


def backups():
    return [file.parent for file in backup.every_backup(Path("p"))]


def answer(id, label="billing"):
    with Project.open("p") as project:
        project.answer(id, label)


def grow_old(seconds):
    for file in backup.every_backup(Path("p")):
        os.utime(file, (then := file.stat().st_mtime - seconds, then))


def zero(page, folder="p"):
    with Path(folder, "project.sqlite").open("r+b") as file:
        file.seek(PAGE * page), file.write(bytes(PAGE))


def test_backups_roll_and_keep_some_that_are_older(folder, tickets, answers):
    for row in tickets[30:36]:
        answer(row["id"])
    assert [len(answers(each)) for each in backups()] == [36, 30]
    for row in tickets[36:41]:
        grow_old(backup.APART + 1), answer(row["id"])
    assert [len(answers(each)) for each in backups()] == [41, 40, 39]
    assert not list(folder.glob("backups/*/backups"))


def test_backups_are_bounded_in_size_and_a_large_project_waits_between_them(folder, tickets, monkeypatch):
    monkeypatch.setattr(backup, "MOST_BYTES", (folder / "project.sqlite").stat().st_size * 1.5)
    for row in tickets[30:33]:
        grow_old(backup.APART + 1), answer(row["id"])
    assert len(kept := backups()) == 1
    monkeypatch.setattr(backup, "_SMALL", -(10**9))
    answer(tickets[33]["id"])
    assert backups() == kept


def test_a_backup_that_fails_does_not_fail_the_answer(folder, tickets, answers):
    shutil.rmtree(folder / "backups"), (folder / "backups").touch()
    answer(tickets[30]["id"])
    assert len(answers()) == 31


def test_a_server_makes_backups_as_it_runs(folder, tickets, answers, monkeypatch):
    monkeypatch.setattr("dreamlabel.serving.service.BACKUP_SECONDS", 0.01)
    with Project.open(folder) as project, Service(project):
        project.answer(tickets[30]["id"], "billing")
        deadline = time.monotonic() + 60
        while len(backups()) < 2:
            assert time.monotonic() < deadline
            time.sleep(0.02)
    assert len(answers(backups()[0])) == 31


@pytest.mark.parametrize("has_backup", [True, False])
def test_whichever_page_is_lost_the_rest_comes_out_and_none_of_it_is_wrong(
    folder, tickets, answers, has_backup
):
    with Project.open(folder) as project:
        project.add(tickets[100:])
        for row in tickets[:60]:
            project.correct(row["id"], "returns")
    if not has_backup:
        shutil.rmtree(folder / "backups")
    whole, sound, found = answers(), (folder / "project.sqlite").read_bytes(), []
    for page in range(len(sound) // PAGE):
        (folder / "project.sqlite").write_bytes(sound), zero(page)
        damaged = (folder / "project.sqlite").read_bytes()
        try:
            report = Project.recover(folder, new := Path(f"new{page}"))
        except DreamlabelError as error:
            assert "cannot be recovered" in str(error) and not Path(f"new{page}").exists()
            found.append(0)
            continue
        got = answers(new)
        assert got.items() <= whole.items()
        assert got == whole or (report.gaps and not has_backup)
        assert (folder / "project.sqlite").read_bytes() == damaged
        with Project.open(new) as project:
            project.backup(f"checked{page}")
        found.append(len(got) / len(whole))
    assert sum(found) / len(found) >= (1 if has_backup else 0.85)


@pytest.mark.parametrize("has_backup", [True, False])
def test_whichever_page_is_lost_the_work_since_an_early_backup_stays(
    folder, tickets, answers, monkeypatch, has_backup
):
    monkeypatch.setattr(backup, "_SMALL", -(10**9))
    with Project.open(folder) as project:
        project.answer(tickets[50]["id"], "billing")
        project.rename_label("billing", "money"), project.merge_label("returns", "delivery")
        project.remove_label(project.labels[-1], confirmed=True)
        labels = project.labels
    if not has_backup:
        shutil.rmtree(folder / "backups")
    whole, sound, refusals, old = answers(), (folder / "project.sqlite").read_bytes(), 0, 0
    for page in range(len(sound) // PAGE):
        (folder / "project.sqlite").write_bytes(sound), zero(page)
        try:
            report = Project.recover(folder, new := Path(f"new{page}"))
        except DreamlabelError:
            refusals += 1
            continue
        old += report.has_old_settings
        assert answers(new) == whole or (report.gaps and not has_backup), page
        with Project.open(new) as project:
            assert project.labels == labels, page
    assert (old, refusals) == ((1, 0) if has_backup else (0, 1))  # the page of the settings


@pytest.mark.parametrize(
    "change",
    [
        lambda project: project.add_label("new"),
        lambda project: project.describe_label("billing", "about money"),
        lambda project: project.add_annotator("ana"),
        lambda project: project.configure(budget=100),
    ],
)
def test_a_change_of_settings_is_backed_up(folder, change):
    before = backups()
    with Project.open(folder) as project:
        change(project)
    assert backups()[0] not in before


def test_answers_since_the_last_backup_are_recovered_with_it(folder, tickets, command, answers, monkeypatch):
    monkeypatch.setattr(backup, "_SMALL", -(10**9))
    answer(tickets[50]["id"])
    whole, data = answers(), (folder / "project.sqlite").read_bytes()
    zero(data.index(tickets[50]["text"].encode()) // PAGE)
    assert "dreamlabel recover" in command("export p --all -o out.csv").refusal
    assert "came from its backups" in command("recover p -o new").out
    assert answers("new") == whole and "new or empty" in command("recover p -o .").refusal


def test_a_read_only_project_can_be_read_but_not_changed(folder, tickets, python, answers):
    with Project.open(folder) as project:  # copied while open, so that its last answer is in the log
        project.answer(tickets[30]["id"], "billing")
        shutil.copytree(folder, "archive", ignore=shutil.ignore_patterns("*-shm", "backups"))
    for path in *Path("archive").iterdir(), Path("archive"):
        path.chmod(0o555)
    before = {path: path.read_bytes() for path in Path("archive").iterdir()}

    def as_a_user(line):
        # Root may write anywhere, so permissions are judged as they would be for anyone else.
        return python(
            "import os\nos.access = lambda path, mode: not mode & os.W_OK or os.stat(path).st_mode & 0o200"
            f"\nmain({line.split()})"
        )

    for line in "status archive", "history archive", "review archive", "export archive --predict -o all.csv":
        assert as_a_user(line).code == 0
    assert as_a_user("backup archive -o copy").code == 0 and len(answers("copy")) == 31
    for line in (
        "labels archive add new",
        "ask archive",
        "answer archive all.csv",
        "label archive --no-browser",
    ):
        assert "read-only" in as_a_user(line).refusal
    assert {path: path.read_bytes() for path in Path("archive").iterdir()} == before
    Path("archive").chmod(0o700)


def test_commits_reach_the_drive_itself(folder):
    with Project.open(folder) as project:
        assert [project._store.database.value(f"PRAGMA {name}") for name in ("synchronous", "fullfsync")] == [
            2,
            1,
        ]
