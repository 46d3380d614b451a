"""A file is read in chunks. Where they are cut makes no difference, and memory does not follow its size."""

import gzip
import json
import os
import threading
import tracemalloc
import zipfile
from random import Random

import pytest

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.formats import ReadOptions, base, read
from dreamlabel.formats.streams import source

SAMPLES = {
    "a.csv": 'sep=;\r\nid;text;label\r\n1;"Zoë ""😀""\r\nleft";a\r\n\r\n2;Bo came;b\r\n',
    "fenced.csv": "\n```csv\ntext,label\nso good,a\nso bad,b\n```\n \n",
    "a.tsv": 'text\tlabel\n"so good\ta\nsay "no"\tb\n',
    "a.jsonl": '// a note that is rather long\r\n{"text": "Zo\\u00eb \\ud83d\\ude00", "n": -Infinity}\r\n'
    '{"text": "Bo came", "label": "b", "n": 12345.678e3, "seen": true}\n',
    "a.json": '[{"text": "so good", "n": [1, 2, null]}, {"text": "so bad"},\n {"text": "so so", "n": false}]',
    "wrapped.json": '\n {"results": [{"text": "so good"}, {"text": "so bad"}]}',
    "a.txt": "\ufeffone\r\ntwo é\rthree\u2028😀\n\nfour",
    "labelled.txt": "__label__a so good\n__label__a __label__b so bad\n",
    "a.conll": "-DOCSTART- O\r\n\r\nZoë B-PER\r\nleft O\r\n\r\nOslo B-LOC\r\n",
}
PLAIN_LINE = "The order came on time and was fine. " * 27 + "Thanks"
DAMAGE = [b"\xff", b"\0", b'"', b"\r", b"\n", b"{", b"]", b"\\", b"\t", b","]


def outcome(path, **options):
    try:
        reading = read(path, None, ReadOptions(**options))
        return list(reading), reading.notes
    except DreamlabelError as error:
        return str(error)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("name", SAMPLES)
def test_a_cut_changes_neither_records_nor_refusals(name, encoding, tmp_path, monkeypatch):
    path, sound, rng = tmp_path / name, SAMPLES[name].encode(encoding), Random(0)
    for case in range(15):
        at = rng.randrange(len(sound))
        path.write_bytes(sound[:at] + rng.choice(DAMAGE) + sound[at + 1 :] if case else sound)
        monkeypatch.undo()
        whole = outcome(path, encoding=encoding)
        assert case or not isinstance(whole, str)
        for size in (4, 5, 7, 23) if case else range(4, 40):
            monkeypatch.setattr(source, "CHUNK", size)
            assert outcome(path, encoding=encoding) == whole


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("utf-8", "El niño pidió un café 😀"),
        ("cp1252", "El niño pidió un café en la estación"),
        ("cp1250", "Zamówienie przyszło późno i nikt nie odpowiedział"),
        ("cp1251", "Заказ пришёл поздно, и никто не ответил"),
        ("cp1253", "Η παραγγελία ήρθε αργά και κανείς δεν απάντησε"),
        ("cp932", "注文は遅れて届き、誰も返信しませんでした"),
        ("iso-2022-jp", "これは日本語の文章です"),
        ("utf-16-le", "Привет, как дела"),
    ],
)
@pytest.mark.parametrize("plain_lines", [20, 2000])
def test_the_encoding_is_found_far_down(load, encoding, text, plain_lines):
    lines = [PLAIN_LINE] * plain_lines + [text] * 200
    assert load("late.txt", "\n".join(lines).encode(encoding)).texts == lines


def test_the_encoding_is_found_far_along_one_line(load):
    line = f"{PLAIN_LINE} " * 300 + "Заказ пришёл поздно, и никто не ответил. " * 20
    assert load("late.txt", line.encode("cp1251")).texts == [line]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32"])
def test_a_script_whose_bytes_pass_for_ascii_keeps_its_byte_order_mark(load, encoding):
    lines = ["พัสดุของฉันยังมาไม่ถึง" * (20 + number) for number in range(30)]
    assert load("a.txt", "\n".join(lines).encode(encoding)).texts == lines


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "wrapped.json"])
def test_json_may_be_cut_anywhere(name, tmp_path, monkeypatch):
    (path := tmp_path / name).write_bytes(SAMPLES[name].encode())
    whole = outcome(path)
    for size in range(1, 60):
        monkeypatch.setattr(source, "_PIECE", size)
        assert outcome(path) == whole


