"""Each page's examples run in order, in a folder that holds the files which they name."""

import csv
import json
import os
import re
import shlex
import shutil
from pathlib import Path
from unittest.mock import patch

import openpyxl
import pytest

from dreamlabel import Project
from dreamlabel.cli.main import main

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "src/dreamlabel/samples"
TICKETS = [json.loads(line) for line in (SAMPLES / "tickets-train.jsonl").read_text("utf-8").splitlines()]
SHORTER = {"simulate": ["--repeats", "2", "--budget", "9"]}
TRUTH = {row["id"]: row["label"] for row in TICKETS}


def examples(page):
    """Python blocks and dreamlabel commands. Other programs, such as make, are left out."""
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M):
        if language == "python":
            yield block
        for line in block.replace("\\\n", " ").splitlines():
            if line.startswith("dreamlabel "):
                yield shlex.split(line, comments=True)[1:]


PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if any(examples(page))]


def answer_some(project, **_):
    for _ in range(4 if isinstance(project, Project) else 0):  # a start page has no questions
        for question in project.ask(10):
            project.answer(question.id, TRUTH[question.id])


def fill_in(sheet_file):
    book = openpyxl.load_workbook(sheet_file)
    header, *rows = book.worksheets[0].iter_rows()
    column = {cell.value: place for place, cell in enumerate(header)}
    for row in rows:
        row[column["label"]].value = TRUTH[row[column["id"]].value]
    book.save(sheet_file)


def run(words):
    with pytest.raises(SystemExit) as ending:
        main(words)
    assert ending.value.code == 0, words


@pytest.fixture
def session(tmp_path, monkeypatch):
    """A reader's folder. A script answers in the page's place, and nothing is downloaded."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("dreamlabel.web.server.serve", answer_some)
    monkeypatch.setattr("dreamlabel.policies.search.EPISODES", 2)
    for default in "ENGLISH_DOCUMENTS", "ENGLISH_WORDS":
        monkeypatch.setattr(f"dreamlabel.encoders.defaults.{default}", "offline")
    shutil.copytree(SAMPLES, "src/dreamlabel/samples")
    shutil.copytree(SAMPLES, ".", dirs_exist_ok=True)
    shutil.copy("tickets-train.jsonl", "tickets.jsonl")
    for name in "new.csv", "emails.csv":
        shutil.copy("tickets.csv", name)
    for name, rows in ("train.csv", TICKETS[:80]), ("test.csv", TICKETS[80:120]), ("reviews.csv", TICKETS):
        with Path(name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("text", "label"), *((row["text"], row["label"]) for row in rows)])
    Path("keywords.csv").write_text("keyword,label\ninvoice,billing\nparcel,delivery\n", "utf-8")
    Path("guidelines.txt").write_text("A refund that has not come is billing.", "utf-8")
    with Project.create("news", task="spans") as news:
        news.add(Path("news-test.jsonl"))
        news.export("export.json", format="label-studio")


def provide(words):
    """What a page takes for granted: a project under way, its model, or a sheet that was filled in."""
    if "tickets" in words and words[0] != "init" and not Path("tickets").exists():
        with Project.create("tickets", task="classify", labels=sorted(set(TRUTH.values()))) as project:
            project.add(Path("tickets.csv"))
            answer_some(project)
    if words[:2] == ["predict", "model"] and not Path("model").exists():
        with Project.create("trained", task="classify") as project:
            project.add(Path("train.csv"))
            project.model().save("model")
    if words[0] == "guess" or "--guesses" in words:
        shutil.copy("reviews.csv", "predicted.csv")
    if words[0] == "answer":
        fill_in(words[2])


@pytest.fixture(scope="module")
def scheduler():
    from distributed import LocalCluster

    settings = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    # Dask sets its workers' thread limits in this process's environment, which later tests' programs inherit.
    with patch.dict(os.environ), LocalCluster(n_workers=1, threads_per_worker=1, **settings) as cluster:
        yield cluster.scheduler_address


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, session, request):
    names = {}
    for example in examples(page):
        if isinstance(example, str):
            exec(example, names)
            continue
        if "--cluster" in example:
            example[example.index("--cluster") + 1] = request.getfixturevalue("scheduler")
        provide(example)
        run(example + SHORTER.get(example[0], []))
