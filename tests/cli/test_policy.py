import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from dreamlabel.policies.dreaming import favours
from dreamlabel.policies.policy_file import read_policy


def test_a_policy_is_shown_saved_and_started_from(init, run, gold, write):
    init(gold("classify")[:4], "--policy", "random")
    run("policy", "p", "-o", "mine")
    phrase = favours(read_policy(Path("mine")), 4)
    assert phrase in run("policy", "p").out and phrase in run("status", "p").out
    run("init", "q", "in.jsonl", "--task", "classify", "--encoder", "offline", "--policy", "mine")
    expected = {"source": "mine", "favours": phrase, "dreams": 0, "kept": 0, "error": None}
    assert run("status", "q", "--json").json["policy"] == expected
    assert "began as shipped" in run("policy", "q", "--use", "shipped").out


def test_a_damaged_copy_leaves_the_answers_and_names_the_way_on(init, run, refused, gold):
    init([*gold("classify")[:4], {"id": "open", "text": "late parcel"}])
    with closing(sqlite3.connect("p/project.sqlite", isolation_level=None)) as database:
        database.execute("UPDATE weights SET content = substr(content, 1, 40)")
    assert len(run("export", "p").rows) == 4
    assert "--use shipped" in run("status", "p").err
    for words in ("ask", "p"), ("policy", "p"), ("policy", "p", "-o", "saved"):
        assert "--use shipped" in refused(*words)
    assert not Path("saved").exists()
    run("policy", "p", "--use", "shipped")
    assert [row["id"] for row in run("ask", "p").rows] == ["open"]


@pytest.mark.parametrize(
    ("strategy", "words", "message"),
    [
        ("dream", "-o p/project.sqlite", "keeps its answers"),
        ("dream", "-o p", "cannot be written"),
        ("dream", "-o saved --use shipped", "not both"),
        ("dream", "--use in.jsonl", "in.jsonl: this is not a policy"),
        ("margin", "", "fixed rule"),
        ("margin", "-o saved", "fixed rule"),
        ("margin", "--use shipped", "fixed rule"),
    ],
)
def test_policy_mistakes(strategy, words, message, init, run, refused, gold):
    init(gold("classify")[:4], "--strategy", strategy)
    before = run("status", "p").out
    assert message in refused("policy", "p", *words.split())
    assert run("status", "p").out == before and not Path("saved").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--policy gone", "gone: cannot be read"),
        ("--policy random --strategy dream:policy=coverage", "named twice"),
        ("--policy random --strategy margin", "fixed rule"),
        ("--preset papre", "Did you mean 'paper'"),
        ("--describe biling=bills", "--describe: unknown label 'biling'"),
        ("--describe billing=a --describe Billing=b", "described twice"),
    ],
)
def test_init_mistakes_leave_no_folder(words, message, refused, write, gold):
    file = write("in.jsonl", gold("classify")[:4])
    assert message in refused("init", "p", file, "--task", "classify", "--encoder", "offline", *words.split())
    assert not Path("p").exists()


def test_descriptions_are_given_changed_and_taken_back(init, run, refused, gold):
    init(gold("classify")[:4], "--describe", "billing=a = b, c")
    run("labels", "p", "add", "account", "--describe", "account=signing in")
    run("labels", "p", "describe", "delivery", "parcels")
    assert "billing: a = b, c" in run("status", "p").out
    run("labels", "p", "describe", "billing", "")
    assert "unknown label" in refused("labels", "p", "describe", "other", "the rest")
    assert "unknown label" in refused("labels", "p", "add", "new", "--describe", "other=the rest")
    status = run("status", "p", "--json").json
    assert status["descriptions"] == {"account": "signing in", "delivery": "parcels"}
    assert list(status["labels"]) == ["billing", "delivery", "account"]


@pytest.mark.parametrize(("task", "student"), [("classify", "cnn"), ("spans", "feature-crf")])
def test_the_papers_project_dreams_and_hands_on_its_policy_and_model(task, student, init, run, write, gold):
    rows, small = gold(task), "wake-dream:episodes=1:dream_length=2:dream_candidates=2:steps=2"
    unlabelled = [{"id": row["id"], "text": row["text"]} for row in rows[12:20]]
    init(rows[:12] + unlabelled, "--preset", "paper", "--strategy", small, task=task)
    run("ask", "p", "-n", 1)
    status = run("status", "p", "--json").json
    assert (status["student"], status["policy"]["source"], status["policy"]["kept"]) == (student, "random", 1)

    run("policy", "p", "-o", "dreamt")
    starts = "--preset", "paper", "--model", "p", "--policy", "dreamt"
    run("init", "q", write("new.jsonl", unlabelled), "--task", task, *starts)
    assert ["suggestion" in row for row in run("ask", "q", "-n", 2).rows] == [True, True]
    assert f"{student}, started from p" in run("status", "q").out
    run("policy", "q", "-o", "again")
    assert Path("again").read_bytes() == Path("dreamt").read_bytes()
