import gzip
import subprocess
import sys

import pytest

from dreamlabel.formats import base
from dreamlabel.formats.streams import source

SPANISH = "El niño pidió un café en la estación, y después se marchó sin decir adiós"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
def test_encodings_give_the_same_text(load, encoding):
    assert load("a.csv", f'text\n"{SPANISH}"\n'.encode(encoding)).texts == [SPANISH]
    assert load("a.csv", "text\nhello\n".encode(encoding)).texts == ["hello"]


def test_an_accent_late_in_a_file_is_decoded_and_the_guess_is_told(load):
    found = load("a.txt", ("una frase sin acentos\n" * 12000 + SPANISH).encode("cp1252"))
    assert found.texts[-1] == SPANISH
    assert "--encoding" in found.notes


@pytest.mark.parametrize(
    "text", ["It costs £5", "Price: 5 €", "it’s “fine” – ok…", "Größe", "La Coruña", "Zoë"]
)
def test_one_short_line_from_windows_is_decoded_and_shown(load, text):
    found = load("a.txt", text.encode("cp1252"))
    assert found.texts == [text]
    assert text[:10] in found.notes


@pytest.mark.parametrize(
    "text", ["a +AGE- b +ZeVnLIqe-", "a ~{<:Ky2;S{#,NpJ)l6HK!#~} b", "BMW is a car", "ID3 tags", "MZ bikes"]
)
def test_plain_ascii_is_not_taken_for_something_else(load, text):
    assert load("a.txt", text + "\n").texts == [text]


def test_a_byte_order_mark_is_dropped_under_a_given_encoding(load):
    assert load("a.txt", "\ufeffhello", encoding="utf-8").texts == ["hello"]


def test_a_file_that_was_given_its_byte_order_mark_twice_loses_both(load):
    assert load("a.txt", "\ufeffhello".encode("utf-8-sig")).texts == ["hello"]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", b"text\nok\ncaf\xe9\n", {"encoding": "utf-8"}, "a.csv, line 3: the byte 0xe9"),
        ("a.csv", "text\nok\n", {"encoding": "klingon"}, "unknown --encoding"),
        ("a.csv", "text\nok\n", {"encoding": "base64"}, "unknown --encoding"),
        ("a.csv", "text\nok\n", {"encoding": "punycode"}, "another --encoding"),
        ("a.csv", b"text\n\\x\n", {"encoding": "unicode_escape"}, "a.csv, line 2: the byte 0x5c"),
        ("a.csv", "text\nok\nbad\0 text\n", {}, "a.csv, line 3: holds"),
        ("a.csv", "text\n" + "a longer line\n" * 50 + "\0", {}, "a.csv, line 52: holds a NUL"),
        ("a.txt", bytes(range(256)) * 4, {}, "The file is binary"),
        ("a.csv", "", {}, "a.csv: the file is empty"),
        ("a.jsonl", " \n\n", {}, "a.jsonl: the file is empty"),
        ("a.csv", "text,label\n", {}, "a.csv: no row holds a text"),
        ("a.csv", ",,\n,,\n", {}, "a.csv: no row holds a text"),
        ("a.csv.gz", gzip.compress(b"text\nhello\n" * 9)[:-9], {}, "not a whole gzip"),
        ("a.csv.gz", "text\nhello\n", {}, "not a whole gzip"),
        ("missing.csv", None, {}, "missing.csv: no such file"),
        (".", None, {"format": "csv"}, "this is a folder"),
        ("a.xlsx", b"PK\3\4", {}, "damaged or cut short"),
        ("a.parquet", b"PAR1", {}, "not a whole Parquet file"),
        ("a.xls", "<html><table></table></html>", {}, "HTML or XML"),
        ("a.pdf", b"%PDF", {}, "documents cannot be read"),
        ("a.dat", "some words\n", {}, "--format"),
        ("a.csv", "text\nok\n", {"format": "cvs"}, "unknown format"),
        ("a.txt", "some words\n", {"label": "2"}, "no columns"),
        ("a.txt", "some words\n", {"needs_text": False}, "no ids"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_bad_files_get_a_message_with_the_cause(refusal, name, content, options, message):
    assert message in refusal(name, content, **options)


def test_limits_are_stated(refusal, monkeypatch):
    monkeypatch.setattr(base, "LONGEST_TEXT", 10)
    assert "line 2: the text has 11 characters, and the limit is 10" in refusal("a.txt", "ok\n" + "x" * 11)
    monkeypatch.setattr(source, "LARGEST_FILE", 1000)
    assert "limit of 1,000 bytes" in refusal("a.txt.gz", gzip.compress(b"ok\n" * 1000))


def test_a_text_file_loses_only_its_line_ends(load):
    found = load("a.txt", ' one, two \r\n\n"three"\u2028four\x0c\rtext\n')
    assert found.texts == [" one, two ", '"three"\u2028four\x0c', "text"]
    assert [record.place for record in found.records] == ["a.txt, line 1", "a.txt, line 3", "a.txt, line 4"]


@pytest.mark.parametrize(
    "content",
    ['{"text": "so good", "label": "a"}\n', "text\tlabel\nso good\ta\n", "text;label\nso good;a\n"],
)
def test_a_txt_file_that_is_plainly_another_format_is_read_as_that(load, content):
    found = load("a.txt", content)
    assert (found.texts, found.values) == (["so good"], ["a"])
    assert load("a.txt", format="text").texts == content.splitlines()


def test_excel_for_macs_encoding_is_detected(load):
    text = "Die Größe stimmt nicht, bitte zurück überweisen. Schöne Grüße"
    assert load("a.txt", text.encode("mac_roman")).texts == [text]


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv", "```csv\ntext\nso good\n```\n"), ("a.jsonl", '```json\r\n// May\n{"text": "so good"}\r\n```')],
)
def test_a_table_copied_from_a_chat_loses_its_fence(load, name, content):
    (record,) = load(name, content).records
    assert (record.item.text, record.place) == ("so good", f"{name}, line 3")


def test_a_label_may_open_each_line(load):
    content = "LOC:city Where is it: here ?\nNUM:date When ?\n"
    found = load("a.txt", content, format="prefixed")
    assert (found.texts, found.values) == (["Where is it: here ?", "When ?"], ["LOC:city", "NUM:date"])
    assert load("a.txt", format="prefixed", separator=":").values == ["LOC", "NUM"]
    found = load("a.txt", "__label__a __label__b so good\n__label__a so bad\n", None)
    assert (found.texts, found.values) == (["so good", "so bad"], [["a", "b"], ["a"]])


def test_importing_brings_in_no_heavy_library():
    check = (
        "import sys, dreamlabel.formats; print({'pandas', 'pyarrow', 'spacy', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"
