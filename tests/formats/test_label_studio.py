"""Label Studio, checked with its own SDK."""

import json
from dataclasses import replace

import pytest
from label_studio_sdk.converter import Converter
from label_studio_sdk.label_interface import LabelInterface

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Answer, Item, Prediction, Span
from dreamlabel.formats import Row, write
from dreamlabel.formats.base import MARK
from dreamlabel.formats.exchange.label_studio import from_result, read_config, to_result, write_config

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
        (CONFIG.replace('"$review"', '"$review" valuetype="URL"'), "only the address"),
        (CONFIG.replace("$review", "$title: $review"), "must be one key"),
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


def test_our_uploaded_answer_yields_to_the_people_who_corrected_it(tmp_path, load):
    row = Row(Item("😀 Oslo!", "007"), Answer("work"))
    write(tmp_path / "tasks.json", [row], "classify", "label-studio")
    [ours] = json.loads((tmp_path / "tasks.json").read_text("utf-8"))[0]["annotations"]
    ours.setdefault("ground_truth", True)  # as its import does
    theirs = [choice("travel", name="label")]
    assert load("a.json", export(ours)).values == ["work"]
    assert load("a.json", export(ours, theirs)).values == ["travel"]
    assert load("a.json", export(ours | {"updated_by": 2}, theirs)).values == [None]


def test_a_prediction_made_an_annotation_in_bulk_is_a_guess(load):
    bulk = {"result": [choice("travel")], "parent_prediction": 5, "lead_time": None, "updated_by": None}
    [record] = load("a.json", export(bulk, predictions=[5])).records
    assert (record.value, record.guess) == (None, "travel")
    assert load("a.json", export(bulk, [choice("work")])).values == ["work"]
    assert load("a.json", export(bulk | {"lead_time": 2.5})).values == ["travel"]


@pytest.mark.parametrize(
    "address", ["https://example.org/a.txt", "s3://texts/a.txt", "/data/upload/1/a b.txt"]
)
def test_an_address_is_labelled_only_if_its_key_is_named(load, refusal, address):
    assert "--text" in refusal("a.json", export([choice("travel")], text=address))
    assert load("a.json", text="text").values == ["travel"]


def test_a_dialogue_is_one_text_of_its_turns(load):
    turns = [{"author": "Ana", "text": "Is it sent?"}, {"author": "Bo", "text": "Not yet."}]
    task = {"id": 1, "data": {"dialogue": turns, "site": "a"}, "annotations": [{"result": [choice("late")]}]}
    found = load("a.json", json.dumps([task]))
    assert (found.texts, found.values) == (["Ana: Is it sent?\nBo: Not yet."], ["late"])
    config = CONFIG.replace("<Text", "<Paragraphs").replace("$review", "$dialogue")
    assert read_config(config, "classify").text_in(task["data"]) == found.texts[0]
    with pytest.raises(DreamlabelError, match="needs <Labels> on a <Text"):
        read_config(config, "spans")


def test_the_text_may_be_in_an_inner_object(load):
    task = {"id": 1, "data": {"doc": {"body": "so very good", "site": "a"}}, "annotations": []}
    assert load("a.json", json.dumps([task])).items == [Item("so very good", "1", None, {"doc.site": "a"})]


@pytest.fixture(params=["JSON_MIN", "CSV"])
def flat(request, tmp_path):
    """Has the SDK's converter write tasks, each given as its annotations, oldest first."""

    def flat(task, *tasks, **data):
        made = [
            {
                "id": number,
                "data": {"text": f"😀 Oslo {number}", "item_id": f"r{number}"} | data,
                "annotations": [
                    {"id": 10 * number + at, "created_at": f"2030-01-0{at + 1}", "lead_time": 2.5} | one
                    for at, one in enumerate(annotations)
                ],
            }
            for number, annotations in enumerate(tasks, 1)
        ]
        (tmp_path / "tasks.json").write_text(json.dumps(made))
        converter = Converter(write_config(task, ["a", "b"]), None)
        converter.convert(str(tmp_path / "tasks.json"), str(tmp_path / "out"), request.param, is_dir=False)
        return next((tmp_path / "out").glob("result.*"))

    return flat


@pytest.mark.parametrize(
    ("task", "one", "other", "nothing"),
    [
        ("classify", "a", "b", None),
        ("multilabel", ["a", "b"], ["b"], []),
        ("spans", [Span(2, 6, "a")], [Span(0, 1, "b"), Span(2, 6, "a")], []),
    ],
)
def test_the_rows_of_a_flat_export_are_joined_by_task(flat, load, task, one, other, nothing):
    def said(value, **more):
        return {"result": to_result(value, task, "😀 Oslo", "label", "text"), **more}

    twice, disputed = [said(one), said(one)], [said(one), said(other)]
    corrected = [said(one, lead_time=0), said(other)]
    found = load(flat(task, twice, disputed, corrected, [{"result": []}], []), task=task)
    assert found.ids == ["r1", "r2", "r3", "r4", "r5"]
    assert found.values == [one, None, other, nothing, None]
    assert "disagree, left unlabelled: 1" in found.notes


def test_an_untimed_row_is_a_guess_only_on_a_task_that_we_sent(flat, load):
    ours = {"result": [choice("a", name="label")], "lead_time": 0}
    bulk = {"result": [choice("b", name="label")], "lead_time": None}
    found = load(flat("classify", [ours, bulk], [bulk], **{MARK: "a3-d8dfab21-67dd150e"}))
    assert [(record.value, record.guess) for record in found.records] == [("a", "b"), (None, "b")]
    found = load(flat("classify", [bulk]))
    assert found.values == ["b"] and "may be a model's" in found.notes


def test_a_dialogue_in_a_flat_export_is_its_text(flat, load):
    turns = [{"author": "Ana", "text": "Is it sent?"}, {"author": "Bo", "text": "Not yet."}]
    found = load(flat("classify", [{"result": [choice("a", name="label")]}], text=turns))
    assert (found.texts, found.values) == (["Ana: Is it sent?\nBo: Not yet."], ["a"])


def test_our_own_file_with_a_flat_exports_columns_stays_ours(tmp_path, load):
    item = Item("to Oslo", "1", None, {"annotation_id": 4, "lead_time": 2.5})
    rows = [Row(item, Answer(["a"]), mark="a1"), Row(replace(item, id="2"), mark="a1")]
    write(tmp_path / "a.jsonl", rows, "multilabel")
    assert load(tmp_path / "a.jsonl", task="multilabel").values == [["a"], None]


def test_the_text_may_be_under_any_key(load):
    task = {"id": 1, "data": {"item_id": "007", "site": "a", "review": "so very good"}, "annotations": []}
    assert load("a.json", json.dumps(task)).items == [Item("so very good", "007", None, {"site": "a"})]


@pytest.mark.parametrize(
    "result", ["x", [5], [region("a", 2)], [region(0, 2, ["x"])], [region(2, 99)]], ids=str
)
def test_malformed_results_are_refused_with_their_place(refusal, result):
    assert refusal("a.json", export({"result": result}), "spans").startswith("a.json, line 1, item 1: ")


def test_a_type_may_be_spelt_as_in_the_config():
    assert from_result([choice("a") | {"type": "Choices"}], "classify", "text", "topic") == "a"
