"""No output replaces people's work, and what a command did can be taken back."""

import json
import os
import stat
from pathlib import Path

import openpyxl
import pytest
from editing import edit, rows_of, save, without_marks

from dreamlabel import Project

OUTPUTS = [
    ("export", "p"),
    ("export", "p", "--all"),
    ("export", "p", "--predict"),
    ("ask", "p"),
    ("policy", "p"),
    ("predict", "p", "new.txt"),
]


@pytest.fixture
def project(run, gold, write):
    rows = [row | ({} if at < 8 else {"label": ""}) for at, row in enumerate(gold("classify"))]
    write("new.txt", "my parcel is late\n")
    run("init", "p", save(Path("source.csv"), rows), "--task", "classify", "--encoder", "offline")


def labels(run):
    return {row["id"]: row["label"] for row in run("export", "p").rows}


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


@pytest.mark.parametrize("written", [lambda file: file, without_marks], ids=["marked", "unmarked"])
@pytest.mark.parametrize("maker", ["ask", "export"])
def test_no_output_replaces_answers_until_they_are_taken(project, run, refused, maker, written):
    run(maker, "p", "-o", file := Path("batch.csv"))
    first = rows_of(written(file))[0]
    before = edit(file, {first["id"]: "billing" if first["label"] == "delivery" else "delivery"}).read_bytes()
    for words in OUTPUTS:
        assert "batch.csv is left as it is" in refused(*words, "-o", file)
    assert file.read_bytes() == before
    run("answer", "p", file), run("export", "p", "-o", file), run("export", "p", "-o", file)


def is_kept(refused, file, *flags):
    before = Path(file).read_bytes()
    told = refused("export", "p", "--all", "-o", file, *flags)
    return Path(file).read_bytes() == before and ("left as it is" in told or "Name another" in told)


@pytest.mark.parametrize("gone", ["label", "item"])
@pytest.mark.parametrize("maker", ["ask", "export"])
def test_an_answer_that_cannot_be_taken_is_not_replaced(project, run, refused, maker, gone):
    run("labels", "p", "add", "returns"), run(maker, "p", "-o", file := Path("batch.csv"))
    run(maker, "p", "-o", "untouched.csv")
    edit(file, {(id := rows_of(file)[0]["id"]): "returns"})
    run("labels", "p", "remove", "returns") if gone == "label" else run("remove", "p", id)
    assert is_kept(refused, file) and run("export", "p", "-o", "untouched.csv")


def test_a_row_that_may_have_been_changed_back_is_not_replaced(project, run, refused):
    run("export", "p", "-o", file := Path("out.csv"))
    run("answer", "p", edit(file, {"r0": "delivery"}))
    assert is_kept(refused, edit(file, {"r0": "billing"}))
    run("answer", "p", file, "--overrule"), run("export", "p", "-o", file)


@pytest.mark.parametrize("label", ["billing", ""])
@pytest.mark.parametrize("id", ["new", ""])
def test_an_export_with_an_appended_row_is_not_replaced(project, run, refused, id, label):
    run("export", "p", "-o", file := Path("out.csv"))
    rows = rows_of(file)
    save(file, [*rows, dict.fromkeys(rows[0], "") | {"id": id, "text": "typed in", "label": label}])
    assert is_kept(refused, file)


def test_a_file_is_read_as_what_it_is_whatever_is_to_replace_it(project, run, refused):
    run("ask", "p", "-o", "q.xlsx")
    book = openpyxl.load_workbook("q.xlsx")
    header, first, *_ = book.active.iter_rows()
    first[[cell.value for cell in header].index("label")].value = "billing"
    book.save("q.xlsx")
    assert is_kept(refused, "q.xlsx", "--format", "csv")
    run("answer", "p", "q.xlsx")
    for name, format in [("q.xlsx", "csv"), ("q.parquet", "csv"), ("q.csv", "jsonl")] * 2:
        run("export", "p", "-o", name, "--format", format)