def test_shifts_between_long_runs_of_ascii_are_seen(load):
    lines = ["注文は遅れて届きました。" * 6 + f" {PLAIN_LINE[: 100 + number]}." for number in range(100)]
    assert load("shifts.txt", "\n".join(lines).encode("iso-2022-jp")).texts == lines


def test_an_early_quotation_mark_does_not_settle_the_code_page(load):
    lines = ["It’s fine", *[PLAIN_LINE] * 3000, *["Заказ пришёл поздно, и никто не ответил"] * 200]
    assert load("late.txt", "\n".join(lines).encode("cp1251")).texts == lines


def test_colour_codes_do_not_hide_a_later_accent(load):
    lines = ["\x1b[31m red \x1b(B\x1b[m " * 40 + "line"] * 2000 + ["un café"]
    assert load("late.txt", "\n".join(lines)).texts == lines


@pytest.mark.parametrize("plain_lines", [0, 3000])
def test_a_file_that_changes_its_encoding_is_refused(refusal, plain_lines):
    content = ("un café\r\n" * 5 + f"{PLAIN_LINE}\n" * plain_lines).encode() + b"caf\xe9 noir\n"
    assert f"line {plain_lines + 6}: the byte 0xe9 is not valid utf-8" in refusal("mixed.txt", content)


def test_utf16_needs_no_mark_when_it_is_named(load):
    assert load("a.txt", "café".encode("utf-16")[2:], encoding="utf-16").texts == ["café"]
    assert load("a.txt", "\ufeffcafé".encode("utf-16-be"), encoding="utf-16").texts == ["café"]


def test_a_pipe_is_read(tmp_path):
    os.mkfifo(path := tmp_path / "pipe.csv")
    threading.Thread(target=path.write_text, args=("text\nso good\nso bad\n",)).start()
    assert [record.item.text for record in read(path, None)] == ["so good", "so bad"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("b.csv", "ok\n" + "x" * 300, "line 2: this line runs past the limit of 200"),
        ("a.csv", 'text\nok\n"open\n' + "more\n" * 60, "line 3: this quoted cell, which may never be closed"),
        ("a.conll", "a O\n\n" + "b O\n" * 60, "line 3: this sentence runs past"),
        ("a.conllu", "1\ta\t_\tX\t_\t_\t_\t_\t_\t_\n" * 20, "line 1: this sentence runs past"),
    ],
    ids=lambda value: value[:8],
)
def test_what_is_held_whole_has_a_limit(refusal, monkeypatch, name, content, message):
    monkeypatch.setattr(source, "CHUNK", 50)
    monkeypatch.setattr(base, "LONGEST_ROW", 200)
    assert message in refusal(name, content, "tags")


TEXT, ROWS = "word" * 5000, 200
LARGE = {
    "a.csv": "text,label\n" + f"{TEXT},a\n" * ROWS,
    "a.tsv": "text\tlabel\n" + f'"{TEXT}"\ta\n' * ROWS,
    "a.jsonl": (json.dumps({"text": TEXT}) + "\n") * ROWS,
    "a.json": json.dumps([{"text": TEXT}] * ROWS),
    "a.txt": f"{TEXT}\n" * ROWS,
    "a.conll": f"{TEXT} O\nAna B-PER\n\n" * ROWS,
    "a.conllu": f"1\t{TEXT}\t_\tX\t_\t_\t_\t_\t_\t_\n\n" * ROWS,
}


@pytest.mark.parametrize("name", [*LARGE, "a.csv.gz", "a.jsonl.zip"])
def test_a_file_is_never_held_whole(name, tmp_path, monkeypatch):
    path, inner = tmp_path / name, name.removesuffix(".gz").removesuffix(".zip")
    content = LARGE[inner].encode()
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(inner, content)
    else:
        path.write_bytes(gzip.compress(content, 1) if path.suffix == ".gz" else content)
    monkeypatch.setattr(source, "CHUNK", 30_000)
    monkeypatch.setattr(base, "LONGEST_ROW", 250_000)
    next(iter(read(path, None)))  # chardet loads its tables
    tracemalloc.start()
    try:
        assert sum(1 for _ in read(path, None)) == ROWS
        assert tracemalloc.get_traced_memory()[1] < len(content) / 2
    finally:
        tracemalloc.stop()
