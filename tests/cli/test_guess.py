from pathlib import Path

import pytest
from chat_server import ChatServer


@pytest.fixture(autouse=True)
def notes(run, empty_working_folder):
    Path("notes.csv").write_text("id,text\n" + "".join(f"t{at},Note number {at}\n" for at in range(6)))
    run("init", "notes", "notes.csv", "--task", "classify", "--labels", "odd,even", "--encoder", "offline")


def test_each_kind_of_source_is_added_listed_and_removed(run):
    Path("old.csv").write_text("id;said\nt0;even\nt1;odd\n")
    Path("odd.txt").write_text("1\n3\n5\n")
    Path("rules.txt").write_text("Zero is even.")
    assert (
        "guesses on 2 texts as the source old"
        in run("guess", "notes", "--from", "old.csv", "--label", "said").out
    )
    assert "3 patterns" in run("guess", "notes", "--patterns", "odd.txt").out
    with ChatServer(lambda asked: {"label": "odd"}) as server:
        run("guidelines", "notes", "--from", "rules.txt")
        done = run("guess", "notes", "--llm", "small", "--base-url", server.url, "--limit", 4)
    assert "Sending 4 texts to http://127.0.0.1" in done.err and "Tokens: " in done.out
    assert all("Zero is even." in asked.instructions for asked in server.asked)
    assert "small   llm" in run("status", "notes").out
    run("guess", "notes", "--remove", "old")
    listed = [(each["name"], each["guesses"]) for each in run("status", "notes", "--json").json["sources"]]
    assert listed == [("odd", None), ("small", 4)]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "name one of"),
        (["--from", "notes.csv"], "has no guess about these texts"),
        (["--from", "notes.csv", "--limit", "5"], "are for --llm"),
        (["--patterns", "notes.csv", "--sheet", "2"], "--sheet is for --from"),
        (["--remove", "old"], "has no guesses"),
        (["--llm", "small", "--base-url", "http://127.0.0.1:9/v1", "--limit", "0"], "at least 1"),
    ],
)
def test_bad_input_changes_nothing(run, refused, words, cause):
    assert cause in refused("guess", "notes", *words)
    assert run("status", "notes", "--json").json["sources"] == []


def test_an_import_of_guesses_is_listed_and_taken_back(run):
    Path("texts.csv").write_text("id,text\na,One\nb,Two\n")
    Path("old.csv").write_text("id,text,label,predicted\na,One,odd,true\n")
    run("init", "job", "texts.csv", "--task", "classify", "--labels", "even,odd", "--encoder", "offline")
    run("add", "job", "old.csv")
    assert [row["guesses"] for row in run("imports", "job", "--json").json] == [0, 1]
    assert "with guesses on 1 text" in run("remove", "job", "--import", "old.csv").out
    assert "old" not in run("status", "job").out.split()