def test_a_file_that_brought_only_labels_is_a_source(project, run, refused, gold):
    run("add", "p", file := save(Path("labels.csv"), [row | {"note": "mine"} for row in gold("classify")]))
    assert is_kept(refused, file)


def test_no_output_replaces_the_links(project, run, refused):
    run("team", "p", "add", "ana")
    assert is_kept(refused, "p/links.json") and run("export", "p", "-o", "links.json")


@pytest.mark.parametrize(("old", "new"), [("B-PER", "B-LOC"), ("B-PER", "O"), ("\tO", "\tB-PER")])
@pytest.mark.parametrize("text", ["Ana left,  early.", "Ana left, early. " + "It was late. " * 200])
def test_a_conll_export_is_replaced_unless_it_was_edited(init, run, refused, text, old, new):
    init([{"id": "a", "text": text}], "--labels", "PER,LOC", task="spans")
    with Project.open("p") as project:
        passage = project._store.history.passages(project._store.items.named("a").item)[0]
        ranges, file = [(passage.start, passage.end)], Path("out.conll")
        for spans in [(0, 3, "LOC"), (4, 8, "LOC")], [(0, 3, "PER")], [(0, 3, "PER")]:
            project.answer("a", spans, ranges), project.export(file)
    file.write_text(file.read_text().replace(old, new, 1))
    assert is_kept(refused, file)


def test_a_sheet_with_a_slip_in_it_is_not_replaced_even_by_a_models_predictions(project, run, refused):
    run("train", "p", "-o", "model"), run("ask", "p", "-o", file := Path("batch.csv"))
    edit(file, {rows_of(file)[0]["id"]: "biling"})
    assert "holds a person's answer" in refused("predict", "model", "new.txt", "-o", file)
    file.write_bytes(file.read_bytes() + b"one,cell,too,few\r\n")
    assert "left as it is" in refused("export", "p", "-o", file)


def test_no_output_replaces_the_source_by_any_of_its_names(project, run, refused):
    before = Path("source.csv").read_bytes()
    os.link("source.csv", "hard.csv"), Path("soft.csv").symlink_to("source.csv")
    for words in OUTPUTS:
        for name in "source.csv", "hard.csv", "soft.csv":
            assert "texts came from" in refused(*words, "-o", name)
    Path("source.csv").rename("moved.csv")
    assert "texts came from" in refused("export", "p", "-o", "moved.csv")
    assert Path("moved.csv").read_bytes() == before


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.jsonl", "out.txt", "out.parquet"])
def test_an_earlier_export_is_replaced_as_the_work_goes_on(project, run, write, name):
    run("export", "p", "-o", name)
    run("answer", "p", write("more.csv", "id,label\nr0,delivery\nr20,billing\n"))
    assert "9 items" in run("export", "p", "-o", name).out


@pytest.mark.parametrize("format", ["csv", "jsonl", "doccano"])
def test_a_predicted_row_counts_once_a_person_has_changed_it(project, run, format):
    run("export", "p", "--predict", "-o", file := Path(f"all.{format}"), "--format", format)
    rows = rows_of(file) if format == "csv" else list(map(json.loads, file.read_text().splitlines()))
    other = "billing" if "delivery" in rows[20]["label"] else "delivery"
    rows[20]["label"] = [other] if format == "doccano" else other
    save(file, rows) if format == "csv" else file.write_text("\n".join(map(json.dumps, rows)))
    before = labels(run)
    assert "Took 1 answer." in run("answer", "p", file, "--format", format).out
    assert labels(run) == before | {"r20": other}


