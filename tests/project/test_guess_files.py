"""Which of a file's columns and rows become guesses, and how those follow the project."""

import subprocess
import sys

import pytest

from dreamlabel import DreamlabelError
from dreamlabel.formats.base import HEAD_ROWS

ITEMS = [{"id": "a", "text": "Pay the bill"}, {"id": "b", "text": "Where is my parcel"}]
LABELS = ["billing", "delivery", "refund"]


@pytest.fixture
def project(make):
    return make(ITEMS, labels=LABELS)


@pytest.fixture
def written(tmp_path):
    def write(content, name="old.csv"):
        (tmp_path / name).write_text(content, "utf-8")
        return tmp_path / name

    return write


def guessed(project):
    project.configure(audit=0)
    return {each.id: list(each.guesses.values()) for each in project.ask(9) if each.guesses}


def predictions(**labels):
    return [item | {"label": labels[item["id"]], "predicted": True} for item in ITEMS if item["id"] in labels]


@pytest.mark.parametrize("column", ["prediction", "Predicted", "y_pred", "predicted_label", "GPT guess"])
def test_a_prediction_column_is_taken_and_not_the_label_beside_it(project, written, column):
    file = written(f"text,label,{column},pred_score\nPay the bill,billing,refund,0.6\n")
    assert f"the column {column!r}" in " ".join(project.add_guesses(file).notes)
    assert guessed(project) == {"a": ["refund"]}
    project.add_guesses(file, label="label")
    assert guessed(project) == {"a": ["billing"]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("text,label,gpt\nPay the bill,billing,refund\n", "line 2: the label column and 'gpt' .* not clear"),
        ("text,old_pred,new_pred\nPay the bill,billing,refund\n", "'old_pred' and 'new_pred' .* not clear"),
        ("text,label,prediction\nPay the bill,billing,LABEL_2\n", "no guess .* the column 'prediction'"),
        ("id,review,label\na,A fine film indeed,billing\n", "no guess .* match no item"),
    ],
)
def test_unclear_columns_and_other_texts_are_refused(project, written, content, cause):
    with pytest.raises(DreamlabelError, match=cause):
        project.add_guesses(written(content))
    assert not project.status(assess=False).sources


def test_a_predicted_1_is_a_label_where_a_0_is(make, written):
    project = make(ITEMS, labels=["0", "1"])
    rows = "Pay the bill,0,1,0.9\nWhere is my parcel,1,0,0.8\n"
    project.add_guesses(written(f"text,label,predicted,confidence\n{rows}"))
    assert guessed(project) == {"a": ["1"], "b": ["0"]}


def test_predicted_entities_are_taken_and_not_the_true_ones(make):
    project = make(ITEMS, task="spans", labels=["THING"])
    row = ITEMS[0] | {"spans": [[8, 12, "THING"]]}
    with pytest.raises(DreamlabelError, match="not clear"):
        project.add_guesses([row | {"tagger": [[0, 3, "THING"]]}])
    project.add_guesses([row | {"pred_spans": [[0, 3, "THING"]]}])
    assert guessed(project) == {"a": [[(0, 3, "THING")]]}


@pytest.mark.parametrize(
    "content",
    [
        "id,prediction\nb,refund\n",
        "id,label,model\nb,refund,our old model\n",
        "id,label,reason\n"
        + "".join(f"x{at},billing,It says so\n" for at in range(HEAD_ROWS))
        + "b,refund,Why not\n",
        [{"id": "b", "label": "refund"}],
    ],
    ids=["prediction", "other column", "late match", "list"],
)
def test_ids_are_enough(project, written, content):
    done = project.add_guesses(written(content) if isinstance(content, str) else iter(content))
    assert "by id alone" in " ".join(done.notes)
    assert guessed(project) == {"b": ["refund"]}


def test_an_add_of_guesses_alone_is_taken_back_and_the_earlier_ones_count_again(project):
    project.add(predictions(a="billing"))
    for _ in range(2):
        project.add(predictions(a="refund", b="delivery"))
    assert [(each.items, each.guesses) for each in project.imports()] == [(2, 0), (0, 1), (0, 2)]
    assert project.undo_import().guesses == 2
    assert guessed(project) == {"a": ["billing"]}
    project.undo_import()
    assert (guessed(project), project.status(assess=False).sources) == ({}, [])
    project.undo(), project.undo()
    assert guessed(project) == {"a": ["refund"], "b": ["delivery"]}
    project.add_guesses([{"id": "a", "label": "delivery"}])
    assert guessed(project) == {"a": ["delivery"], "b": ["delivery"]}
    assert project.status(assess=False).sources[0].guesses == 2


def test_the_labels_that_guesses_brought_go_and_come_back_with_them(make):
    project = make(ITEMS, labels=[])
    project.add(predictions(a="billing", b="delivery"))
    project.undo_import()
    assert project.labels == []
    project.undo()
    assert guessed(project) == {"a": ["billing"], "b": ["delivery"]}


@pytest.mark.parametrize("is_merged_first", [False, True])
def test_an_undone_merge_gives_guesses_and_patterns_their_labels_back(project, written, is_merged_first):
    def guess():
        project.add(predictions(a="refund"))
        project.add_guesses([{"id": "a", "label": "Refund"}], source="old")
        project.add_patterns(written("bill\n", "refund.txt"))

    def merge():
        project.merge_label("refund", "billing")
        project.rename_label("billing", "money")

    for step in (merge, guess) if is_merged_first else (guess, merge):
        step()
    assert (guessed(project), project.labels) == ({"a": ["money"] * 3}, ["money", "delivery"])
    project.undo(), project.undo()
    assert guessed(project) == {"a": ["refund"] * 3}


def test_guesses_follow_labels_that_swap_names_and_a_name_that_is_used_anew(make):
    project = make(ITEMS, task="multilabel", labels=LABELS)
    project.add_guesses([{"id": "a", "labels": ["billing", "delivery"]}])
    for old, new in ("billing", "x"), ("delivery", "billing"), ("x", "delivery"):
        project.rename_label(old, new)
    project.merge_label("refund", "billing")
    project.add_label("refund")
    project.add_guesses([{"id": "b", "labels": ["refund"]}])
    assert guessed(project) == {"a": [["delivery", "billing"]], "b": [["refund"]]}


def test_the_first_line_of_a_name_list_is_never_taken_silently(make, written):
    project = make(ITEMS, task="spans", labels=["LOC"])
    for first, count, taken in ("Ortsnamen", 2, "a phrase. If it is a heading"), ("Cities", 1, "a heading."):
        done = project.add_patterns(written(f"{first}\nOslo\n", "LOC.txt"))
        assert done.patterns == count and f"line 1: {first!r} is taken for {taken}" in done.notes[0]


def test_a_project_with_no_patterns_does_not_import_their_matcher(project):
    code = (
        "import sys, dreamlabel; project = dreamlabel.Project.open(sys.argv[1]); project.ask(1); "
        "print({'ahocorasick_rs', 'dreamlabel.guessing.patterns.matcher'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", code, project.folder]
    assert subprocess.check_output(command, text=True).strip() == "set()"
