from pathlib import Path

import openpyxl
import pytest


@pytest.fixture
def imported(init, run):
    """What a project made from a file exports."""

    def imported(content, *flags, name="in.csv", task="classify"):
        init(content, *flags, name=name, task=task)
        return run("export", "p", "--all").bare_rows

    return imported


@pytest.mark.parametrize(
    ("content", "flags", "texts"),
    [
        ("text\nhello\n".encode("utf-8-sig"), [], ["hello"]),
        ("text\nhello\n".encode("utf-16"), [], ["hello"]),
        ("text\ncafé\n".encode("cp850"), ["--encoding", "cp850"], ["café"]),
        ("id;text\n1;late, cold, dear\n", [], ["late, cold, dear"]),
        ("text\nred; green\n", [], ["red; green"]),
        ("id^text\n1^a, b\n", ["--separator", "^"], ["a, b"]),
        ("text\nhello\n", ["--no-header"], ["text", "hello"]),
        ("a,b\nHi,there\n", ["--header", "--text", "a", "--text", "b"], ["Hi\n\nthere"]),
        pytest.param("text\n" + "ab " * 70000 + "\n", [], ["ab " * 70000], id="a huge cell"),
    ],
)
def test_texts_arrive_exactly(content, flags, texts, imported):
    assert [row["text"] for row in imported(content, *flags)] == texts


def test_bytes_that_cannot_be_decoded_name_the_file_and_the_option(refused, write):
    write("in.csv", b"text\ncaf\xe9\n")
    message = refused("init", "p", "in.csv", "--task", "classify", "--encoding", "utf-8")
    assert "in.csv" in message and "--encoding" in message


def test_numbers_stay_as_written(imported, run):
    rows = imported("id,text,label\n007,42,0\n7,1.50,1\n")
    assert rows == [{"id": "007", "text": "42", "label": "0"}, {"id": "7", "text": "1.50", "label": "1"}]
    assert run("status", "p", "--json").json["answered"] == 2


def test_only_an_empty_cell_is_no_label(imported, run):
    rows = imported("text,label\nnull,NA\nNaN,None\nfine,\n")
    assert [(row["text"], row["label"]) for row in rows] == [("null", "NA"), ("NaN", "None"), ("fine", None)]
    assert ",fine,," in run("export", "p", "--all", "--format", "csv").out.splitlines()[-1]


def test_quotes_and_line_breaks_survive_export_and_import(imported, run):
    assert [row["text"] for row in imported('text\n"one\n\nsay ""two"""\n')] == ['one\n\nsay "two"']
    run("export", "p", "--all", "-o", "out.csv")
    run("init", "again", "out.csv", "--task", "classify", "--encoder", "offline")
    assert [row["text"] for row in run("export", "again", "--all").bare_rows] == ['one\n\nsay "two"']


def test_a_repeated_text_is_reported_asked_once_and_exported_twice(init, run, write):
    assert (
        "1 repeated text" in init("id,text\na,refund please\nb,refund please\nc,thanks\n", name="in.csv").out
    )
    questions = run("ask", "p").bare_rows
    assert sorted(question["text"] for question in questions) == ["refund please", "thanks"]
    run("answer", "p", write("filled.jsonl", [question | {"label": "x"} for question in questions]))
    assert {row["id"]: row["label"] for row in run("export", "p").bare_rows} == {"a": "x", "b": "x", "c": "x"}


def test_iob1_neighbours_stay_two_entities(imported, run):
    content = "-DOCSTART- -X- -X- O\n\nAna I-PER\nRuiz I-PER\nBo B-PER\nleft O\n"
    (row,) = imported(content, name="in.conll", task="spans")
    assert row["text"] == "Ana Ruiz Bo left"
    assert [tuple(span.values()) for span in row["spans"]] == [(0, 8, "PER"), (9, 11, "PER")]
    assert run("export", "p", "--format", "conll").out.split()[1::2] == ["B-PER", "I-PER", "B-PER", "O"]


def test_a_hash_can_be_a_token(imported):
    (row,) = imported("#Oslo\tB-LOC\nis\tO\n#\tO\n1\tO\n", name="in.conll", task="spans")
    assert (row["text"], row["spans"]) == ("#Oslo is # 1", [{"start": 0, "end": 5, "label": "LOC"}])


def test_a_small_pool_runs_out_clearly(init, run, write):
    init("one\ntwo\nthree\n", name="in.txt")
    questions = run("ask", "p", "-n", 10).bare_rows
    assert len(questions) == 3
    run("answer", "p", write("filled.jsonl", [question | {"label": "x"} for question in questions]))
    again = run("ask", "p", "-n", 10)
    assert again.out == "" and "nothing left" in again.err
    assert "nothing left" in run("ask", "p", "-o", "batch.csv").out


def test_formulas_are_escaped_unless_that_is_turned_off(imported, run):
    assert imported("text\n=1+1\n")[0]["text"] == "=1+1"
    assert ",'=1+1," in run("export", "p", "--all", "--format", "csv").out
    assert ",=1+1," in run("export", "p", "--all", "--format", "csv", "--no-escape").out


def test_spans_inside_words_are_stored_as_given_and_survive_a_token_export(imported, run):
    rows = [
        {"text": "日米会談", "spans": [[0, 1, "LOC"], [1, 2, "LOC"]]},
        {"text": "pumpA7inlet", "spans": [[4, 6, "PART"]]},
    ]
    stored = imported(rows, name="in.jsonl", task="spans")
    assert [[list(span.values()) for span in row["spans"]] for row in stored] == [
        row["spans"] for row in rows
    ]
    exported = run("export", "p", "--format", "conll")
    assert [line for line in exported.out.splitlines() if "B-" in line] == [
        "日\tB-LOC",
        "米\tB-LOC",
        "A7\tB-PART",
    ]
    assert "Words split at the edge of an entity" in exported.err


def test_a_sheet_of_questions_is_filled_in_and_read_back(init, run, refused):
    init("id,text,shop\n007,=1+1,Oslo\n7,thanks,Lima\n", "--labels", "sum,other", name="in.csv")
    run("ask", "p", "-o", "batch.xlsx")
    book = openpyxl.load_workbook("batch.xlsx")
    (rule,) = book.active.data_validations.dataValidation
    for (item_id, *_), (cell,) in zip(
        book.active.iter_rows(min_row=2), book.active[str(rule.sqref)], strict=True
    ):
        cell.value = book["Labels"]["A2"].value if item_id.value == "007" else None
    book.save("batch.xlsx")
    assert "in case it holds answers" in refused("ask", "p", "-o", "batch.xlsx")
    assert "Took 1 answer" in run("answer", "p", "batch.xlsx").out
    assert run("export", "p").bare_rows == [{"id": "007", "text": "=1+1", "label": "sum", "shop": "Oslo"}]


def test_a_folder_is_labelled_for_another_tool_and_none_of_that_comes_back(init, run, write, gold):
    init(gold("classify"))
    Path("mail").mkdir()
    write("mail/a.txt", "invoice refund\n")
    run("predict", "p", "mail", "-o", "tasks.json", "--output-format", "label-studio")
    assert '<Choice value="delivery"' in Path("tasks.config.xml").read_text()
    added = run("add", "p", "tasks.json").out
    assert "Added 1 item" in added and "guesses and not answers: 1" in added
    assert run("export", "p", "--all").bare_rows[-1] == {
        "id": "a.txt",
        "text": "invoice refund\n",
        "label": None,
    }
