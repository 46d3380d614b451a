"""Label Studio, checked with its own SDK."""

import csv
import io
import json

import pytest
from label_studio_sdk.label_interface import LabelInterface

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Answer, Item, Prediction, Span
from dreamlabel.formats import Row, write
from dreamlabel.formats.exchange.label_studio import from_result, read_config, to_result

ODD = 'a <&> "b"'
VALUES = {"classify": ODD, "multilabel": [ODD, "c"], "spans": [Span(2, 6, ODD)], "tags": [Span(2, 6, ODD)]}
CONFIG = """<View><Text name="body" value="$review"/>
<View><Labels name="ner" toName="body"><Label value="Place" alias="LOC"/></Labels></View>
<Choices name="topic" toName="body"><Choice value="travel"/></Choices></View>"""


def region(start, end, label="LOC", **value):
    return {
        "from_name": "ner",
        "to_name": "text",
        "type": "labels",
        "value": {"start": start, "end": end, "labels": [label], **value},
    }


def choice(*labels, name="topic"):
    return {"from_name": name, "to_name": "text", "type": "choices", "value": {"choices": list(labels)}}


def export(*annotations, text="😀 Oslo!", **more):
    made = [one if isinstance(one, dict) else {"result": one} for one in annotations]
    return json.dumps([{"id": 1, "data": {"text": text}, "annotations": made, **more}])


@pytest.mark.parametrize("task", VALUES)
def test_the_sdk_accepts_what_we_write(tmp_path, task):
    item, value = Item("😀 Oslo", "007"), VALUES[task]
    rows = [Row(item, Answer(value)), Row(item, prediction=Prediction(value, 0.4))]
    write(tmp_path / "tasks.json", rows, task, "label-studio", labels=["unused"])
    answered, predicted = json.loads((tmp_path / "tasks.json").read_text("utf-8"))
    config = (tmp_path / "tasks.config.xml").read_text("utf-8")
    interface = LabelInterface(config)
    interface.validate()
    assert interface.validate_task({"data": answered["data"]})
    assert interface.validate_annotation(answered["annotations"][0])
    assert interface.validate_prediction(predicted["predictions"][0], return_errors=True) == []
    assert "predictions" not in answered and "annotations" not in predicted
    assert read_config(config, task).labels[:2] == ["unused", ODD]
    if task == "spans":
        body = answered["annotations"][0]["result"][0]["value"]
        assert item.text[body["start"] : body["end"]] == body["text"] == "Oslo"


@pytest.mark.parametrize("task", VALUES)
def test_a_result_gives_its_value_back_for_its_own_control_only(task):
    result = to_result(VALUES[task], task, "😀 Oslo", "mine", "body")
    assert from_result(result, task, "😀 Oslo", "mine") == VALUES[task]
    assert not from_result(result, task, "😀 Oslo", "other")


def test_a_config_gives_its_names_and_labels():
    assert read_config(CONFIG, "spans") == ("ner", "body", "review", ["LOC"])
    assert read_config(CONFIG, "classify") == ("topic", "body", "review", ["travel"])


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("<View>", "not plain XML"),
        ('<!DOCTYPE View [<!ENTITY a "b">]><View>&a;</View>', "not plain XML"),
        ("<View>" * 50000 + "</View>" * 50000, "needs <Choices>"),
        (CONFIG.replace("<Text", "<Image"), "needs <Choices>"),
        (CONFIG.replace("Labels", "Choices"), "several <Choices>"),
        (" " * 1_000_001, "longer than 1,000,000"),
    ],
    ids=lambda value: value[:20],
)
def test_unusable_configs_are_refused(config, message):
    with pytest.raises(DreamlabelError, match=message):
        read_config(config, "classify")


@pytest.mark.parametrize(
    ("content", "value", "told"),
    [
        (
            export([region(2, 6), choice("travel"), {"type": "relation"}]),
            [(2, 6, "LOC")],
            "Format: label-studio",
        ),
        (export([]), [], ""),
        (export([region(3, 7, text="Oslo")]), [(2, 6, "LOC")], ""),
        (export([region(0, 3, text="a\\nb")], text="a\nb"), [(0, 3, "LOC")], ""),
        (export([region(2, 6, text="Lima")]), None, "quotes other words"),
        (export({"result": [region(2, 6)], "was_cancelled": True}), None, "cancelled"),
        (export(predictions=[{"result": [region(2, 6)]}]), None, "not answers"),
        (export(predictions=[17]), None, "not answers"),
        (export([region(2, 6)], [region(2, 6)]), [(2, 6, "LOC")], ""),
        (export([region(2, 6)], []), None, "disagree"),
        (export([region(2, 6)], {"result": [], "ground_truth": True}), [], ""),
        (export([region(2, 4, "X"), region(2, 6)]), [(2, 6, "LOC")], "dropped: 1"),
        (export([choice("travel")]), None, "none imported"),
    ],
    ids=range(13),
)
def test_only_a_persons_agreed_annotation_is_an_answer(load, content, value, told):
    found = load("a.json", content, "spans")
    assert (found.ids, found.values) == (["1"], [value])
    assert told in found.notes


def test_one_of_several_controls_must_be_named(load, refusal):
    assert "Name one with --label" in refusal(
        "a.json", export([choice("travel"), choice("calm", name="mood")])
    )
    assert load("a.json", label="mood").values == ["calm"]


def test_the_flat_exports_are_read_as_tables(load):
    row = {"text": "to Oslo", "id": 1, "annotation_id": 4, "topic": {"choices": ["a", "b"]}}
    row["label"] = [region(3, 7, text="Oslo")["value"]]
    with io.StringIO() as table:
        csv.writer(table).writerows(
            [row, [cell if cell == "to Oslo" else json.dumps(cell) for cell in row.values()]]
        )
        contents = {"a.json": json.dumps([row]), "a.csv": table.getvalue()}
    for name, content in contents.items():
        assert load(name, content, "spans").values == [[(3, 7, "LOC")]]
        assert load(name, task="multilabel", label="topic").values == [["a", "b"]]


def test_the_text_may_be_under_any_key(load):
    task = {"id": 1, "data": {"item_id": "007", "site": "a", "review": "so very good"}, "annotations": []}
    assert load("a.json", json.dumps(task)).items == [Item("so very good", "007", None, {"site": "a"})]


@pytest.mark.parametrize(
    "result", ["x", [5], [region("a", 2)], [region(0, 2, ["x"])], [region(2, 99)]], ids=str
)
def test_malformed_results_are_refused_with_their_place(refusal, result):
    assert refusal("a.json", export({"result": result}), "spans").startswith("a.json, line 1, item 1: ")
