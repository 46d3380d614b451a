"""Each predicted span's own confidence."""

import csv
import json

import pyarrow.parquet as pq
import pytest

from dreamlabel.core.items import Answer, Item, Prediction, Span
from dreamlabel.formats import FORMATS, Row, write

SPANS = [Span(0, 3, "PER"), Span(9, 13, "LOC")]
ROWS = [
    Row(Item("Bo came", "1", columns={"note": "a"}), Answer([Span(0, 2, "PER")])),
    Row(Item("no one", "2", columns={"note": "b"}), prediction=Prediction([], 0.5)),
    Row(Item("Ana left Oslo", "3", columns={"note": "c"}), prediction=Prediction(SPANS, 0.25, (0.75, 0.375))),
]
ENDINGS = {"huggingface": "parquet", "label-studio": "json", "doccano": "jsonl", "prodigy": "jsonl"}


@pytest.fixture
def written(tmp_path):
    def written(format, rows=ROWS):
        write(
            path := tmp_path / f"out.{ENDINGS.get(format, format)}",
            rows,
            "spans",
            format,
            labels=["PER", "LOC"],
        )
        return path

    return written


@pytest.mark.parametrize(
    ("format", "parse"),
    [
        ("jsonl", lambda path: list(map(json.loads, path.read_text().splitlines()))),
        ("json", lambda path: json.loads(path.read_text())),
        ("parquet", lambda path: pq.read_table(path).to_pylist()),
    ],
)
def test_a_span_that_is_an_object_holds_its_confidence(format, parse, written):
    rows = parse(written(format))
    assert [[span.get("confidence") for span in row["spans"]] for row in rows] == [[None], [], [0.75, 0.375]]
    assert not any("span_confidences" in row for row in rows)
    assert parse(written(format, ROWS[:1]))[0]["spans"] == [{"start": 0, "end": 2, "label": "PER"}]


def test_a_table_has_them_in_a_column(written):
    rows = csv.DictReader(written("csv").read_text().splitlines())
    assert [row["span_confidences"] for row in rows] == ["", "", "[0.75, 0.375]"]
    assert "span_confidences" not in written("csv", ROWS[:1]).read_text()


def test_label_studio_has_a_score_for_each_region(written):
    answered, _, predicted = json.loads(written("label-studio").read_text())
    assert [region["score"] for region in predicted["predictions"][0]["result"]] == [0.75, 0.375]
    assert "score" not in answered["annotations"][0]["result"][0]


@pytest.mark.parametrize(
    "format",
    [name for name, kind in FORMATS.items() if "spans" in kind.tasks and kind.write],
)
def test_they_come_back_as_neither_answers_nor_columns(format, written, load):
    found = load(written(format), task="spans")
    assert found.values[1:] == [None, None] and found.values[0] == (
        None if format == "text" else ROWS[0].answer.value
    )
    assert all(set(item.columns) <= {"note"} for item in found.items)
