"""JSON Lines and Python objects."""

import json

import numpy as np
import pandas as pd
import pytest

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.formats import read_objects

ANA = [(0, 3, "PER")]


def lines(*objects):
    return "".join(json.dumps(fields) + "\n" for fields in objects)


@pytest.mark.parametrize(
    ("fields", "task", "value"),
    [
        ({"label": 0}, "classify", "0"),
        ({"label": None}, "classify", None),
        ({"authors": ["a"]}, "classify", None),
        ({"labels": 2}, "classify", "2"),
        ({"label": "a", "tokens": 57}, "classify", "a"),
        ({"label": "a", "predicted": True}, "classify", None),
        ({"label": "a", "predicted": "b"}, "classify", "a"),
        ({"label": None, "suggestion": "a"}, "classify", None),
        ({"labels": []}, "multilabel", []),
        ({"labels": ["a", 1]}, "multilabel", ["a", "1"]),
        ({"spans": []}, "spans", []),
        ({"spans": None}, "spans", None),
        ({"spans": [{"start": 0, "end": 3, "label": "PER"}]}, "spans", ANA),
        ({"spans": [[0.0, 3.0, "PER"]], "label": "news"}, "spans", ANA),
        ({"label": [[0, 3, "PER"]]}, "spans", ANA),
        ({"tokens": ["Ana", "left"], "ner_tags": ["B-PER", "O"]}, "spans", ANA),
        ({"tokens": ["Ana", " ", "left"], "tags": ["S-PER", "O", "O"]}, "spans", ANA),
        ({"tokens": ["Ana", "left"], "tags": ["N", "V"]}, "tags", [(0, 3, "N"), (4, 8, "V")]),
        ({"tokens": ["Ana", "left"], "tags": ["N", None]}, "tags", [(0, 3, "N")]),
    ],
)
def test_the_task_and_answer_are_read_from_the_keys(load, fields, task, value):
    found = load("a.jsonl", lines({"id": 7, "text": "Ana left"} | fields), None)
    assert (found.task, found.ids, found.texts, found.values) == (task, ["7"], ["Ana left"], [value])


def test_tokens_alone_make_the_text(load):
    (item,) = load("a.jsonl", lines({"tokens": ["New York", "!"]}), "tags").items
    assert (item.text, item.tokens) == ("New York !", ((0, 8), (9, 10)))


def test_keys_may_come_late_or_differ_between_lines(load):
    late = {"Text": "late", "label": "a", "id": "x"}
    found = load("a.jsonl", lines(*[{"text": "early"}] * 1500, late))
    assert (found.texts[-1], found.values[-1], found.ids[-1]) == ("late", "a", "x")
    tagged = {"tokens": ["Ana"], "tags": ["B-PER"]}
    assert load("a.jsonl", lines({"text": "Ana", "spans": ANA}, tagged), "spans").values == [ANA, ANA]


@pytest.mark.parametrize(
    ("line", "task", "message"),
    [
        ('{"text": "a",}', "classify", "not valid JSON"),
        ("5", "classify", "an item must be a text"),
        ('{"text": "\\ud83d"}', "classify", "lone surrogate"),
        ('{"text": "a", "note": ["\\u0000"]}', "classify", "NUL"),
        ('{"text": "a", "text": "b"}', "classify", "twice"),
        ('{"text": {"en": "a"}}', "classify", "must be a string"),
        ('{"body": "a"}', "classify", "under 'body'"),
        ('{"text": "a", "label": ["x", "y"]}', "classify", "multilabel"),
        ('{"text": "a", "n": ' + "9" * 5000 + "}", "classify", "too many digits"),
        ('{"text": "a", "n": ' + "[" * 60 + "]" * 60 + "}", "classify", "more than 50 deep"),
        ('{"n": ' + "[" * 100000, "classify", "more than 50 deep"),
        ('{"text": "", "spans": [[0, 3, "X"]]}', "spans", "no text for"),
        ('{"text": "😀 Oslo!", "label": [[3, 7, "LOC"]]}', "spans", "--label label"),
        ('{"tokens": ["a"], "ner_tags": [3]}', "spans", "tags are numbers"),
        ('{"tokens": ["a", "b"], "tags": ["O"]}', "spans", "1 tags for 2 tokens"),
        ('{"text": "a c", "tokens": ["a", "b"], "tags": ["N", "V"]}', "tags", "do not spell"),
    ],
    ids=lambda value: value[:24],
)
def test_bad_lines_are_refused_with_their_number(refusal, line, task, message):
    refused = refusal("a.jsonl", '{"text": "fine"}\n\n' + line + "\n", task)
    assert refused.startswith("a.jsonl, line 3: ")
    assert message in refused


