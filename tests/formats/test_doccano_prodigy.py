"""Neither has a library to check with, so offsets are checked by slicing as each tool does."""

import io
import json
from zipfile import ZipFile

import pandas as pd
import pytest

from dreamlabel.core.items import Answer, Item, Prediction, Span
from dreamlabel.formats import ReadOptions, Row, read, write

OSLO = [(2, 6, "LOC")]
SPAN = {"start": 2, "end": 6, "label": "LOC"}


def lines(*objects, **shared):
    return "".join(json.dumps({"text": "😀 Oslo!"} | shared | fields) + "\n" for fields in objects)


def test_doccano_gets_utf16_offsets(folder):
    text = "😀 Oslo 👩‍👩‍👧 and 𠮷田"
    spans = [Span(2, 6, "LOC"), Span(7, 12, "X"), Span(17, 19, "PER")]
    write(folder / "d.jsonl", [Row(Item(text, "007"), Answer(spans))], "spans", "doccano")
    units = text.encode("utf-16-le")
    found = json.loads((folder / "d.jsonl").read_text("utf-8"))["label"]
    assert [units[2 * start : 2 * end].decode("utf-16-le") for start, end, _ in found] == [
        "Oslo",
        "👩‍👩‍👧",
        "𠮷田",
    ]


@pytest.mark.parametrize(
    "fields",
    [
        {"id": 1, "label": [[3, 7, "LOC"]], "Comments": []},
        {"entities": [{"id": 9, "label": "LOC", "start_offset": 3, "end_offset": 7}], "relations": []},
        {"cats": ["travel"], "entities": [[3, 7, "LOC"]]},
        {"labels": [[3, 7, "LOC"]], "annotation_approver": None},
    ],
)
def test_doccanos_exports_are_recognised(load, fields):
    assert load("a.jsonl", lines(fields), None).values == [OSLO]


def test_doccanos_table_of_our_rows_has_no_gap_and_they_come_back(folder, load):
    rows = [
        Row(Item("seen", "1", None, {"stars": 4}), Answer([]), annotator="ana"),
        Row(Item("answered", "2", None, {"stars": None}), Answer(["a"])),
        Row(Item("guessed", "3"), prediction=Prediction(["b"], 0.5, sure=True)),
        Row(Item("open")),
    ]
    write(folder / "d.jsonl", rows, "multilabel", "doccano")
    table = pd.DataFrame(map(json.loads, (folder / "d.jsonl").read_text("utf-8").splitlines()))
    assert json.dumps(table.to_dict(orient="records"), allow_nan=False)  # as its import stores each row
    found = load("d.jsonl", task="multilabel")
    assert (found.values, found.records[2].guess) == ([[], ["a"], None, None], ["b"])
    assert [set(item.columns) for item in found.items] == [{"stars", "annotator"}, *[{"stars"}] * 3]


def test_doccanos_zip_is_read(load, refusal):
    with ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("all.jsonl", lines({"label": ["travel"], "Comments": []}))
    assert load("a.zip", packed.getvalue()).values == ["travel"]
    with ZipFile(packed, "a") as archive:
        archive.writestr("second.jsonl", "")
    assert "Unpack it" in refusal("a.zip", packed.getvalue())


@pytest.mark.parametrize(
    "labels", [["billing (EU)", "delivery"], ["C#", "F#"], ["late, lost", "💸"]], ids=str
)
def test_doccanos_csv_joins_any_labels_with_a_hash(load, refusal, labels):
    content = f'id,text,label,Comments\n1,so good,"{"#".join(labels)}",\n2,so bad,"{labels[0]}",\n'
    for task in "multilabel", None:
        assert load("a.csv", content, task).values == [sorted(labels), labels[:1]]
    assert "several labels" in refusal("a.csv", content, "classify")


def test_an_empty_doccano_label_is_an_answer_only_when_that_is_said(load):
    found = load("a.jsonl", lines({"label": [], "Comments": []}), "spans")
    assert found.values == [None]
    assert "--label label takes them" in found.notes
    assert load("a.jsonl", task="spans", label="label").values == [[]]


def test_offsets_that_may_be_either_kind_are_never_guessed(load, refusal):
    assert "--format doccano" in refusal("a.jsonl", lines({"label": [[3, 7, "LOC"]]}), "spans")
    assert load("a.jsonl", task="spans", format="doccano").values == [OSLO]
    assert "cuts an emoji" in refusal("a.jsonl", lines({"label": [[0, 1, "X"]], "Comments": []}), "spans")


def yes(label):
    return {"label": label, "answer": "accept"}


def no(label):
    return {"label": label, "answer": "reject"}


