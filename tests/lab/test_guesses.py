import json

import numpy as np
import pandas as pd
import pytest
from typer import Typer
from typer.testing import CliRunner

from dreamlabel import DreamlabelError, Learner
from dreamlabel.cli.simulate import simulate as simulate_command
from dreamlabel.core.items import Item, Prediction, Span
from dreamlabel.formats import Row, write
from dreamlabel.loop.learner import engine_of

ROWS = [{"id": f"r{at}", "text": f"{'ab'[at % 2]} thing {at}", "label": "ab"[at % 2]} for at in range(12)]
SMALL = {"encoder": "offline", "budget": 6, "repeats": 1}


@pytest.fixture
def told(monkeypatch):
    """What the last learner was given, by source."""

    def guess(learner, source, guesses):
        assert learner.remaining == len(learner)
        passages = engine_of(learner).pool.passages
        given[source] = {passages[at].text or at: value for at, value in guesses.items()}
        real(learner, source, guesses)

    given, real = {}, Learner.guess
    monkeypatch.setattr(Learner, "guess", guess)
    return given


def test_rows_are_matched_by_id_or_else_by_text_and_the_others_abstain(simulate, jsonl, told):
    rows = [
        {"id": "r0", "text": "a thing 0", "label": "b"},
        {"id": "other", "text": "b  thing 1", "label": "a", "predicted": True, "confidence": 0.5},
        {"id": "r5", "text": "a thing 2", "label": "a"},
        {"id": "r3", "text": "b thing 3"},
        {"id": "r4", "text": "a thing 4", "label": "no idea"},
        {"id": "r9", "text": "elsewhere", "label": "a"},
    ]
    result = simulate(ROWS, ROWS, "random", guesses=jsonl("big.llm.jsonl", rows), **SMALL)
    assert told == {"big.llm": {"a thing 0": "b", "b thing 1": "a", "a thing 2": "a"}}
    notes = "\n".join(result.notes)
    for note in "3 of the pool's 12 texts", "no label, which abstain: 1", "no idea", "training row: 1":
        assert note in notes


def test_the_prediction_column_is_taken_and_not_the_true_labels_beside_it(simulate, jsonl, told):
    rows = [row | {"prediction": "a"} for row in ROWS]
    result = simulate(ROWS, ROWS, "random", guesses=jsonl("old.jsonl", rows), **SMALL)
    assert set(told["old"].values()) == {"a"} and "column 'prediction'" in " ".join(result.notes)


def test_a_list_follows_the_rows_as_given_whatever_is_drawn_from_them(simulate, told):
    train = [{"text": "unlabelled"}, *ROWS, ROWS[0]]
    values = ["a", None, *(row["label"] for row in ROWS[1:]), "a"]
    sources = {"list": values, "column": pd.Series(values), "table": pd.DataFrame(ROWS[::-1]), "rows": ROWS}
    simulate(train, ROWS, "random", guesses=sources, pool=8, **SMALL)
    assert list(told) == list(sources)
    for guesses in told.values():
        assert len(guesses) == 8 and all(text[0] == label for text, label in guesses.items())


def test_vectors_take_a_list_and_workers_get_it(simulate, blobs, told):
    guesses = [None, *blobs[0][1][1:]]
    here = simulate(*blobs, guesses=guesses)
    assert told == {"guesses": dict(enumerate(guesses[1:], 1))}
    assert np.array_equal(simulate(*blobs, guesses=guesses, jobs=2)["margin"].runs, here["margin"].runs)


def test_spans_move_to_the_pools_white_space_and_passages(simulate, sentences, tmp_path, told):
    long = "It rained on the road. " * 200 + "Then Ana left."
    train = [{"text": "(Ana)  met Bo", "spans": []}, {"text": long, "spans": []}, *sentences[0]]
    (file := tmp_path / "tagger.conll").write_text("( O\nAna B-PER\n) O\nmet O\nBo B-LOC\n")
    aligned = [None, [(len(long) - 9, len(long) - 6, "PER")], *[None] * len(sentences[0])]
    simulate(train, sentences[1], "random", task="spans", guesses={"file": file, "list": aligned}, **SMALL)
    assert told["file"] == {"(Ana)  met Bo": [Span(1, 4, "PER"), Span(11, 13, "LOC")]}
    assert len(told["list"]) > 1
    assert [text[start:end] for text, spans in told["list"].items() for start, end, _ in spans] == ["Ana"]


@pytest.mark.parametrize("name", ["ours.jsonl", "ours.csv", "ours.conll", "ours.conllu"])
def test_our_own_predictions_are_guesses(name, simulate, sentences, tmp_path, told):
    text, spans = sentences[0][0]["text"], [Span(0, 1, "PER")]
    write(tmp_path / name, [Row(Item(text), prediction=Prediction(spans, 0.9))], "spans")
    simulate(*sentences, "random", task="spans", guesses=tmp_path / name, **SMALL)
    assert told == {"ours": {text: spans}}


@pytest.mark.parametrize("task", ["multilabel", "tags"])
def test_the_other_tasks_take_values_as_tell_does(task, simulate, examples, told):
    _, texts, answers = examples[task]
    data = texts[:8], answers[:8]
    simulate(data, data, "random", task=task, guesses=answers[:8], **SMALL)
    assert len(told["guesses"]) == 8


@pytest.mark.parametrize(
    ("guesses", "message"),
    [
        ([{"text": "elsewhere", "label": "a"}], "none matches the pool"),
        (["c"] * 12, "none matches the pool.*'c'"),
        ([None] * 12, "none matches the pool"),
        (["a"], "12 rows, but the list has 1"),
        ({0: "a"}, "each source's name"),
        ({"mine": 3}, "Guesses of mine: expected a file or a list"),
        ("gone.csv", "gone.csv"),
    ],
)
def test_guesses_that_are_of_no_use_are_refused(guesses, message, simulate):
    with pytest.raises(DreamlabelError, match=message):
        simulate(ROWS, ROWS, guesses=guesses, **SMALL)


def test_runs_are_taken_over_only_with_the_same_guesses(simulate, blobs):
    def interrupt(stage, done, total):
        if done == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        simulate(*blobs, guesses=["a"] * 60, progress=interrupt)
    assert "taken over" not in simulate(*blobs, guesses=["b"] * 60).notes[-1]
    assert "taken over" in simulate(*blobs, guesses=["a"] * 60).notes[-1]


def test_the_command_takes_several_files_with_columns_of_their_own(jsonl, tmp_path, told):
    train = jsonl("train.jsonl", [{"id": row["id"], "x": row["text"], "y": row["label"]} for row in ROWS])
    (tmp_path / "rules.csv").write_text("id,label\nr1,a\nr2,\n")
    (app := Typer()).command()(simulate_command)
    words = [train, "--test", train, "--text", "x", "--label", "y", "--encoder", "offline", "--jobs", 1]
    words += ["--strategy", "random", "--budget", 6, "--repeats", 1, "--json"]
    words += ["--guesses", jsonl("llm.jsonl", ROWS), "--guesses", tmp_path / "rules.csv"]
    done = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert json.loads(done.stdout)["settings"]["guesses"] == ["llm", "rules"]
    assert len(told["llm"]) == 12 and told["rules"] == {"b thing 1": "a"}
    twice = CliRunner().invoke(app, list(map(str, [*words, "--guesses", tmp_path / "llm.csv"])))
    assert "same name" in str(twice.exception)