ROWS = [{"id": "a", "text": "so good", "label": "x"}, {"id": "b", "text": "so bad", "label": "y"}]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.txt"])
@pytest.mark.parametrize(
    "content",
    [
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2).replace("\n", "\r\n"),
        "\n".join(json.dumps(row, indent=1) for row in ROWS),
        ",\n".join(map(json.dumps, ROWS)),
        json.dumps(ROWS[:1]) + "\n" + json.dumps(ROWS[1:]),
        json.dumps({"description": "May", "count": 2, "results": ROWS}, indent=2),
        json.dumps({"status": "ok", "message": "Fetched 2 tickets", "data": {"items": ROWS}}),
        json.dumps({key: [row[key] for row in ROWS] for key in ROWS[0]}),
        json.dumps({row["id"]: {"text": row["text"], "label": row["label"]} for row in ROWS}),
        *(pd.DataFrame(ROWS).to_json(orient=orient) for orient in ("columns", "index", "split", "table")),
    ],
    ids=lambda content: repr(content[:24]),
)
def test_ways_of_laying_out_json_read_alike(load, name, content):
    found = load(name, content)
    assert (found.ids, found.texts, found.values) == (["a", "b"], ["so good", "so bad"], ["x", "y"])


def test_an_array_may_hold_what_python_and_people_write_but_not_half_an_emoji(load, refusal):
    content = '[{"text": "so\tgood", "label": NaN, "id": 18446744073709551616},\n// May\n{"text": "so bad"},]'
    found = load("a.json", content)
    assert (found.texts, found.values, found.ids) == (["so\tgood", "so bad"], [None] * 2, [str(2**64), None])
    assert "line 1, item 1: 'so \\ud83d good' holds" in refusal("a.json", '[{"text": "so \\ud83d good"}]')


def test_an_object_may_wrap_bare_texts(load):
    content = json.dumps({"name": "May", "description": "from the shop", "texts": ["so good", "so bad"]})
    assert load("a.json", content).texts == ["so good", "so bad"]


@pytest.mark.parametrize(
    "document",
    [
        {"billing": ["a b", "c d"], "delivery": ["e f", "g h"]},
        {"x": ["a"], "y": ["b", "c"]},
        {"train": ROWS, "data": ROWS},
    ],
)
def test_of_several_lists_of_texts_none_is_picked(refusal, document):
    assert "several lists" in refusal("a.json", json.dumps(document))


def test_a_lone_item_with_a_list_in_it_is_no_table(load):
    assert load("a.json", json.dumps({"body": "so good", "replies": ROWS})).texts == ["so good"]
    answer = {"id": 1, "spans": [{"start": 0, "end": 3, "label": "PER"}], "text": "Ana"}
    assert load("a.jsonl", lines(answer), "spans", needs_text=False).values == [ANA]


def test_an_array_may_hold_bare_texts_or_spacy_pairs(load):
    assert load("a.json", '["one", "two"]').texts == ["one", "two"]
    assert load("a.json", json.dumps([["Ana left", {"entities": ANA}]]), "spans").values == [ANA]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[{"text": "a"},\n{"text": 1 2}]', "a.json, line 2, item 2: not valid JSON"),
        ('[{"text": "a"},\n{"text": "b"}', "line 2: the array is never closed"),
        ('["so good", "x"]\n["so bad", "y"]\n', "each line is a list"),
        ('[["so good", "x"]]', "an item must be a text"),
        (json.dumps({"train": ROWS, "test": ROWS}), "several lists"),
        ("[" * 100000, "more than 50 deep"),
        (
            lines(*({"text": "a", f"key {number // 2}": 1} for number in range(4002))),
            "line 3999: 2,001 columns",
        ),
        ("[]", "no row holds a text"),
    ],
    ids=lambda value: value[:20],
)
def test_json_that_is_no_list_of_items_is_refused(refusal, content, message):
    assert message in refusal("a.json", content)


def test_io_tags_need_no_prefix_but_parts_of_speech_are_no_entities(load, refusal):
    row = {"tokens": ["Ana", "Ruiz", "left"]}
    assert load("a.jsonl", lines(row | {"tags": ["PER", "PER", "O"]}), None).values == [[(0, 8, "PER")]]
    assert "is not an entity tag" in refusal("a.jsonl", lines(row | {"tags": ["N", "N", "V"]}), "spans")


def test_strings_and_dicts_mix():
    records = list(
        read_objects(iter(["one", {"text": "two", "label": np.int64(1), "n": (1, 2)}]), "classify")
    )
    assert [(r.item.text, r.value, r.place) for r in records] == [
        ("one", None, "item 1"),
        ("two", "1", "item 2"),
    ]
    assert records[1].item.columns == {"n": [1, 2]}
    assert list(read_objects([], "spans")) == []


def test_gaps_in_a_dataframe_are_empty():
    frame = pd.DataFrame(
        {
            "Review": ["good", "bad", None],
            "label": [1, None, None],
            "id": pd.array([5, None, 7], dtype="Int64"),
            "day": pd.to_datetime(["2024-05-01", None, None]),
        }
    )
    assert [(r.item.id, r.item.text, r.value, r.item.columns) for r in read_objects(frame, "classify")] == [
        ("5", "good", "1", {"day": "2024-05-01 00:00:00"}),
        (None, "bad", None, {"day": None}),
    ]


@pytest.mark.parametrize(
    "objects", ["one text", {"text": "a"}, 5, [5], [b"a"], [("a", "b")], ["a\ud800"]], ids=ascii
)
def test_other_objects_are_refused(objects):
    with pytest.raises(DreamlabelError, match="item"):
        list(read_objects(objects, "classify"))