@pytest.mark.parametrize(
    ("task", "tasks", "value", "told"),
    [
        ("classify", [yes("a")], "a", "Format: prodigy"),
        ("classify", [no("a")], None, "Rejected tasks"),
        ("classify", [no("a"), yes("b")], "b", "joined to its first: 1"),
        ("classify", [yes("a"), yes("b")], None, "disagree"),
        ("classify", [yes("a"), no("a")], None, "disagree"),
        ("classify", [{"accept": ["a"], "answer": "ignore"}], None, "Ignored tasks"),
        ("classify", [{"accept": ["a"], "_input_hash": 1}], None, "no person has accepted"),
        ("multilabel", [yes("a"), no("b")], ["a"], ""),
        ("multilabel", [yes("a")], None, "only some of the labels"),
        ("multilabel", [{"accept": [], "answer": "accept"}], [], ""),
        ("spans", [{"spans": [SPAN], "answer": "accept"}], OSLO, ""),
        ("spans", [{"spans": [SPAN], "answer": "reject"}], None, "Rejected tasks"),
        ("spans", [{"_view_id": "ner_manual", "answer": "accept"}], [], ""),
        ("spans", [{"spans": [SPAN | {"start": 3, "end": 7, "text": "Oslo"}], "answer": "accept"}], OSLO, ""),
        ("spans", [yes("a")], None, "none imported"),
    ],
    ids=range(15),
)
def test_only_what_a_person_accepted_in_prodigy_is_an_answer(load, task, tasks, value, told):
    found = load("a.jsonl", lines(*tasks), task, ["a", "b"])
    assert found.values == [value]
    assert told in found.notes


TOKENS = [{"text": "😀", "start": 0, "end": 1, "id": 0}, {"text": "Oslo!", "start": 2, "end": 7, "id": 1}]


@pytest.mark.parametrize(
    ("fields", "label", "spans"),
    [
        ({"_view_id": "choice", "accept": ["a"], "tokens": TOKENS}, "a", None),
        ({"_view_id": "classification", "label": "a"}, "a", None),
        ({"_view_id": "review", "view_id": "classification", "label": "a"}, "a", None),
        ({"label": "a"}, "a", None),
        ({"accept": ["a"]}, "a", None),
        ({"_view_id": "text"}, None, None),
        ({"_view_id": "blocks", "accept": ["a"]}, "a", None),
        ({"_view_id": "blocks", "accept": ["a"], "tokens": TOKENS}, "a", OSLO),
        ({"_view_id": "ner_manual", "label": "a"}, None, OSLO),
        ({"_view_id": "review", "view_id": "spans_manual", "accept": ["a"]}, None, OSLO),
    ],
    ids=range(10),
)
def test_a_prodigy_task_answers_only_what_its_view_asked(load, fields, label, spans):
    content = lines(fields, spans=[SPAN], answer="accept")
    assert load("a.jsonl", content, "spans").values == [spans]
    assert load("a.jsonl", task="classify").values == [label]


def test_a_yes_to_one_span_says_nothing_of_the_rest(load):
    tasks = [{"spans": [SPAN], "answer": "accept"}, {"spans": [SPAN | {"end": 7}], "answer": "reject"}]
    assert load("a.jsonl", lines(*tasks, _view_id="ner"), "spans").answers == [Answer(OSLO, ((2, 6),))]


def test_a_tools_row_late_in_a_plain_file_is_refused(load, refusal):
    content = lines(*[{"label": "a"}] * 1001, no("a"))
    assert "line 1002: this row is in the prodigy format" in refusal("a.jsonl", content)
    assert "read as plain JSON: 1" in load("a.jsonl", format="jsonl").notes


def test_a_column_called_answer_is_not_prodigys(load):
    assert load("a.jsonl", lines({"label": "a", "answer": "Yes, it is."})).values == ["a"]


@pytest.mark.parametrize(
    ("tool", "row"),
    [
        ("prodigy", lambda text: {"text": text, "_view_id": "text"}),
        ("doccano", lambda text: {"text": text, "label": [], "Comments": []}),
        ("label-studio", lambda text: {"data": {"text": text}}),
        ("label-studio", lambda text: {"text": text, "id": 1, "annotation_id": 1, "lead_time": 2.5}),
    ],
)
def test_for_predictions_each_row_of_a_tools_file_is_a_record(tmp_path, tool, row):
    texts = ["late parcel", "", "late parcel"]
    (file := tmp_path / "a.json").write_text(json.dumps(list(map(row, texts))))
    found = read(file, "classify", ReadOptions(format=tool), lines_up=True)
    assert [record.item.text for record in found] == texts