def test_the_author_of_a_late_row_is_told_and_can_overrule(project, run):
    run("export", "p", "-o", file := Path("all.csv")), run("labels", "p", "add", "returns")
    run("answer", "p", edit(file, {"r0": "returns"}, Path("hers.csv")))
    told = run("answer", "p", edit(file, {"r0": "delivery"}))
    assert "1 row not applied" in told.out and "A newer decision stands on 'r0'" in told.err
    assert "late answer" in run("history", "p", "r0").out and labels(run)["r0"] == "returns"
    run("answer", "p", file, "--overrule")
    assert labels(run)["r0"] == "delivery"


def test_undo_imports_and_remove(project, run, refused, write):
    before = labels(run)
    assert "nothing to undo" in refused("undo", "p")
    run("labels", "p", "merge", "billing", "delivery")
    assert run("undo", "p").out == "Took back the merge of 'billing' into 'delivery'.\n"
    run("add", "p", write("wrong.csv", "text,label\nsalary of Ana,pay\n"))
    assert [Path(each["file"]).name for each in run("imports", "p", "--json").json] == [
        "source.csv",
        "wrong.csv",
    ]
    assert "1 item and 1 answer; p now has 48" in run("remove", "p", "--import", "wrong.csv").out
    assert "wrong.csv (taken back)" in run("imports", "p").out
    run("remove", "p", "r0", "r1")
    assert labels(run).keys() == before.keys() - {"r0", "r1"} and "drop  r0, r1" in run("history", "p").out
    run("undo", "p")
    assert labels(run) == before and "either" in refused("remove", "p")


@pytest.mark.parametrize("task", ["spans", "tags"])
def test_a_sheet_holds_only_the_asked_passages_of_a_long_text(init, run, task):
    text = " ".join(f"On day {day} Ana walked to the old harbour and back again." for day in range(1200))
    init([{"id": "book", "text": text}], "--labels", "PER,other", task=task)
    run("ask", "p", "-n", 20, "-o", "batch.xlsx")
    book = openpyxl.load_workbook("batch.xlsx")
    header, *rows = book.active.iter_rows()
    rows = [dict(zip([cell.value for cell in header], row, strict=True)) for row in rows]
    assert len(rows) == 20 and max(len(row["text"].value) for row in rows) < 1000
    for row in rows:
        words = row["tokens"].value.split() if task == "tags" else []
        row[task].value = " ".join("PER" if word == "Ana" else "other" for word in words) or "Ana = PER"
    book.save("batch.xlsx")
    assert "Took 20 answers." in run("answer", "p", "batch.xlsx").out
    named = [
        span for event in run("history", "p", "--json").json for span in event["value"] if span[2] == "PER"
    ]
    assert {text[start:end] for start, end, _ in named} == {"Ana"}
    assert len({start for start, *_ in named}) == sum(row["text"].value.count("Ana") for row in rows)


def test_projects_and_backups_are_their_owners_alone(project, run):
    run("team", "p", "add", "ana"), run("backup", "p", "-o", "copy"), run("recover", "p", "-o", "recovered")
    found = [path for name in ("p", "copy", "recovered") for path in (Path(name), *Path(name).rglob("*"))]
    assert any(path.parent.name == "backups" for path in found)
    assert {path: mode(path) for path in found} == {path: 0o700 if path.is_dir() else 0o600 for path in found}


@pytest.mark.parametrize(("others", "expected"), [([], 0o700), (["notes.txt"], 0o755)])
def test_a_folder_that_was_there_becomes_private_unless_it_holds_other_things(init, gold, others, expected):
    Path("p").mkdir(), Path("p").chmod(0o755)
    for name in others:
        Path("p", name).touch()
    init(gold("classify"))
    assert (mode("p"), mode("p/project.sqlite")) == (expected, 0o600)


@pytest.mark.parametrize("kept", [0o600, 0o664])
def test_a_replaced_file_keeps_its_mode(project, run, kept):
    for words, file in (
        (("export", "p", "-o", "out.xlsx"), "out.xlsx"),
        (("train", "p", "-o", "m"), "m/model.json"),
    ):
        run(*words), Path(file).chmod(kept), run(*words)
        assert mode(file) == kept
