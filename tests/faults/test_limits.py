"""Each stated limit, just past it, in a process with little memory and time."""

import gzip
import json
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from xlsxwriter import Workbook

from dreamlabel import Project

CAPS = {"AS": 512 * 2**20, "CPU": 20}
GIB = 2**30


def sparse(path):
    with path.open("wb") as file:
        file.truncate(2 * GIB + 1)


def lying_zip(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("a.txt", "Hello")
        archive.infolist()[0].file_size = 2 * GIB + 1


def far_cell(path):
    with Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "text")
        sheet.write(50_000, 999, "stray")


def repeated_cell(path):
    with Workbook(path) as book:
        book.add_worksheet().write_column(0, 0, ["word " * 6553] * 65_550)


def repeated_string(path):
    texts = pa.DictionaryArray.from_arrays([0] * 2049, ["a " * 2**19])
    pq.write_table(pa.table({"text": texts}), path)


def text(make):
    return lambda path: path.write_text(make())


def nested(depth):
    return text(lambda: f'{{"text": "Hello", "more": {"[" * depth}{"]" * depth}}}')


def lines(count, row):
    return text(lambda: "\n".join(json.dumps({"text": f"Text {n}"} | row(n)) for n in range(count)))


FILES = {
    "large.txt": (sparse, "2,147,483,648"),
    "large.zip": (lying_zip, "2,147,483,648"),
    "repeats.xlsx": (repeated_cell, "2,147,483,648"),
    "repeats.parquet": (repeated_string, "2,147,483,648"),
    "long.txt": (text(lambda: "word " * 2_000_000 + "s"), "10,000,000"),
    "long.csv": (text(lambda: "text\n" + "word " * 2_000_000 + "s"), "10,000,000"),
    "long.jsonl": (text(lambda: json.dumps({"text": "word " * 2_000_000 + "s"})), "10,000,000"),
    "wide.csv": (text(lambda: "text" + ",c" * 2000 + "\nHello" + ",1" * 2000), "2,000"),
    "keys.jsonl": (lines(2000, lambda n: {f"key{n}": 1}), "2,000"),
    "far.xlsx": (far_cell, "50,000,000"),
    "deep.jsonl": (nested(51), "50"),
    "deeper.json": (nested(100_000), "50"),
    "labels.jsonl": (lines(1001, lambda n: {"label": f"label {n}"}), "1,000"),
    "label.jsonl": (lines(1, lambda _: {"label": "a" * 201}), "200"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_past_a_limit_is_refused(name, command):
    make, limit = FILES[name]
    make(Path(name))
    refusal = command(f"init p {name} --task classify --encoder offline", **CAPS).refusal
    assert name in refusal and limit in refusal and len(refusal) < 400
    assert not Path("p").exists()


def test_a_gzip_file_past_the_limit_is_never_held(folder, python):
    Path("large.txt.gz").write_bytes(gzip.compress(b"word\n" * 2**20) * 21)
    smaller = "from dreamlabel.formats.streams import source; source.LARGEST_FILE = 100 * 2**20"
    assert "104,857,600" in python(f"{smaller}\nmain(['add', 'p', 'large.txt.gz'])", AS=50 * 2**20).refusal


def test_running_out_of_memory_is_told_and_changes_nothing(folder, command):
    Path("large.json").write_text('{"rows": [' + "{}," * 3_000_000 + "{}]}")  # one object is held whole
    assert "not enough memory" in command("add p large.json", AS=50 * 2**20).refusal
    with Project.open(folder) as project:
        assert len(project._store.items) == 100


@pytest.mark.parametrize(
    ("line", "most"),
    [("labels p add", 200), ("labels p describe billing", 1000), ("team p add", 60), ("search p", 1000)],
)
def test_a_name_may_reach_its_limit_but_not_pass_it(line, most, folder, command):
    assert f"{most:,}" in command(f"{line} {'a' * (most + 1)}", **CAPS).refusal
    assert command(f"{line} {'a' * most}", **CAPS).code == 0


@pytest.mark.parametrize(
    ("name", "make", "line", "limit"),
    [
        ("wide.vec", text(lambda: "word" + " 1" * 4097), "ask p --encoder wide.vec", "4,096"),
        ("line.csv", text(lambda: "text\n" + "a," * 25_000_001), "add p line.csv", "50,000,000"),
        ("huge.policy", sparse, "policy p --use huge.policy", "100 MiB"),
    ],
    ids=["vectors", "line", "policy"],
)
def test_another_input_past_its_limit_is_refused(name, make, line, limit, folder, command):
    make(Path(name))
    refusal = command(line, **CAPS).refusal
    assert name in refusal and limit in refusal


def test_a_request_past_its_limit_is_refused(folder, python):
    code = """
from visiting import as_owner
from dreamlabel import Project
from dreamlabel.serving.service import Service

with Project.open("p") as project, Service(project) as service:
    service.trainer.process.kill()
    client = as_owner(service)
    for route, most in ("api/answer", 10**6), ("label-studio/webhook", 50 * 10**6):
        for size in most, most + 1:
            reply = client.post(route, content=b"[" * size, headers={"content-type": "application/json"})
            print(reply.status_code, f"{most:,}" in reply.text, flush=True)
"""
    status, out, err = python(code, AS=GIB, CPU=20)[:3]
    assert (status, out, err.count("call to webhook was refused")) == (0, "400 False\n413 True\n" * 2, 2)
