"""Processes that are stopped at random moments."""

import json
import shutil
import signal
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing
from itertools import count
from pathlib import Path
from random import Random

import pytest

from dreamlabel import DreamlabelError, Model, Project

STOPS = pytest.mark.parametrize(
    ("stop", "times"), [(signal.SIGKILL, 20), (signal.SIGINT, 3)], ids=["kill", "ctrl-c"]
)

ANSWERING = """
import json, os, random
from dreamlabel import Project
rng = random.Random({seed})
with Project.open("p") as project:
    for _ in range(25):
        id, value = str(rng.randrange(40)), [[0, 3, rng.choice(project.labels)]]
        step = rng.choice(["answer", "answer", "answer", "skip", "undo"])
        getattr(project, step)(*{{"answer": [id, value], "skip": [id], "undo": []}}[step])
        if step == "answer":
            os.write(1, json.dumps([project._store.history.last_seq, id, value]).encode() + b"\\n")
"""


def rows(first, stop, label="PER"):
    for number in range(first, stop):
        spans = {"spans": [{"start": 0, "end": 3, "label": label}]} if number % 2 else {}
        yield {"id": str(number), "text": f"{('Ana', 'Ben', 'Eva')[number % 3]} took bus {number}"} | spans


def write(name, rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))


def query(sql, *values):
    with closing(sqlite3.connect("p/project.sqlite")) as database:
        return database.execute(sql, values).fetchall()


def check_store():
    """The file is sound, and the derived tables are what the history says. Answers are about whole texts."""
    assert query("PRAGMA integrity_check") == [("ok",)]
    changes, values, skipped, answers = (
        query("SELECT seq, value ->> '$.old[0]', value ->> 'new' FROM history WHERE item IS NULL"),
        {},
        set(),
        0,
    )
    live = "kind IN ('answer', 'skip') AND seq NOT IN (SELECT ifnull(undoes, 0) FROM history)"
    for seq, item, value in query(f"SELECT seq, item, value FROM history WHERE {live} ORDER BY seq"):
        if value is None:
            skipped.add(item)
            continue
        for after, old, new in changes:
            value = value.replace(f'"{old}"', f'"{new}"') if after >= seq else value
        values[item], answers = json.loads(value), answers + 1
    skipped -= set(values)
    states = query("SELECT original, value, skipped FROM states WHERE NOT is_open")
    assert {item: json.loads(value) for item, value, _ in states if value} == values
    assert {item for item, _, ranges in states if ranges} == skipped

    texts = dict(query("SELECT row, text FROM items"))
    names = Counter((texts[item][a:b], label) for item, spans in values.items() for a, b, label in spans)
    assert {(name, label): n for name, label, n in query("SELECT * FROM names") if n and label} == names
    counts = Counter(("label", label) for _, label in names.elements())
    totals = {"answers": answers, "answered": len(values), "skipped": len(skipped), "closed": len(states)}
    counts += Counter({("total", name): n for name, n in totals.items()})
    assert {
        (kind, name): n for kind, name, n in query("SELECT * FROM counts") if n and name != "imported"
    } == counts


@pytest.fixture
def project():
    with Project.create("p", "spans", ["PER", "LOC"], encoder="offline", strategy="random") as project:
        project.add(list(rows(0, 200)))


@pytest.fixture
def stopping(python, stop, times):
    """Run `code(number)` until it has been stopped often enough, and yield each ending."""

    def stopping(code):
        whole = python(code(0))
        assert whole.code == 0, whole
        yield whole
        rng, span, stopped = Random(0), whole.seconds, 0
        for number in count(1):
            ending = python(code(number), signal=stop, after=rng.uniform(0, span))
            assert ending.code in (0, 130 if stop == signal.SIGINT else -stop), ending
            assert "Error" not in ending.err
            yield ending
            span *= 1.02 if ending.code else 0.8  # so the moments cover the work, however busy the machine
            if (stopped := stopped + bool(ending.code)) == times:
                return

    return stopping


@STOPS
def test_a_new_project_is_whole_or_absent(stopping, command):
    write("in.jsonl", rows(0, 200))
    line = "init p in.jsonl --task spans --encoder offline --strategy random"
    for ending in stopping(lambda _: f"main({line.split()})"):
        if not ending.code or Path("p/project.sqlite").exists():
            assert query("SELECT count(*) FROM items") == [(200,)]
            check_store()
            Path("p/project.sqlite").unlink()  # the drafts stay
    assert command(line).code == 0


