"""Labelling the rest at a known precision, from the project to the package and the server."""

import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from fastapi.testclient import TestClient
from topics import answer_questions, texts_about

from dreamlabel import Model, Project
from dreamlabel.core.precision import Cut, questions_needed
from dreamlabel.web.model_server import model_app

LABELS = ["billing", "delivery", "account"]
TRUTH, NEW = texts_about(LABELS, 400, muddled=0.3), texts_about(LABELS, 600, seed=1, muddled=0.3)
STRANGE = [f"{text} refund" for text in texts_about(["garden"], 50, muddled=0)]


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught") / "p"
    with Project.create(folder, labels=LABELS, encoder="offline", strategy="margin") as project:
        project.add(list(TRUTH))
        answer_questions(project, TRUTH, 100, audit=True)
    return folder


@pytest.fixture
def project(taught):
    Path("new.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in [*NEW, *STRANGE]))
    return shutil.copytree(taught, "p")


def test_what_is_sure_has_the_precision_wherever_the_model_runs(project, run):
    run("train", project, "-o", "model", "--no-tune")
    result = run("predict", "model", "new.jsonl", "--precision", 0.95)
    sure = [row["sure"] for row in result.rows]
    is_right = np.array([row["label"] == NEW.get(row["text"]) for row in result.rows])
    assert is_right[:600].mean() < 0.85
    assert is_right[sure].mean() >= 0.95
    assert sum(sure) > 180
    assert not any(sure[600:])
    assert "of texts are sure" in result.err
    assert "sure" not in run("predict", "model", "new.jsonl").rows[0]
    assert [row["sure"] for row in run("predict", project, "new.jsonl", "--precision", 0.95).rows] == sure

    run("package", "model", "-o", "shipped")
    command = [sys.executable, "shipped/predict.py", "--precision", "0.95"]
    printed = subprocess.run(command, input=Path("new.jsonl").read_bytes(), capture_output=True, check=True)
    assert [json.loads(line)["sure"] for line in printed.stdout.splitlines()] == sure
    client, texts = (
        TestClient(model_app(Model.load("model"), precision=0.95), "http://localhost"),
        [*NEW, *STRANGE],
    )
    assert [
        row["sure"] for row in client.post("/predict", json={"texts": texts}).json()["predictions"]
    ] == sure
    strict = client.post("/predict", json={"texts": texts, "precision": 0.9999}).json()
    assert not any(row["sure"] for row in strict["predictions"])
    assert "cannot support" in strict["promise"]
    assert client.post("/predict", json={"texts": texts, "precision": 1.5}).status_code == 400


def test_only_the_unsure_are_asked_until_the_whole_pool_is_labelled(project, run):
    run("settings", project, "--precision", 0.9)
    with Project.open(project) as opened:
        asked = answer_questions(opened, TRUTH, 300, batch=30)
    assert 30 < len(asked) < 200
    assert "the rest is sure at a precision of 90%" in run("ask", project).err
    rows = [
        row for row in run("export", project, "--predict", "--precision", 0.9).rows if row.get("predicted")
    ]
    assert len(rows) == 300 - len(asked)
    assert all(row["sure"] for row in rows)
    assert np.mean([row["label"] == TRUTH[row["text"]] for row in rows]) >= 0.9


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.parquet", "out.jsonl"])
def test_the_mark_is_no_column_of_the_user_when_it_comes_back(project, run, name):
    run("export", project, "--predict", "--precision", 0.9, "-o", name)
    run("init", "again", name, "--task", "classify", "--encoder", "offline")
    assert run("status", "again", "--json").json["columns"] == []


def test_too_few_random_answers_promise_nothing_and_say_how_many_would(run, refused):
    with Project.create("p", labels=LABELS, encoder="offline", strategy="margin") as project:
        project.add(list(TRUTH))
        answer_questions(project, TRUTH, 60)
    result = run("export", "p", "--predict", "--precision", 0.8)
    assert not any(row.get("sure") for row in result.rows)
    assert "at least 14 more random questions" in result.err
    assert "above 0 and below 1" in refused("export", "p", "--predict", "--precision", 1.5, "-o", "out.csv")
    assert "needs --predict" in refused("export", "p", "--precision", 0.9)
    assert not Path("out.csv").exists()


def test_more_random_questions_are_needed_the_nearer_the_aim_is_to_the_estimate():
    cuts = [Cut(0.99, 0.5, 0.97, 0.92)]
    assert 0 < questions_needed(cuts, 0.94) < questions_needed(cuts, 0.96)
    assert questions_needed(cuts, 0.98) is None


def test_each_entity_is_marked(run):
    news = Path(__file__).parents[2] / "src/dreamlabel/samples"
    run("init", "news", news / "news-train.jsonl", "--task", "spans", "--encoder", "offline")
    run("train", "news", "-o", "model", "--no-tune")
    test, options = news / "news-test.jsonl", ("--precision", 0.9)
    rows = run("predict", "model", test, *options).rows
    spans = [(span, row["original_spans"]) for row in rows for span in row["spans"]]
    is_right = [
        {key: span[key] for key in ("start", "end", "label")} in true for span, true in spans if span["sure"]
    ]
    assert 20 < len(is_right) < len(spans)
    assert np.mean(is_right) >= 0.9
    run("package", "model", "-o", "shipped")
    command = [sys.executable, "shipped/predict.py", "--precision", "0.9"]
    printed = subprocess.run(command, input=test.read_bytes(), capture_output=True, check=True).stdout

    def marks(row):
        return row["sure"], [span["sure"] for span in row["spans"]]

    assert [marks(json.loads(line)) for line in printed.splitlines()] == list(map(marks, rows))
    run("predict", "model", test, *options, "-o", "out.csv")
    with Path("out.csv").open(newline="", encoding="utf-8") as file:
        assert [json.loads(row["spans_sure"] or "[]") for row in csv.DictReader(file)] == [
            marks(row)[1] for row in rows
        ]
