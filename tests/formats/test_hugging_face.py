"""Parquet as `datasets` writes it, where -1 stands for no label."""

import datasets
import pytest

from dreamlabel.core.items import Answer


@pytest.mark.parametrize(
    ("task", "column", "names", "answer"),
    [
        ("spans", "ner_tags", ["O", "B-LOC"], Answer([(0, 4, "LOC")], ((0, 4), (8, 12)))),
        ("tags", "tags", ["ADJ", "NOUN"], Answer([(0, 4, "NOUN"), (8, 12, "ADJ")], ((0, 4), (8, 12)))),
        ("multilabel", "labels", ["weather", "travel"], Answer(["travel", "weather"])),
    ],
)
def test_minus_one_among_labels_says_nothing(tmp_path, load, task, column, names, answer):
    features = {
        "tokens": datasets.Sequence(datasets.Value("string")),
        column: datasets.Sequence(datasets.ClassLabel(names=names)),
    }
    rows = {"tokens": [["Oslo", "is", "cold"]], column: [[1, -1, 0]]}
    datasets.Dataset.from_dict(rows, datasets.Features(features)).to_parquet(tmp_path / "a.parquet")
    assert load(tmp_path / "a.parquet", task=task).answers == [answer]
