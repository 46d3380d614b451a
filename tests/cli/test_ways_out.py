"""What an error message advises must work."""

from pathlib import Path

import pytest

from dreamlabel import Project

INIT = ("--task", "classify", "--labels", "spam,ham")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,text\n1,one\n1,two\n"),
        ("a.jsonl", '{"id": "1", "text": "one"}\n{"id": "1", "text": "two"}\n'),
    ],
)
def test_repeated_ids_can_be_numbered_afresh(name, content, run, refused):
    Path(name).write_text(content)
    assert "--id none" in refused("init", "p", name, *INIT)
    run("init", "p", name, *INIT, "--id", "none")
    rows = run("export", "p", "--all").rows
    assert [(row["id"], row["original_id"]) for row in rows] == [("item-1", "1"), ("item-2", "1")]


def test_a_project_whose_encoder_is_gone_can_change_to_offline(run, refused, tmp_path):
    Path("a.csv").write_text("text,label\nbuy now,spam\nsee you,ham\nhello,\n")
    run("init", "p", "a.csv", *INIT)
    with Project.open("p") as project:
        project._store.settings.encoder = str(tmp_path / "moved-away")
    assert "--encoder offline" in refused("ask", "p")
    assert [row["text"] for row in run("ask", "p", "--encoder", "offline").rows] == ["hello"]
    refused("ask", "p", "--encoder", "./no-such-folder")
    assert run("status", "p", "--json").json["encoder"] == "offline"


def test_a_filled_batch_is_not_overwritten_until_it_is_taken(run, refused):
    Path("a.csv").write_text("id,text\na,one\nb,two\n")
    run("init", "p", "a.csv", *INIT, "--encoder", "offline")
    run("ask", "p", "-o", "batch.csv")
    run("ask", "p", "-o", "batch.csv")
    Path("batch.csv").write_text(filled := "id,text,label\na,one,spam\nb,two,\n")
    assert "the project lacks its answer about 'a'" in refused("ask", "p", "-o", "batch.csv")
    assert Path("batch.csv").read_text() == filled
    run("answer", "p", "batch.csv")
    run("ask", "p", "-o", "batch.csv")
    assert "one" not in Path("batch.csv").read_text()
