"""Ways in which a job can go on that must not lead to false figures, or to advice to stop."""

import json

import numpy as np
import pytest
from topics import answer_questions, texts_about

from dreamlabel import DreamlabelError, Learner

LABELS = ["billing", "delivery", "account"]
RARE = texts_about(["billing", *6 * LABELS[1:]], 300, muddled=0)
JANUARY = texts_about(LABELS, 300, seed=1, muddled=0)
FEBRUARY = dict.fromkeys(texts_about(["garden"], 100, seed=2, muddled=0), "account")
TRUTH = RARE | JANUARY | FEBRUARY
HITS = list(RARE.values()).count("billing")


def exported(project, tmp_path, **options):
    written = project.export(file := tmp_path / "out.jsonl", **options)
    return [json.loads(line) for line in file.read_text().splitlines()], written.notes


@pytest.fixture
def sampled(make):
    project = make(list(JANUARY), labels=LABELS)
    answer_questions(project, TRUTH, 70, 70, audit=True)
    return project


@pytest.mark.parametrize("how", ["held", "skipped"])
def test_hits_that_no_question_can_draw_are_not_ruled_out(make, how):
    project = make(list(RARE), labels=LABELS)
    project.add_annotator("second")
    project.configure(find="billing", recall=0.9)
    answer_questions(project, TRUTH, 20, 5)
    for question in project.ask(10, annotator="second" if how == "held" else None):
        if how == "skipped":
            project.skip(question.id)
    answer_questions(project, TRUTH, 240, 120)
    status = project.status(assess=False)
    assert status.search.set_aside == 10 <= status.search.most_left
    assert HITS - status.search.found <= status.search.most_left
    assert not status.advice.should_stop


def test_a_sheet_that_was_picked_for_another_label_says_nothing_of_what_is_left(make):
    project = make(list(RARE), labels=LABELS)
    project.configure(find="delivery")
    answer_questions(project, TRUTH, 30, 10)
    sheet = project.ask(150)
    project.configure(find="billing", recall=np.float32(0.5))
    for question in sheet:
        project.answer(question.id, TRUTH[question.text])
    search = project.status(assess=False).search
    assert search.most_left == search.unread


def test_a_limit_ends_with_its_import_and_an_empty_search_gives_no_advice(make):
    project = make(list(RARE), labels=LABELS)
    project.add(list(FEBRUARY))
    project.configure(find="billing", only=2)
    assert "limited to import 2" in project.status(assess=False).advice.text
    with pytest.raises(DreamlabelError, match="neither an import"):
        project.configure(only="a\0b")
    project.undo_import(2)
    assert project.status(assess=False).search.unread == len(RARE)
    project.undo_import(1)
    assert project.status(assess=False).advice is None


@pytest.mark.parametrize("how", ["added again", "brought back", "with the old rows"])
def test_new_texts_are_sampled_however_they_came(make, how):
    project = make(list(JANUARY), labels=LABELS)
    if how != "with the old rows":
        project.add(list(FEBRUARY))
        project.undo_import()
    sheet = project.ask(60, audit=True)
    if how == "brought back":
        project.undo()
    for question in sheet:
        project.answer(question.id, TRUTH[question.text])
    if how != "brought back":
        project.add([*(JANUARY if how == "with the old rows" else ()), *FEBRUARY])
    [new] = project.new_texts()
    assert all(question.text in FEBRUARY for question in answer_questions(project, TRUTH, new.owed))
    assert not project.new_texts()


def test_the_only_file_is_not_new_after_a_wrong_one_was_taken_back(sampled):
    sampled.add([{"text": text, "month": "February"} for text in FEBRUARY])
    sampled.undo_import(1)
    assert not sampled.new_texts()


def test_unsampled_texts_are_not_sure(sampled, tmp_path):
    alike = [text for text in texts_about(LABELS, 100, seed=3, muddled=0) if text not in JANUARY]
    sampled.add(alike)
    rows, notes = exported(sampled, tmp_path, predict=True, precision=0.8)
    assert {row["text"] in JANUARY for row in rows if row.get("sure")} == {True}
    assert "none of them is sure" in " ".join(notes)


def test_a_settled_model_is_not_stable_on_texts_that_it_has_not_met(make):
    project = make(list(JANUARY), labels=LABELS, audit=0)
    project.configure(stable=True)
    answer_questions(project, TRUTH, 160, 80)
    assert project.status().advice.should_stop
    project.add(list(FEBRUARY)[:10])
    assert project.status().advice is None


def test_a_figure_of_labelled_texts_does_not_outlive_unlabelled_ones(make):
    project = make(
        [{"text": text, "label": label} for text, label in list(JANUARY.items())[:60]], labels=LABELS
    )
    assert project.status().quality
    project.add(list(FEBRUARY))
    assert (project.status().quality, project.status().shares) == (None, None)


def test_a_learners_random_answers_do_not_speak_for_later_items():
    learner = Learner(texts := list(JANUARY), LABELS, encoder="offline")
    for index in learner.ask(40, audit=True):
        learner.tell(index, TRUTH[texts[index]])
    learner.add(list(FEBRUARY)[:2])
    assert learner.assess().quality
    learner.add(list(FEBRUARY)[2:])
    assert not learner.assess().quality


def test_a_new_label_has_no_figure_from_old_answers_and_can_be_sought_among_them(make, tmp_path):
    truth = texts_about([*LABELS, "garden"], 80, muddled=0)
    project = make(list(truth), task="multilabel", labels=LABELS)
    answer_questions(
        project, {text: [label] * (label in LABELS) for text, label in truth.items()}, 80, 80, audit=True
    )
    project.add_label("garden")
    status = project.status()
    assert status.quality is None and "label that was added" in status.lacking
    assert not status.advice.should_stop
    project.configure(find="garden")
    assert len(exported(project, tmp_path, unread=True)[0]) == 80
    answer_questions(project, {text: [label] for text, label in truth.items()}, 80, 20)
    search = project.status(assess=False).search
    assert (search.found, search.unread) == (list(truth.values()).count("garden"), 0)
