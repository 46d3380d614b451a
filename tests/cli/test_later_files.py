"""A project and its models read later files as they read their own, and predictions line up with them."""

import csv
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from dreamlabel import Model
from dreamlabel.models.package.predict import Predictor
from dreamlabel.web.model_server import model_app

TICKETS = "key,title,body,queue\n" + "".join(
    f"k{at},{title},Please look into number {at} for me,{queue}\n"
    for at, (title, queue) in enumerate([("invoice refund", "billing"), ("parcel late", "delivery")] * 6)
)
LATER = "Key,Title,Body,Queue\nn1,parcel late,Please look,delivery\nn2,invoice refund,Please look,billing\n"
FLAGS = ("--text", "title", "--text", "body", "--id", "key", "--label", "queue")


@pytest.fixture
def tickets(init, write):
    init(TICKETS, *FLAGS, name="in.csv")
    write("later.csv", LATER)


def test_a_project_and_its_model_remember_the_columns(tickets, run, refused, write):
    run("train", "p", "-o", "model", "--no-tune")
    assert "joined the columns title and body" in Path("model/card.md").read_text()
    write("lacking.csv", "key,body\nn3,Please look\n")
    for source in "p", "model":
        rows = run("predict", source, "later.csv").rows
        assert [(row["id"], row["text"], row["label"]) for row in rows] == [
            ("n1", "parcel late\n\nPlease look", "delivery"),
            ("n2", "invoice refund\n\nPlease look", "billing"),
        ]
        assert run("evaluate", source, "later.csv", "--json").json["score"] == 1
        for command in "predict", "evaluate":
            assert "lacks 'title'" in refused(command, source, "lacking.csv")
        assert run("predict", source, "lacking.csv", "--text", "body").rows[0]["id"] == "n3"
        assert run("predict", source, write("lines.txt", "parcel late\n")).rows[0]["label"] == "delivery"
    assert "--text body" in refused("add", "p", "lacking.csv")
    run("add", "p", "later.csv")
    last = run("export", "p").rows[-1]
    assert (last["id"], last["text"], last["label"]) == ("n2", "invoice refund\n\nPlease look", "billing")


def test_joined_columns_are_exported_apart_and_come_back(tickets, run):
    first = run("export", "p").bare_rows[0]
    assert (first["title"], first["body"]) == ("invoice refund", "Please look into number 0 for me")
    run("export", "p", "-o", "out.csv")
    assert "Added 0 items" in run("add", "p", "out.csv").out
    run("export", "p", "-o", "out.csv")
    run("predict", "p", "later.csv", "-o", "said.csv")
    assert run("predict", "p", "said.csv").rows[0]["text"] == "parcel late\n\nPlease look"


def test_answers_are_matched_by_the_remembered_id(tickets, run, write):
    run("answer", "p", write("fixed.csv", "key,queue\nk0,delivery\n"))
    assert run("export", "p").rows[0]["label"] == "delivery"


def test_each_kind_of_file_is_read_as_its_like_was(tickets, run, write):
    run("add", "p", write("mail.csv", "subject,text\nhello there,wrong one\n"), "--text", "subject")
    run("add", "p", write("more.csv", "subject,text\ngood day,wrong two\n"), "later.csv")
    texts = [row["text"] for row in run("export", "p", "--all").rows]
    assert texts[-3:-1] == ["good day", "parcel late\n\nPlease look"]


@pytest.mark.parametrize(
    ("first", "flags", "later", "text"),
    [
        ("a^b\nx^one\n", ["--separator", "^", "--text", "b"], "a^b\nlonger than it^two\n", "two"),
        ("first,a long one\n", ["--no-header", "--text", "1"], "two,the longer one\n", "two"),
        ("text\ncafé\n".encode("cp850"), ["--encoding", "cp850"], "text\nthé\n".encode("cp850"), "thé"),
        ("text\ncafé\n".encode("cp850"), ["--encoding", "cp850"], "text\nthé\n", "thé"),
        ("review,n\none,1\n", ["--text", "review"], "text\ntwo\n", "two"),
        ("text\none\n", [], "message\ntwo\n", "two"),
    ],
)
def test_what_else_is_remembered(init, run, write, first, flags, later, text):
    init(first, *flags, name="in.csv")
    run("add", "p", write("later.csv", later))
    assert run("export", "p", "--all").rows[-1]["text"] == text


def test_how_labels_were_given_is_remembered(init, run, write):
    init([{"text": "late", "labels": [1, 0]}], "--labels", "delivery,billing", task="multilabel")
    run("labels", "p", "add", "other")
    run("add", "p", write("more.jsonl", [{"text": "billed", "labels": [0, 1]}]))
    run(
        "add",
        "p",
        write("flags.csv", "text,other,billing\nodd,1,0\n"),
        "--label",
        "other",
        "--label",
        "billing",
    )
    assert [row["labels"] for row in run("export", "p").rows] == [["delivery"], ["billing"], ["other"]]
    run("export", "p", "-o", "out.csv", "--label-columns")
    Path("out.csv").write_text(Path("out.csv").read_text().replace("late,1,0,0", "late,1,1,0"))
    run("answer", "p", "out.csv")
    assert run("export", "p").rows[0]["labels"] == ["delivery", "billing"]


