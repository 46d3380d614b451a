"""Questions and answers that travel in files, while the project goes on."""

import csv

import pytest

from dreamlabel import DreamlabelError

TEXTS = [{"id": f"t{number}", "text": f"message number {number}"} for number in range(30)]


@pytest.fixture
def project(make):
    project = make(TEXTS)
    project.add_annotator("ana"), project.add_annotator("bo")
    return project


def fill(file, *labels):
    """Types labels into the first rows, and returns every row's id."""
    rows = list(csv.DictReader(file.read_text("utf-8-sig").splitlines()))
    for row, label in zip(rows, labels, strict=False):
        row["label"] = label
    with file.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.DictWriter(stream, rows[0])
        writer.writeheader(), writer.writerows(rows)
    return [row["id"] for row in rows]


def sheet(project, file, *labels, **options):
    project.write_questions(file, len(labels), **options)
    return fill(file, *labels)


@pytest.mark.parametrize("editor", [None, "bo"])
def test_an_edited_export_changes_only_its_edited_rows(project, tmp_path, editor):
    for id in "t0", "t1", "t2":
        project.answer(id, "spam", annotator="ana")
    project.export(file := tmp_path / "all.csv")
    fill(file, "ham")
    done, team = project.add_answers(file, annotator=editor), project.status().team
    assert (done.answers, done.unchanged, team.agreement, team.disputes) == (1, 2, [], 0)
    project.correct("t1", "spam")
    project.export(file)
    rows = csv.DictReader(file.read_text("utf-8-sig").splitlines())
    assert [row["annotator"] for row in rows] == [editor or "owner", "ana", "ana"]


def test_an_old_sheet_undoes_no_correction_and_may_be_written_over(project, tmp_path):
    first, _ = sheet(project, file := tmp_path / "batch.csv", "spam", "spam")
    project.add_answers(file, annotator="ana")
    project.correct(first, "ham")
    assert project.add_answers(file, annotator="ana").answers == 0
    assert project.answers()[first].value == "ham"
    assert first not in sheet(project, file, "spam")


def test_a_sheet_can_be_changed_and_changed_back(project, tmp_path):
    (id,) = sheet(project, file := tmp_path / "batch.csv", "spam")
    for label in "spam", "ham", "spam":
        fill(file, label)
        project.add_answers(file)
        assert project.answers()[id].value == label


def test_a_removed_label_holds_up_only_its_own_rows(project, tmp_path):
    _, second = sheet(project, file := tmp_path / "batch.csv", "spam", "ham")
    project.remove_label("spam")
    assert "'spam' was removed" in project.add_answers(file).notes[-1]
    assert list(project.answers()) == [second]
    fill(file, "spam", "spam")
    with pytest.raises(DreamlabelError, match="'spam' was removed"):
        project.add_answers(file)


def test_questions_set_aside_go_to_nobody_else_until_they_are_let_go(project, seat, monkeypatch):
    hers, his = ({question.id for question in project.ask(14, annotator=name)} for name in ("ana", "bo"))
    rest = {question.id for question in project.ask(30)}
    assert (len(hers | his | rest), len(rest)) == (30, 2)
    assert seat(project).card.id in rest
    assert {question.id for question in project.ask(30, annotator="ana")} == hers | rest
    project.remove_annotator("bo")
    assert {question.id for question in project.ask(30)} == his
    monkeypatch.setattr("dreamlabel.store.handouts.RESERVED_DAYS", -1)
    assert len(project.ask(30)) == 30


def test_an_abandoned_random_batch_makes_no_later_pick_a_random_one(project):
    project.configure(audit=0)
    project.ask(30, audit=True)
    for question in project.ask(5):
        project.answer(question.id, "spam")
    assert {event.chosen_by for event in project.history()} == {"coverage"}


def test_skipped_random_questions_bring_a_warning(project):
    questions = project.ask(20, audit=True)
    for number, question in enumerate(questions[:14]):
        project.answer(question.id, ["spam", "ham"][number % 2])
    assert "skipped" not in str(project.status().advice)
    for question in questions[14:]:
        project.skip(question.id)
    assert "skipped (6 of 20)" in project.status().advice.text


def test_imported_labels_spend_no_budget(make):
    project = make([text | {"label": "spam"} for text in TEXTS[:5]] + TEXTS[5:])
    project.configure(budget=2)
    for id in "t8", "t9":
        assert not project.status().advice.should_stop
        project.answer(id, "ham")
    assert project.status().advice.should_stop