@STOPS
def test_an_import_is_whole_or_absent(project, stopping):
    def code(number):
        write("in.jsonl", rows(200 + 100 * number, 300 + 100 * number))
        return "main(['add', 'p', 'in.jsonl'])"

    before = 200
    for ending in stopping(code):
        [(items, answered)] = query("SELECT count(*), (SELECT count(*) FROM history) FROM items")
        assert items - before in ((100,) if "Added" in ending.out else (0, 100)) and answered == items / 2
        check_store()
        before = items


@STOPS
def test_every_acknowledged_answer_is_kept(project, stopping):
    acknowledged = []
    for ending in stopping(lambda number: ANSWERING.format(seed=number)):
        acknowledged += map(json.loads, ending.out.splitlines())
        kept = query("SELECT seq, id, value FROM history JOIN items ON row = item WHERE kind = 'answer'")
        for seq, id, value in acknowledged:
            assert value in (json.loads(said) for at, of, said in kept if of == id and at <= seq)
        check_store()
    assert len(acknowledged) > 20


@STOPS
def test_a_rename_is_whole_or_absent(project, stopping):
    names = ["PER"]

    def code(number):
        names[1:] = [f"PER{number}"]
        return f"main(['labels', 'p', 'rename', *{names}])"

    for ending in stopping(code):
        with Project.open("p") as opened:
            now, _ = opened.labels
            assert {span[2] for answer in opened.answers().values() for span in answer.value} == {now}
        assert now in (names[1:] if ending.out else names)
        check_store()
        names[0] = now


@STOPS
def test_training_leaves_nothing_in_the_way(folder, answers, stopping, command):
    before = answers()
    for number, ending in enumerate(stopping(lambda _: "main(['train', 'p', '-o', 'model'])")):
        assert answers() == before and query("PRAGMA integrity_check") == [("ok",)]
        if ending.out or Path("model/model.json").exists():
            assert Model.load("model").predict(["Where is my parcel?"])[0] in before.values()
        if number % 2:
            shutil.rmtree("model", ignore_errors=True)
    assert command("train p -o model").code == 0


@pytest.mark.parametrize("line", ["train p -o new", "backup p -o new", "export p -o new/out.csv"])
def test_a_draft_that_was_killed_at_its_last_step_blocks_nothing(line, folder, python, command):
    dying = "import os, pathlib; pathlib.Path.replace = lambda *_: os.kill(os.getpid(), 9)"
    assert python(f"{dying}\nmain({line.split()})").code == -signal.SIGKILL
    assert {path.name[:12] for path in Path("new").iterdir()} == {".dreamlabel-"}
    assert command(line).code == 0


@pytest.mark.parametrize("module", ["typer", "numpy"])
def test_ctrl_c_is_quiet_even_if_a_loading_library_makes_an_error_of_it(module, folder):
    code = f"""
import signal, sys
from dreamlabel.__main__ import run

def hook(event, details):
    if event == "import" and details[0] == {module!r}:
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            raise ImportError("initialization failed") from None

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(hook)
run()
"""
    ending = subprocess.run([sys.executable, "-c", code, "status", "p"], capture_output=True, text=True)
    assert (ending.returncode, ending.stderr) == (130, "")


def test_no_answer_is_lost_after_ctrl_c_at_any_step_of_an_earlier_call(folder, tickets):
    """A notebook goes on with the same project, and keeps the traceback."""

    def interrupt(frame, event, _):
        if frame.f_code.co_filename.endswith(("database.py", "actions.py", "contextlib.py")):
            if event in ("call", "return") and next(steps) == len(kept):
                raise KeyboardInterrupt
            return interrupt
        return None

    kept, project, label = [], Project.open(folder), "billing"
    while True:
        steps = count()
        try:
            sys.settrace(interrupt)
            project.skip(tickets[0]["id"])
            break
        except KeyboardInterrupt as error:
            kept.append(error)
        finally:
            sys.settrace(None)
        try:
            project.answer(tickets[50]["id"], label := "delivery" if label == "billing" else "billing")
        except DreamlabelError as refusal:
            assert "open it again" in str(refusal)
            project.close()
            (project := Project.open(folder)).answer(tickets[50]["id"], label)
        assert query("SELECT value FROM history ORDER BY seq DESC LIMIT 1") == [(json.dumps(label),)]
    project.close()
    assert len(kept) > 50
