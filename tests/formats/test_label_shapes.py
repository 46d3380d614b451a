"""Labels as columns, vectors and dictionaries, and the marks that join them."""

import json

import pytest

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Answer, Item
from dreamlabel.formats import Row, write

NAMES = ["delivery", "billing"]
BOTH = [["delivery"], ["billing"], ["delivery", "billing"], []]


def lines(key, values):
    return "".join(json.dumps({"text": f"text {at}", key: value}) + "\n" for at, value in enumerate(values))


def table(header, cells):
    return f"text,{header}\n" + "".join(f"text {at},{cell}\n" for at, cell in enumerate(cells))


def sets(found):
    return [value and set(value) for value in found.values]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", lines("labels", [[1, 0], [0, 1], [1, 1], [0, 0]])),
        ("a.jsonl", lines("label", [[1.0, 0.0], [0.0, 1.0], [1.0, 1.0], [0.0, 0.0]])),
        ("a.jsonl", lines("labels", [[True, False], [False, True], [True, True], [False, False]])),
        ("a.csv", table("labels", ['"[1, 0]"', '"[0, 1]"', '"[1, 1]"', '"[0, 0]"'])),
        ("a.csv", table("labels", ["[1 0]", "[0 1]", "[1 1]", "[0 0]"])),
        ("a.csv", table("labels", ["[1. 0.]", "[0. 1.]", "[1. 1.]", "[0. 0.]"])),
        ("a.csv", table("labels", ['"[True, False]"', "[False  True]", "[ True  True]", "[False False]"])),
        ("a.csv", table("labels", ["1 0", "0;1", '"1,1"', "0|0"])),
    ],
)
def test_vectors_are_read_by_position(load, name, content):
    right = [set(labels) or [] for labels in BOTH]
    assert sets(load(name, content, "multilabel", NAMES)) == right
    assert sets(load(name, content, "multilabel", ["x"], label_names="delivery, billing")) == right
    unnamed = load(name, content, "multilabel")
    assert sets(unnamed) == [{"0"}, {"1"}, {"0", "1"}, []] and "--label-names" in unnamed.notes


def test_vectors_need_a_name_for_each_place(load, refusal):
    assert "--label-names" in refusal("a.jsonl", lines("labels", [[1, 0, 0]]), "multilabel", NAMES)
    assert load("a.jsonl", lines("label", [[0, 1], [1, 0]]), "classify", NAMES).values == NAMES[::-1]
    for slip in [1, None], [1, "n/a"], [1, 0, 0]:
        assert "line 3" in refusal("a.jsonl", lines("labels", [[1, 0], [0, 1], slip]), "multilabel", NAMES)
    assert load("a.csv", 'text,label\ngood,"1,0"\nbad,"0,0"\n').values == ["1,0", "0,0"]
    late = lines("labels", [[1, 0]] * 1000 + [[1, 0, 1]])
    assert "line 1001" in refusal("a.jsonl", late, "multilabel", NAMES)


def test_lists_of_numbers_that_are_no_vectors_are_names(load):
    assert sets(load("a.jsonl", lines("labels", [[0, 2], [1, 0]]), "multilabel")) == [{"0", "2"}, {"0", "1"}]
    found = load("a.jsonl", lines("labels", [[0], [1, 0]]), "multilabel")
    assert sets(found) == [{"0"}, {"0", "1"}] and "The only labels are 0 and 1" in found.notes


@pytest.mark.parametrize(
    ("yes", "no"), [("1", "0"), ("1.0", "0.0"), ("TRUE", "FALSE"), ("yes", "no"), ("WAHR", "FALSCH")]
)
def test_a_column_for_each_label(load, yes, no):
    content = table("delivery,Billing", [f"{yes},{no}", f"{no},{yes}", f"{yes},{yes}", f"{no},{no}", ","])
    right = [{"delivery"}, {"Billing"}, {"delivery", "Billing"}, [], None]
    found = load("a.csv", content, None, label=["delivery", "billing"])
    assert (found.task, sets(found), found.items[0].columns) == ("multilabel", right, {})
    assert sets(load("a.csv", content, "multilabel", NAMES)) == right
    assert load("a.csv", content, "multilabel", label="delivery").values[:2] == [["delivery"], []]
    unnamed = load("a.csv", content, "multilabel")
    assert unnamed.values == [None] * 5 and "--label delivery --label Billing" in unnamed.notes


