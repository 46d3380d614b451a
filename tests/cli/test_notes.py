from pathlib import Path

import pytest

from dreamlabel import Project


@pytest.fixture
def project():
    with Project.create("job", labels=["spam", "ham"], encoder="offline") as project:
        project.add([{"id": "a", "text": "Win now", "label": "spam"}, {"id": "b", "text": "Lunch?"}])
        yield project


def test_guidelines_are_set_shown_and_cleared(project, run, refused):
    Path("how.txt").write_text("Réclames are spam.\nSo are chain letters.\n", "utf-16")
    Path("long.txt").write_text("word " * 100_000)
    run("guidelines", "job", "--from", "how.txt")
    assert "long.txt is too long" in refused("guidelines", "job", "--from", "long.txt")
    assert "missing.txt" in refused("guidelines", "job", "--from", "missing.txt")
    assert run("guidelines", "job").out == "Réclames are spam.\nSo are chain letters.\n"
    run("guidelines", "job", "--clear")
    assert project.guidelines == run("guidelines", "job").out == ""


def test_notes_and_flags_are_set_and_listed(project, run, refused):
    run("note", "job", "a", "Or a joke?\nAsk Bo")
    run("note", "job", "b", "--flag")
    assert "--flag" in refused("note", "job", "a")
    assert [line.split() for line in run("notes", "job").out.splitlines()[1:]] == [
        ["b", "yes", "owner", "Lunch?"],
        ["a", "owner", "Win", "now", "Or", "a", "joke?", "Ask", "Bo"],
    ]
    for words, id in (["--flagged"], "b"), (["joke"], "a"):
        assert [each["id"] for each in run("notes", "job", *words, "--json").json] == [id]


def test_the_history_says_how_each_answer_came_about(project, run):
    project.answer("b", "ham"), project.correct("b", "spam"), project.note("b", "Odd", flag=True)
    assert [line.split("  ")[2:] for line in run("history", "job").out.splitlines()] == [
        ["imported", "a", "spam"],
        ["answer", "b", "ham"],
        ["review", "b", "spam"],
        ["note", "b", "'Odd', flagged"],
    ]