def test_how_spans_were_given_is_remembered_unless_a_file_shows_otherwise(init, run, write):
    init([{"text": "Mila ran", "spans": [[0, 3, "PER"]]}], "--inclusive-ends", task="spans")
    run("add", "p", write("more.jsonl", [{"text": "Dara ran", "spans": [[0, 3, "PER"]]}]))
    run("add", "p", write("usual.jsonl", [{"text": "Emil ran", "spans": [[0, 4, "PER"]]}]))
    run("add", "p", write("a.conll", "Anna O B-PER\n"), "--label", "2")
    run("add", "p", write("b.conll", "Bodo O B-PER\n"))
    assert [[span["end"] for span in row["spans"]] for row in run("export", "p").rows] == [[4]] * 3 + [[]] * 2


def test_chosen_columns_are_shown_with_a_question(init, run, refused):
    from dreamlabel import Project

    content = "text,Shop,day\nso late,Oslo,\n"
    Path("in.csv").write_text(content)
    assert "Shop" in refused("init", "p", "in.csv", "--task", "classify", "--show", "shops")
    init(content, "--show", "shop", "--show", "day", "--labels", "a,b", name="in.csv")
    with Project.open("p") as project:
        assert project.ask(1)[0].shown == {"Shop": "Oslo"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "parcel late\n\ninvoice refund\n"),
        ("a.txt", "parcel late\n \t\ninvoice refund\n"),
        ("a.csv", "text\nparcel late\n\ninvoice refund\n"),
        ("a.csv", 'text\nparcel late\n""\ninvoice refund\n'),
        ("a.csv", "text,n\nparcel late,1\n,2\ninvoice refund,3\n\n"),
        ("a.csv", "text,n\nparcel late,1\n,\ninvoice refund,3\n"),
        ("a.jsonl", '{"text": "parcel late"}\n{"text": null}\n{"text": "invoice refund"}\n'),
        ("a.json", '[{"text": "parcel late"}, {}, {"text": "invoice refund"}]'),
        (
            "a.json",
            '[{"data":{"text":"parcel late"}},{"data":{"text":""}},{"data":{"text":"invoice refund"}}]',
        ),
    ],
)
def test_a_row_comes_out_for_each_row_in(init, gold, run, write, name, content):
    init(gold("classify"))
    assert "no label: 1" in run("predict", "p", write(name, content), "-o", "out.csv").err
    with Path("out.csv").open(newline="") as file:
        assert [row["label"] for row in csv.DictReader(file)] == ["delivery", "", "billing"]


@pytest.mark.parametrize("task", ["multilabel", "spans", "tags"])
def test_an_empty_text_has_a_row_in_every_task(init, gold, run, write, task):
    init(gold(task), task=task)
    for ending in "jsonl", "xlsx", "parquet":
        run("predict", "p", write("a.txt", "\nAna in Oslo\n\n"), "-o", f"out.{ending}")
        assert [row["text"] for row in run("predict", "p", f"out.{ending}").rows] == ["", "Ana in Oslo", ""]


def test_one_odd_file_does_not_change_how_later_ones_are_read(tickets, run, write):
    run("add", "p", write("odd.csv", "id,text\nx,A note of its own\n"), "--text", "text")
    both = write("both.csv", "id,text,title,body\ny,A remark,parcel late,Please look\n")
    assert run("predict", "p", both).rows[0]["text"] == "parcel late\n\nPlease look"
    assert run("predict", "p", "odd.csv").rows[0]["text"] == "A note of its own"


def test_a_file_with_the_same_columns_has_its_labels_in_the_same_one(run, write):
    first = write("a.csv", "text,tags\nlate parcel,late\nbilled twice,billing\n")
    run("init", "p", first, "--task", "multilabel", "--label-separator", "/", "--encoder", "offline")
    run("add", "p", write("b.csv", "text,tags\nlate and billed,late/billing\n"))
    assert run("export", "p").rows[-1]["labels"] == ["late", "billing"]


def test_a_package_and_a_server_read_the_models_columns_and_label_no_blank_text(tickets, run):
    run("train", "p", "-o", "model", "--no-tune")
    run("package", "model", "-o", "shipped")
    rows = [{"title": "parcel late", "body": "Please look"}, {"title": "", "body": None}, "invoice refund"]
    client = TestClient(model_app(Model.load("model"), None), base_url="http://127.0.0.1:8000")
    served = client.post("/predict", json={"texts": rows}).json()["predictions"]
    for found in served, Predictor("shipped").predict(rows):
        assert [(row["text"], row["label"]) for row in found] == [
            ("parcel late\n\nPlease look", "delivery"),
            ("", None),
            ("invoice refund", "billing"),
        ]
