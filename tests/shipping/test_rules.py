"""Patterns travel with a model and its package."""

import json
import pickle
from dataclasses import replace

import numpy as np
import pytest

from dreamlabel import DreamlabelError, Model
from dreamlabel.core.items import Answer
from dreamlabel.core.labels import LabelSet
from dreamlabel.guessing.patterns.reading import read_patterns
from dreamlabel.models.model import predictor_of
from dreamlabel.models.package.predict import ANSWER_KEYS, Predictor
from dreamlabel.models.parts import Rules, Tuning
from dreamlabel.students.advice import Advice

SOURCES = ["../odd | name", "second"]
TEXTS = [
    "We met Zorb Quux in Blix.",
    "blix",
    "Blix and Zorb Quux Zorb Quux",
    "Nothing here",
    "Blix a. " * 70,
]


def with_rules(model, rules, **changes):
    predictor = predictor_of(model)
    return Model(replace(predictor, parts=replace(predictor.parts, rules=rules), **changes))


@pytest.fixture
def ruled(saved, tmp_path, rng):
    def ruled(name):
        model = Model.load(saved / name)
        task, labels, patterns = predictor_of(model).task, model.labels, {}
        for source, (phrase, label) in zip(
            SOURCES, [("Zorb Quux", labels[1]), ("Blix", labels[0])], strict=True
        ):
            (tmp_path / "list.csv").write_text(f"phrase,label\n{phrase},{label}\n")
            patterns[source] = read_patterns(tmp_path / "list.csv", task, LabelSet(labels))
        tables = Advice.fit(task, labels, SOURCES, []).tables
        uneven = {source: table * rng.uniform(2, 4, table.shape) for source, table in tables.items()}
        return with_rules(model, Rules(patterns, Advice(uneven)))

    return ruled


@pytest.mark.parametrize("task", ANSWER_KEYS)
def test_the_folder_the_workers_and_the_package_predict_alike(ruled, task, tmp_path):
    model = ruled(task)
    expected = model.predict_with_confidence(TEXTS)
    assert expected != with_rules(model, None).predict_with_confidence(TEXTS)
    model.save(tmp_path / "model")
    loaded = Model.load(tmp_path / "model")
    assert "| ../odd \\| name | 1 |" in loaded.card
    sent = Model(pickle.loads(pickle.dumps(predictor_of(model).for_workers())))
    assert loaded.predict_with_confidence(TEXTS) == sent.predict_with_confidence(TEXTS) == expected

    loaded.package(tmp_path / "package")
    for row, each in zip(Predictor(tmp_path / "package").predict(TEXTS), expected, strict=True):
        value = row[ANSWER_KEYS[task]]
        if task == "spans":
            assert [span["confidence"] for span in value] == pytest.approx(each.span_confidences, abs=2e-3)
            value = [(span["start"], span["end"], span["label"]) for span in value]
        assert (value, row["confidence"]) == (each.value, pytest.approx(each.confidence, abs=2e-3))


def test_a_tuned_model_uses_them_and_a_warm_start_does_not(ruled):
    predictor = predictor_of(model := ruled("classify"))
    parts = replace(predictor.parts, tuning=Tuning([{}], predictor.parts.student))
    assert np.allclose(
        Model(replace(predictor, parts=parts)).predict_proba(TEXTS), model.predict_proba(TEXTS)
    )
    assert parts.quick().rules is None


def test_only_a_package_with_patterns_needs_the_matcher(ruled, tmp_path):
    (model := ruled("classify")).package(folder := tmp_path / "package")
    assert "ahocorasick-rs" in (folder / "requirements.txt").read_text()
    assert json.loads((folder / "pattern_sources.json").read_bytes())[0]["name"] == SOURCES[0]
    with_rules(model, None).package(folder)
    assert "ahocorasick" not in (folder / "requirements.txt").read_text()
    assert not list(folder.glob("pattern_*"))


def test_further_guessers_are_heard_but_never_saved(saved, tmp_path):
    model = Model.load(saved / "classify")
    table = 20 * Advice.fit(predictor_of(model).task, model.labels, ["old"], []).tables["old"]
    heard = {"old": lambda passage: Answer(passage.text)}
    model = with_rules(model, Rules({}, Advice({"old": table})), heard=heard)
    assert model.predict(model.labels[::-1]) == model.labels[::-1]
    for write in model.save, model.package:
        with pytest.raises(DreamlabelError, match="cannot be saved"):
            write(tmp_path / "out")


def test_rules_that_do_not_fit_are_refused(ruled, tmp_path):
    rules = predictor_of(model := ruled("classify")).parts.rules
    strangers = {source: own.relabelled(lambda _: "stranger") for source, own in rules.patterns.items()}
    short = Advice({source: table[1:] for source, table in rules.advice.tables.items()})
    for broken in replace(rules, patterns=strangers), replace(rules, advice=short):
        with_rules(model, broken).save(tmp_path / "model")
        with pytest.raises(DreamlabelError, match="does not hold this model's weights"):
            Model.load(tmp_path / "model")
