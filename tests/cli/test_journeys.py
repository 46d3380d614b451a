import csv
import json
import shutil
from pathlib import Path

import pytest

from dreamlabel.encoders.defaults import ENGLISH_DOCUMENTS

KEYS = {"classify": "label", "multilabel": "labels", "spans": "spans", "tags": "tags"}


def unlabelled(rows):
    return [{"id": row["id"], "text": row["text"]} for row in rows]


def plain(value):
    return sorted(value, key=str) if isinstance(value, list) else value


@pytest.mark.parametrize("task", KEYS)
def test_from_texts_to_predictions(task, run, init, write, gold):
    key, truth = KEYS[task], {row["id"]: row for row in gold(task)}
    init(unlabelled(gold(task)), "--strategy", "margin", task=task)
    for _ in range(2):
        questions = run("ask", "p", "-n", 15).rows
        assert [question[key] for question in questions] == [None] * 15
        filled = [question | {key: truth[question["id"]][key]} for question in questions]
        assert "Took 15 answers" in run("answer", "p", write("filled.jsonl", filled)).out
    for question in questions:
        is_check = "at random" in question["why"]
        assert (question["suggestion"] is None) == is_check

    status = run("status", "p", "--json").json
    assert (status["items"], status["answered"], status["no_model"]) == (48, 30, None)
    exported = run("export", "p").rows
    assert len(exported) == 30
    assert all(plain(row[key]) == plain(truth[row["id"]][key]) for row in exported)
    assert len(run("export", "p", "--all", "-o", "-").rows) == 48

    run("train", "p", "-o", "model")
    predicted = run("predict", "model", "in.jsonl").rows
    assert [row["id"] for row in predicted] == list(truth)
    assert all(row["predicted"] and 0 <= row["confidence"] <= 1 for row in predicted)
    assert all(
        row["confidence"] <= span.pop("confidence") <= 1 for row in predicted for span in row.get("spans", ())
    )
    assert sum(plain(row[key]) == plain(truth[row["id"]][key]) for row in predicted) >= 36
    scores = run("evaluate", "model", write("gold.jsonl", gold(task)), "--json").json
    assert scores["score"] == scores[scores["metric"]] > 0.85


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.xlsx", "out.parquet"])
def test_predicted_spans_with_their_confidences_come_back_as_no_change(name, run, init, gold):
    init(gold("spans")[:8] + unlabelled(gold("spans")[8:12]), "--strategy", "margin", task="spans")
    before = run("export", "p", "--all").bare_rows
    assert "confidence" in run("export", "p", "--predict").rows[-1]["spans"][0]
    run("export", "p", "--predict", "-o", name)
    run("answer", "p", name)
    assert run("export", "p", "--all").bare_rows == before


def test_a_batch_goes_through_a_spreadsheet_at_the_defaults(run, init, gold):
    init(unlabelled(gold("classify")), "--labels", "billing, delivery")
    assert "dreamlabel answer p 'my batch.csv'" in run("ask", "p", "-o", "my batch.csv").err
    with Path("my batch.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 20

    def fill(labels):
        with Path("my batch.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(row | {"label": labels.get(at, "")} for at, row in enumerate(rows))
        return run("answer", "p", "my batch.csv").out

    said = fill({0: "billing", 1: "delivery"})
    assert "Took 2 answers." in said and "18 blank rows" in said
    assert "2 answers had been given before" in fill({0: "billing", 1: "delivery"})
    assert "Took 1 answer, 1 in place of an earlier one" in fill({0: "delivery"})


@pytest.mark.parametrize("task", ["classify", "spans"])
def test_a_saved_model_predicts_the_same_in_a_new_process_without_the_project(task, run, init, spawn, gold):
    init(gold(task), task=task)
    before = run("predict", "p", "in.jsonl").rows
    run("train", "p", "-o", "model")
    shutil.rmtree("p")
    out, _ = spawn("predict", "model", "in.jsonl").communicate()
    after = [json.loads(line) for line in out.splitlines()]
    assert after == [row | {"confidence": pytest.approx(row["confidence"], abs=1e-4)} for row in before]


def test_predict_keeps_columns_and_ignores_labels(run, init, write, gold):
    init(gold("classify"))
    write("new.dat", "key;text;label;shop\n007;=parcel courier late;nonsense;North\n")
    flags = ["--format", "csv", "--id", "key", "--output-format", "csv"]
    (row,) = csv.DictReader(run("predict", "p", "new.dat", *flags).out.splitlines())
    assert (row["id"], row["label"], row["shop"]) == ("007", "delivery", "North")
    assert (row["text"], row["original_label"]) == ("'=parcel courier late", "nonsense")
    assert ",=parcel" in run("predict", "p", "new.dat", *flags, "--no-escape").out


def test_predictions_never_come_back_as_answers(run, refused, init, gold):
    init(gold("classify"))
    run("predict", "p", "in.jsonl", "-o", "predicted.csv")
    assert "no row has an answer" in refused("answer", "p", "predicted.csv")


def test_add_reports_what_was_new(run, init, write):
    init([{"id": "a", "text": "one"}])
    rows = [{"id": "a", "text": "one"}, {"id": "b", "text": "one"}, {"id": "c", "text": "two", "label": "x"}]
    said = run("add", "p", write("more.jsonl", rows)).out
    for part in "Added 2 items; p now has 3", "Text: 'text'", "1 repeated text", "1 row with", "1 answer":
        assert part in said


def test_a_label_added_late_can_be_used(run, refused, init, write):
    init([{"id": "1", "text": "one"}], "--labels", "a,b")
    write("answers.csv", 'id,label\n1,"c, d"\n')
    assert "unknown label" in refused("answer", "p", "answers.csv")
    assert "there already" in refused("labels", "p", "add", "e", "a")
    run("labels", "p", "add", "c, d")
    run("answer", "p", "answers.csv")
    assert run("status", "p", "--json").json["labels"] == {"a": 0, "b": 0, "c, d": 1}


def test_init_and_status_say_what_is_missing(run, write):
    said = run("init", "my p", write("in.txt", "Where is my parcel?\n"), "--task", "classify")
    assert "add them in the page" in said.out and ENGLISH_DOCUMENTS in said.out
    assert "Next: dreamlabel label 'my p'" in said.err
    assert "there are no answers yet" in run("status", "my p").out


def test_encode_counts_each_text_once(run, init):
    init("one\ntwo\none\n", name="in.txt")
    assert run("encode", "p").out == "Encoded 2 passages.\n"


def test_every_listed_strategy_is_accepted_for_its_tasks(run, write):
    listed, write_up = run("strategies", "--json").json, run("strategies").out
    assert {"random", "margin", "dream"} <= set(listed)
    for name, tasks in listed.items():
        assert f"{name}  (" in write_up
        flags = ["--task", tasks[0], "--strategy", name, "--encoder", "offline"]
        run("init", name, write("in.txt", "one\n"), *flags)
