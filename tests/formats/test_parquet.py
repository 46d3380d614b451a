"""Parquet, and Hugging Face's use of it, checked with `datasets`."""

from datetime import date
from decimal import Decimal

import datasets
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dreamlabel.core.items import Answer, Item, Span
from dreamlabel.formats import Row, write
from dreamlabel.formats.streams import source

OSLO = Row(Item("😀 Oslo", "007", columns={"n": 3}), Answer([Span(2, 6, "LOC")]))


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)


@pytest.fixture
def saved(folder):
    def saved(columns, **options):
        pq.write_table(pa.table(columns), folder / "a.parquet", **options)
        return "a.parquet"

    return saved


def test_numbered_labels_get_their_names(folder, load):
    features = {
        "tokens": datasets.Sequence(datasets.Value("string")),
        "ner_tags": datasets.Sequence(datasets.ClassLabel(names=["O", "B-LOC", "I-LOC"])),
        "label": datasets.ClassLabel(names=["work", "travel"]),
    }
    rows = {"tokens": [["To", "Oslo"], ["Hi"]], "ner_tags": [[0, 1], [-1]], "label": [1, -1]}
    datasets.Dataset.from_dict(rows, datasets.Features(features)).to_parquet(folder / "hf.parquet")
    assert load("hf.parquet", task="spans").values == [[(3, 7, "LOC")], None]
    assert load("hf.parquet", format="huggingface").values == ["travel", None]


def test_datasets_reads_the_names_and_tags_that_we_write(tmp_path):
    write(tmp_path / "a.parquet", [OSLO, Row(Item("Hi", "8"))], "spans", "huggingface", labels=["PER", "LOC"])
    found = datasets.Dataset.from_parquet(str(tmp_path / "a.parquet"), cache_dir=tmp_path)
    assert found.features["ner_tags"].feature.names == ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]
    assert found[0] == {"id": "007", "text": "😀 Oslo", "tokens": ["😀", "Oslo"], "ner_tags": [0, 3], "n": 3}
    assert found[1]["ner_tags"] is None
    write(tmp_path / "b.parquet", [Row(OSLO.item, Answer("b"))], "classify", "hf", labels=["a", "b"])
    found = datasets.Dataset.from_parquet(str(tmp_path / "b.parquet"), cache_dir=tmp_path)
    assert found.features["label"].int2str(found[0]["label"]) == "b"
    write(tmp_path / "a.jsonl", [OSLO], "spans", "huggingface")
    assert datasets.Dataset.from_json(str(tmp_path / "a.jsonl"), cache_dir=tmp_path)[0]["ner_tags"] == [
        "O",
        "B-LOC",
    ]


def test_columns_of_any_type_are_read(saved, load):
    columns = {
        "text": pa.array([b"so good"]),
        "label": pa.array(["a"]).dictionary_encode(),
        "day": [date(2024, 5, 1)],
        "at": pa.array([10**9 + 1], pa.timestamp("ns")),
        "price": [Decimal("1.50")],
        "score": [float("nan")],
        "image": [{"bytes": b"\x89PNG", "path": "a.png"}],
    }
    found = load(saved(columns))
    assert (found.texts, found.values) == (["so good"], ["a"])
    assert found.items[0].columns == {
        "day": "2024-05-01",
        "at": "1970-01-01 00:00:01.000000001",
        "price": "1.50",
        "score": None,
        "image": {"bytes": None, "path": "a.png"},
    }
    assert "binary data, read as empty: 1" in found.notes


def test_pandas_gaps_and_index_are_no_data(folder, load):
    pd.DataFrame({"text": ["a", "b", "c"], "label": [1, None, 2]}, index=[5, 3, 9]).to_parquet(
        folder / "a.parquet.gz"
    )
    found = load("a.parquet.gz")
    assert (found.values, found.items[0].columns) == (["1", None, "2"], {})


def test_the_users_values_keep_their_types(folder, load):
    first = {"n": 1, "x": 0.5, "flag": True, "words": ["a"], "mixed": 1, "deep": {"a": [1]}, "huge": 2**70}
    rows = [
        Row(Item("a", "1", columns=first)),
        Row(Item("b", "2", columns=first | {"mixed": "1", "n": None})),
    ]
    write(folder / "t.parquet", rows, "classify")
    assert load("t.parquet").items == [row.item for row in rows]
    assert pq.read_schema(folder / "t.parquet").field("n").type == pa.int64()


def test_rows_keep_their_order_across_groups(saved, load):
    texts = [f"text {number}" for number in range(50)]
    found = load(saved({"text": texts}, row_group_size=7))
    assert (found.texts, found.records[-1].place) == (texts, "a.parquet, row 50")


@pytest.mark.parametrize(
    "column", [["word " * 200] * 500, [["word " * 200] * 500], [None] * 50_000], ids=range(3)
)
def test_a_small_file_that_unpacks_past_the_limit_is_refused(saved, refusal, monkeypatch, column):
    monkeypatch.setattr(source, "LARGEST_FILE", 100_000)
    assert "limit of 100,000 bytes" in refusal(saved({"text": column}))


def test_bad_files_are_refused(folder, saved, refusal):
    assert "the limit is 2,000" in refusal(saved({f"c{number}": ["a"] for number in range(2001)}))
    for metadata, message in [
        ("{", "metadata, which names the labels, is damaged"),
        (
            '{"info": {"features": {"label": {"_type": "ClassLabel", "names": ["a"]}}}}',
            "row 1: the label 4 has no",
        ),
    ]:
        pq.write_table(
            pa.table({"text": ["a"], "label": [4]}, metadata={"huggingface": metadata}), folder / "a.parquet"
        )
        assert message in refusal("a.parquet")
    assert "not a whole Parquet" in refusal("cut.parquet", (folder / "a.parquet").read_bytes()[:-20])