def test_crosses_and_unknown_rows_and_one_label_of_several(load, refusal):
    found = load("a.csv", table("a,b", ["x,", ",X", "-1,-1"]), "multilabel", label=["a", "b"])
    assert found.values == [["a"], ["b"], None]
    assert load("a.csv", table("a,b", ["1,0", "0,1"]), label=["a", "b"]).values == ["a", "b"]
    assert "line 2: ['a', 'b'] is several" in refusal("a.csv", table("a,b", ["1,1"]), label=["a", "b"])
    assert "line 2: 'late' does not say" in refusal("a.csv", table("a,b", ["1,late"]), label=["a", "b"])
    assert "spans has none" in refusal("a.csv", table("a,b", ["1,0"]), "spans", label=["a", "b"])
    assert "one --label" in refusal("a.jsonl", '{"text": "x", "Comments": []}', label=["a", "b"])


@pytest.mark.parametrize("options", [{}, {"label": "cats"}])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"text":"late","cats":{"delivery":1.0,"billing":0.0}}\n'),
        ("a.jsonl", '{"text":"late","cats":{"delivery":true,"billing":false}}\n'),
        ("a.json", '[["late", {"cats": {"delivery": 0.9, "billing": 0.2}}]]'),
        ("a.csv", "text,cats\nlate,\"{'delivery': 1.0, 'billing': 0.0}\"\n"),
        ("a.csv", 'text,cats\nlate,"{""delivery"": 1, ""billing"": 0}"\n'),
    ],
)
def test_dictionaries(load, name, content, options):
    for task in "multilabel", None:
        assert load(name, content, task, **options).values == [["delivery"]]
    assert load(name, content, "classify", **options).values == ["delivery"]


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.train"])
@pytest.mark.parametrize(
    "content",
    [
        "__label__a , __label__b , late, again\n__label__a, lost box\n",
        "__label__a,__label__b,late, again\n__label__a,lost box\n",
        "__label__a __label__b late, again\n__label__a\tlost box\n",
        "late, again __label__a __label__b\nlost box __label__a\n",
    ],
)
def test_fasttext_labels_wherever_they_stand(load, name, content):
    found = load(name, content, "multilabel")
    assert (found.texts, found.values) == (["late, again", "lost box"], [["a", "b"], ["a"]])


def test_a_hash_joins_labels_only_where_something_shows_it(load, refusal):
    joined = table("label", ["billing (EU)#delivery"])
    two, one = [["billing (EU)", "delivery"]], [["billing (EU)#delivery"]]
    message = refusal("a.csv", joined, "multilabel")
    assert "--label-separator '#'" in message and "none" in message
    assert load("a.csv", joined, "multilabel", label_separator="#").values == two
    assert load("a.csv", joined, "multilabel", label_separator="none").values == one
    assert load("a.csv", joined, "multilabel", ["delivery"]).values == two
    assert load("a.csv", joined, "multilabel", one[0]).values == one
    assert load("a.csv", joined + "more,delivery\n", "multilabel").values == [*two, ["delivery"]]
    assert load("a.csv", table("labels", ["C#", "issue #4"]), "multilabel").values == [["C#"], ["issue #4"]]


@pytest.mark.parametrize("ending", ["csv", "tsv", "xlsx", "jsonl", "parquet"])
def test_label_columns_are_written_and_come_back(folder, load, ending):
    rows = [
        Row(Item(f"text {at}", str(at), columns={"Billing": "own"}), Answer(labels))
        for at, labels in enumerate(BOTH)
    ]
    rows.append(Row(Item("open", "9")))
    write(folder / f"out.{ending}", rows, "multilabel", labels=NAMES, label_columns=True)
    found = load(f"out.{ending}", task="multilabel", known_labels=NAMES)
    assert sets(found) == [*(set(labels) or [] for labels in BOTH), None]
    assert found.items[0].columns == {"original_Billing": "own"}
    if ending == "csv":
        assert (folder / "out.csv").read_text().splitlines()[:2] == [
            "id,text,delivery,billing,original_Billing",
            "0,text 0,1,0,own",
        ]


def test_label_columns_that_cannot_be_written_are_refused(folder):
    with pytest.raises(DreamlabelError, match="'Text' cannot be a column"):
        write(folder / "out.csv", [], "multilabel", labels=["Text"], label_columns=True)
    with pytest.raises(DreamlabelError, match="is for classify and multilabel"):
        write(folder / "out.csv", [], "spans", labels=["a"], label_columns=True)


def test_a_total_under_the_labels_columns_is_refused_by_its_place(refusal):
    content = table("delivery,billing", ["1,0", "0,1", "1,1", "2,2"])
    assert "line 5" in refusal("a.csv", content, "multilabel", NAMES)


def test_labels_that_are_numbers_take_the_names_given(load, refusal):
    numbers = lines("labels", [[0], [1], [0, 1], []])
    assert load("a.jsonl", numbers, "multilabel", label_names=NAMES).values == BOTH
    assert load("a.csv", table("label", ["1", "0.0"]), label_names=NAMES).values == NAMES[::-1]
    assert "line 3" in refusal("a.csv", table("label", "12"), label_names=NAMES)
