"""Several programs at one project."""

import shutil
import signal
import socket
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from dreamlabel import DreamlabelError, Project
from dreamlabel.project.creation import drafted
from dreamlabel.project.learning.working_set import WorkingSet


def test_one_server_at_a_time_and_commands_beside_it(folder, serve, command, answers, tickets):
    server = serve()
    Path("link").symlink_to(folder)
    for name in "p", "link":
        assert "served already" in command(f"label {name} --port 0 --no-browser").refusal

    question = server.screen()["question"]
    Path("more.txt").write_text("One more text\n")
    for line in "add p more.txt", "labels p rename billing money", "ask p -n 2", "backup p -o copy":
        assert command(line).code == 0
    assert server.answer(question, "billing").json()["texts"] == 101
    assert answers()[question["id"]] == "money"

    question = server.screen()["question"]
    with Project.open(folder) as importing, importing._store.transaction():
        reply = server.answer(question)
        assert reply.status_code == 503 and "another command is writing" in reply.json()["error"]
        assert server.screen()["question"]["id"] == question["id"]
    assert server.answer(question).json()["answers"] == 32

    server.process.kill()
    server.process.wait()
    assert serve().screen()["answers"] == 32


def test_a_command_waits_for_another_and_hears_ctrl_c_meanwhile(folder, command):
    with Project.open(folder) as other, ThreadPoolExecutor(1) as thread:
        with other._store.transaction():
            stopped = command("labels p add new", signal=signal.SIGINT, after=0.3)
            waiting = thread.submit(command, "labels p add newer")
            time.sleep(0.5)
            assert not waiting.done()
        assert (stopped.code, stopped.err, waiting.result().code) == (130, "", 0)
        assert other.labels[-1] == "newer" and "new" not in other.labels


def test_an_open_project_follows_a_change_of_encoder(folder):
    Path("words.txt").write_text("".join(f"{word} {at} 1 2\n" for at, word in enumerate(["my", "the", "I"])))
    with Project.open(folder) as project, Project.open(folder) as other:
        working = WorkingSet(project._store)
        working.prepare(project.progress, questions=1)
        other.use_encoder("words.txt")
        assert working.prepare(project.progress, questions=1).pool.encoder.name.endswith("words.txt")


def test_encode_follows_a_change_of_encoder(folder):
    Path("words.txt").write_text("my 0 1 2\nthe 1 1 2\n")
    with Project.open(folder) as project:
        project.encode()
        project.use_encoder("words.txt")
        Path("words.txt").unlink()
        with pytest.raises(DreamlabelError, match=r"words\.txt"):
            project.encode()


def test_a_project_that_was_made_meanwhile_is_not_replaced():
    with pytest.raises(DreamlabelError, match="a project already"), drafted(Path("p"), "classify", ["slow"]):
        Project.create("p", labels=["quick"]).close()
    with Project.open("p") as project:
        assert project.labels == ["quick"]


@pytest.mark.parametrize("lost", ["project.sqlite", "project.sqlite-wal"])
def test_no_answer_is_acknowledged_into_a_file_that_has_gone(lost, folder, tickets):
    with Project.open(folder) as project:
        shutil.copy(folder / lost, "copy")
        Path("copy").replace(folder / lost)
        with pytest.raises(DreamlabelError, match="moved, replaced or deleted"):
            project.answer(tickets[50]["id"], "billing")


def test_labelling_goes_on_without_the_hub(folder, serve, answers, tmp_path):
    with closing(sqlite3.connect(folder / "project.sqlite")) as database, database:
        database.execute("UPDATE settings SET value = '\"someone/model\"' WHERE name = 'encoder'")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{closed.getsockname()[1]}"
        server = serve(HF_ENDPOINT=hub, HF_HOME=str(tmp_path / "hub"), no_proxy="*", NO_PROXY="*")
        assert "answers are still saved" in "".join(server.process.stderr.readline() for _ in range(2))
    screen = server.answer(server.screen()["question"]).json()
    assert "--encoder offline" in screen["trainer_error"] and screen["question"]
    assert len(answers()) == 31
