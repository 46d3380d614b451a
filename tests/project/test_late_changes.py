"""A change says which state it was made from, and never silently replaces a newer decision."""

import json
import shutil
from unicodedata import normalize

import pytest
from editing import edit, opinions, rows_of, save, values, without_marks

from dreamlabel import DreamlabelError, Project
from dreamlabel.serving.screen import detour_card

LABELS = ["billing", "delivery", "returns"]
TEXTS = [{"id": str(number), "text": f"message number {number}"} for number in range(1, 11)]
BILLING = {text["id"]: "billing" for text in TEXTS[:5]}


@pytest.fixture
def project(make):
    project = make(TEXTS, labels=LABELS)
    project.add_annotators(["ana", "bo", "cy"])
    return project


@pytest.fixture
def answered(project):
    for id, label in BILLING.items():
        project.answer(id, label)
    return project


@pytest.fixture(params=["marked", "unmarked"])
def written(request):
    return without_marks if request.param == "unmarked" else lambda file: file


@pytest.fixture
def export(tmp_path, written):
    def export(project, name="all.csv", **options):
        project.export(tmp_path / name, **options)
        return written(tmp_path / name)

    return export


@pytest.fixture
def sheet(tmp_path, written):
    def sheet(project, count, **options):
        project.write_questions(file := tmp_path / "sheet.csv", count, **options)
        return written(file), [row["id"] for row in rows_of(file)]

    return sheet


def test_an_edited_export_reverts_no_correction_however_often_it_is_taken(answered, export, written):
    file = export(answered)
    answered.correct("2", "returns")
    edit(file, {"4": "delivery"})
    for taken in 1, 0:
        done = answered.add_answers(file)
        assert values(answered) == BILLING | {"2": "returns", "4": "delivery"}
        assert (done.answers, done.late, answered.disputes()) == (taken, [], [])
        assert done.ambiguous == (["2"] if written is without_marks else [])


def test_two_editors_of_one_export_keep_both_their_edits(answered, export, tmp_path):
    file = export(answered)
    hers, his = (
        edit(file, {"1": "delivery"}, tmp_path / "a.csv"),
        edit(file, {"3": "returns"}, tmp_path / "b.csv"),
    )
    answered.add_answers(hers, annotator="ana"), answered.add_answers(his, annotator="bo")
    assert values(answered) == BILLING | {"1": "delivery", "3": "returns"}
    assert (answered.disputes(), answered.team().agreement) == ([], [])


def test_a_fresh_copy_saved_over_an_edited_one_reverts_nothing(answered, export, tmp_path):
    file = export(answered)
    answered.add_answers(edit(file, {"1": "delivery"}, inbox := tmp_path / "inbox.csv"))
    done = answered.add_answers(edit(file, {"3": "returns"}, inbox))
    assert (values(answered), done.ambiguous) == (BILLING | {"1": "delivery", "3": "returns"}, ["1"])


def test_an_edit_of_a_row_that_was_corrected_since_is_kept_as_an_opinion(answered, export):
    file = export(answered)
    answered.correct("2", "returns")
    done = answered.add_answers(edit(file, {"2": "delivery"}), annotator="bo")
    assert (done.late, values(answered)["2"]) == (["2"], "returns") and "'2'" in done.notes[-1]
    assert opinions(answered) == {"2": [("owner", "returns"), ("bo", "delivery")]}
    assert answered.add_answers(file, annotator="bo").late == [] and len(answered.history("2")) == 3
    answered.add_answers(file, annotator="bo", overrule=True)
    assert (values(answered), answered.disputes()) == (BILLING | {"2": "delivery"}, [])


def test_an_export_does_not_bring_back_what_was_undone(answered, export):
    file = export(answered)
    answered.undo()
    answered.add_answers(file)
    assert "5" not in values(answered)


def test_a_blank_row_filled_in_late_does_not_replace_the_answer_given_meanwhile(answered, export):
    file = export(answered, all=True)
    answered.answer("7", "returns", annotator="ana")
    done = answered.add_answers(edit(file, {"7": "delivery", "8": "delivery"}))
    assert (done.late, values(answered)) == (["7"], BILLING | {"7": "returns", "8": "delivery"})


def test_an_untouched_repeat_does_not_undo_the_edit_of_its_twin(make, export):
    rows = [
        {"id": "1", "text": "cancel my order", "label": "billing"},
        {"id": "3", "text": "cancel my order"},
    ]
    project = make(rows, labels=LABELS)
    file = edit(export(project), {"1": "delivery"})
    for _ in range(2):
        project.add_answers(file)
        assert values(project) == {"1": "delivery", "3": "delivery"}


def test_repeats_that_one_file_edits_two_ways_are_named(make, export):
    project = make([{"id": id, "text": "cancel my order", "label": "billing"} for id in "13"], labels=LABELS)
    assert project.add_answers(edit(export(project), {"1": "delivery", "3": "returns"})).late == ["3"]


@pytest.mark.parametrize("columns", [("id", "text", "label"), ("text", "label")])
def test_a_source_that_is_added_again_reverts_no_correction(make, tmp_path, columns):
    rows = [{name: (text | {"label": "billing"})[name] for name in columns} for text in TEXTS[:6]]
    project = make(save(file := tmp_path / "source.csv", rows[:5]), labels=LABELS)
    first, second, *_ = values(project)
    project.correct(first, "returns"), project.correct(second, "delivery")
    done = project.add(save(file, rows))
    texts = {row["text"]: None for row in rows}
    project.export(out := tmp_path / "out.csv")
    said = [{row["label"] for row in rows_of(out) if row["text"] == text} for text in texts]
    assert said == [{"returns"}, {"delivery"}, *[{"billing"}] * 4]
    assert (done.late, done.ambiguous, project.disputes()) == ([], [], [])


def test_a_label_changed_in_the_source_is_taken_unless_someone_has_decided_since(make, tmp_path):
    file = save(tmp_path / "source.csv", [text | {"label": "billing"} for text in TEXTS[:5]])
    (project := make(file, labels=LABELS)).correct("1", "returns")
    assert project.add(edit(file, {"1": "delivery", "2": "delivery"})).late == ["1"]
    assert values(project) == BILLING | {"1": "returns", "2": "delivery"}
    assert opinions(project) == {"1": [("owner", "returns"), ("an imported file", "delivery")]}
    project.add(edit(file, {"2": "billing"}))
    assert values(project) == BILLING | {"1": "returns"}


def test_an_export_that_is_added_brings_only_its_edits_and_new_rows(answered, export):
    file = export(answered)
    answered.correct("2", "returns")
    rows = rows_of(edit(file, {"4": "delivery"}))
    done = answered.add(save(file, [*rows, {"id": "new", "text": "one more", "label": "returns"}]))
    assert values(answered) == BILLING | {"2": "returns", "4": "delivery", "new": "returns"}, done


@pytest.mark.parametrize("flags", [(None, "ana"), ("ana", None), (None, "bo")])
def test_a_sheet_knows_whose_it_is(project, sheet, flags):
    file, ids = sheet(project, 3, annotator="ana")
    project.add_answers(edit(file, dict.fromkeys(ids, "billing")), annotator=flags[0])
    project.correct(ids[0], "returns")
    assert project.add_answers(file, annotator=flags[1]).answers == 0
    team = project.team()
    assert ([each.answers for each in team.annotators], team.agreement, team.disputes) == (
        [0, 3, 0, 0],
        [],
        0,
    )
    assert values(project)[ids[0]] == "returns"


def test_copies_of_a_sheet_are_compared_in_every_pair_whatever_was_corrected(project, sheet, tmp_path):
    file, ids = sheet(project, 5)
    for name, label in zip(["ana", "bo", "cy"], LABELS, strict=True):
        copy = edit(file, dict.fromkeys(ids, "billing") | {ids[0]: label}, tmp_path / f"{name}.csv")
        project.add_answers(copy, annotator=name)
        if name == "ana":
            project.correct(ids[1], "returns")
    pairs = {each.annotators: (each.shared, each.score) for each in project.team().agreement}
    assert pairs == dict.fromkeys([("ana", "bo"), ("ana", "cy"), ("bo", "cy")], (5, 0.8))
    assert opinions(project) == {
        ids[0]: [("ana", "billing"), ("bo", "delivery"), ("cy", "returns")],
        ids[1]: [("owner", "returns"), ("bo", "billing"), ("cy", "billing")],
    }
    assert len(detour_card(project._store, ids[0], 0, "settle").opinions) == 3


def test_a_late_answer_stands_once_the_one_before_it_is_taken_back(project, seat):
    ana, bo = seat(project, "ana", "bo")
    card = ana.card
    project.answer(card.id, "billing", annotator="bo")
    assert card.id in ana.say("returns", card).notice
    bo.undo(request="back")
    assert (values(project), project.disputes(), ana.screen().answers) == ({card.id: "returns"}, [], 1)


def test_an_answer_from_a_closed_tab_does_not_undo_ones_own_later_correction(make, seat):
    project = make(TEXTS, labels=LABELS)
    card = (me := seat(project)).card
    project.answer(card.id, "delivery"), project.correct(card.id, "returns")
    for _ in range(2):  # the first reply may be lost
        screen = me.say("billing", card, request="once")
        assert f"ID {card.id} was decided after you opened it" in screen.notice and screen.is_team
    assert opinions(project) == {card.id: [("owner", "returns"), ("owner", "billing")]}


@pytest.mark.parametrize("purpose", ["edit", "settle", "review"])
@pytest.mark.parametrize("second", ["billing", "returns"])
def test_of_two_people_on_one_card_the_first_decision_stands(answered, seat, purpose, second):
    ana, bo = seat(answered, "ana", "bo")
    card = detour_card(answered._store, "1", 0, purpose)
    assert ana.say("delivery", card).notice is None
    assert "ID 1" in bo.say(second, card).notice
    assert (values(answered)["1"], opinions(answered)) == (
        "delivery",
        {"1": [("ana", "delivery"), ("bo", second)]},
    )


def test_only_settling_with_every_opinion_in_view_ends_a_dispute(project, seat):
    ana, bo, cy = seat(project, "ana", "bo", "cy")
    card = ana.card
    ana.say("billing", card), bo.say("delivery", card)
    editing, settling = (detour_card(project._store, card.id, 0, purpose) for purpose in ("edit", "settle"))
    assert [each.annotator for each in editing.opinions] == ["ana", "bo"]
    bo.say("billing", editing)
    assert len(project.disputes()) == 1
    bo.undo(request="back"), cy.say("returns", card), ana.say("billing", settling)
    assert ("cy", "returns") in opinions(project)[card.id]
    ana.say("billing", detour_card(project._store, card.id, 0, "settle"))
    assert project.disputes() == []


def test_after_a_restart_nobody_gets_the_question_on_a_colleagues_screen(make, seat):
    project = make(TEXTS[:2], labels=LABELS)
    project.add_annotators(["ana", "bo"])
    (before,) = seat(project, "ana")
    hers = before.card.id
    before.service.close()
    ana, bo = seat(project, "ana", "bo")
    assert (bo.card.id != hers, ana.card.id) == (True, hers)


def test_undo_takes_back_only_what_the_page_meant_and_says_what_it_was(answered, seat):
    me = seat(answered)
    meant = me.screen().undoable
    answered.correct("2", "returns")
    with pytest.raises(DreamlabelError, match="your last change is now your answer about '2'"):
        me.undo(request="stale", seq=meant)
    assert me.undo(request="back", seq=me.screen().undoable).notice == "Took back your answer about '2'."


def test_edits_to_different_passages_of_one_text_both_stand(make, tmp_path):
    text = "Ana left. Bo came. Cy stayed."
    project = make(
        [{"id": "a", "text": text, "spans": [[0, 3, "PER"], [10, 12, "PER"], [19, 21, "PER"]]}],
        "spans",
        ["PER", "ORG"],
    )
    project.export(file := tmp_path / "all.jsonl")
    project.correct("a", [(0, 3, "ORG")], [(0, 9)])
    row = json.loads(file.read_text())
    file.write_text(json.dumps(row | {"spans": [[0, 3, "PER"], [10, 12, "ORG"], [19, 21, "PER"]]}))
    for taken in 1, 0:
        done = project.add_answers(file)
        assert (done.answers, done.late) == (taken, [])
        assert values(project)["a"] == [(0, 3, "ORG"), (10, 12, "ORG"), (19, 21, "PER")]
    file.write_text(json.dumps(row | {"spans": [[10, 12, "ORG"]]}))
    assert project.add_answers(file).late == ["a"]
    assert (values(project)["a"], len(project.disputes())) == ([(0, 3, "ORG"), (10, 12, "ORG")], 1)


ANSWERS = {
    "classify": ("x", "y"),
    "multilabel": (["x", "y"], ["y"]),
    "spans": ([(0, 3, "x")], [(4, 8, "y")]),
    "tags": (["x", "y"], ["y", "y"]),
}
FORMATS = [
    "csv",
    "xlsx",
    "jsonl",
    "parquet",
    "label-studio",
    "doccano",
    "prodigy",
    "spacy",
    "hf",
    "brat",
    "conllu",
]


@pytest.mark.parametrize(
    ("task", "format"),
    [(task, each) for task in ANSWERS for each in FORMATS[: None if task in ("spans", "tags") else -2]],
)
def test_an_untouched_export_changes_nothing_in_any_format(make, tmp_path, task, format):
    project = make([{"id": "a", "text": "Ana left"}, {"id": "b", "text": "Zoë came"}], task, ["x", "y"])
    project.answer("a", ANSWERS[task][0]), project.answer("b", ANSWERS[task][0])
    project.export(file := tmp_path / f"out.{'jsonl' if format == 'hf' else format}", format)
    project.correct("a", ANSWERS[task][1]), project.rename_label("x", "z"), project.add_label("x")
    before = project.history()
    done = project.add_answers(file, format=format)
    assert (done.unchanged, done.ambiguous, project.history()) == (2, [], before)


def test_a_later_export_brings_a_restored_backup_up_to_date(answered, tmp_path):
    answered.backup(tmp_path / "backup")
    answered.answer("6", "returns"), answered.correct("2", "delivery")
    answered.export(file := tmp_path / "all.csv")
    with Project.open(shutil.copytree(tmp_path / "backup", tmp_path / "restored")) as restored:
        restored.answer("9", "billing"), restored.answer("10", "billing")
        restored.add_answers(file)
        assert values(restored) == values(answered) | {"9": "billing", "10": "billing"}


def test_a_mark_survives_a_header_in_capitals_and_a_text_in_another_normal_form(make, tmp_path):
    project = make([{"id": id, "text": f"Zoë {id}", "label": "billing"} for id in "12"], labels=LABELS)
    project.export(file := tmp_path / "all.csv"), project.correct("1", "returns")
    rows = rows_of(edit(file, {"2": "delivery"}))
    save(file, [{name.upper(): normalize("NFD", cell) for name, cell in row.items()} for row in rows])
    assert project.add_answers(file).ambiguous == []
    assert values(project) == {"1": "returns", "2": "delivery"}


MEETING = "Ana met Bo in Oslo. Cy left Rome."
ANA, BO, OSLO, ROME = (0, 3, "PER"), (8, 10, "PER"), (14, 18, "LOC"), (28, 32, "LOC")


@pytest.fixture
def meeting(make):
    return make([{"id": "a", "text": MEETING, "spans": [ANA]}], "spans", ["PER", "LOC", "ORG"])


def marked(file, spans, name=None):
    """Give the only row of a file these spans, and save it, or a copy."""
    row, copy = json.loads(file.read_text()), file.with_name(name or file.name)
    copy.write_text(json.dumps(row | {"spans": spans}))
    return copy


@pytest.mark.parametrize("overrule", [False, True])
@pytest.mark.parametrize("first", ["file", "correction"])
def test_a_whole_text_that_is_sent_back_decides_only_the_marks_it_changed(meeting, tmp_path, first, overrule):
    meeting.export(file := tmp_path / "all.jsonl")
    if first == "file":
        meeting.add_answers(marked(file, [ANA, OSLO], "hers.jsonl"))
    else:
        meeting.correct("a", [ANA, OSLO])
    assert meeting.add_answers(marked(file, [BO]), overrule=overrule).late == []
    assert (values(meeting)["a"], meeting.disputes()) == ([BO, OSLO], [])


def test_a_source_edited_elsewhere_in_a_corrected_text_is_not_late(make, tmp_path):
    (file := tmp_path / "source.jsonl").write_text(json.dumps({"id": "a", "text": MEETING, "spans": [ANA]}))
    (project := make(file, "spans", ["PER", "LOC"])).correct("a", [ANA, ROME])
    for spans in [ANA, BO], [ANA, BO], [BO], [BO, OSLO]:
        assert project.add(marked(file, spans)).late == []
        assert values(project)["a"] == [*spans, ROME]


def test_a_confirmation_decides_every_mark(meeting, tmp_path):
    meeting.export(file := tmp_path / "all.jsonl"), meeting.correct("a", [ANA])
    assert (meeting.add_answers(marked(file, [])).late, values(meeting)["a"]) == (["a"], [ANA])


def test_overruling_replaces_only_the_marks_in_dispute_and_those_whole(meeting, tmp_path):
    meeting.export(file := tmp_path / "all.jsonl"), meeting.correct("a", [(0, 10, "ORG"), ROME])
    assert meeting.add_answers(marked(file, [(0, 3, "LOC")])).late == ["a"]
    for taken in 1, 0:
        assert meeting.add_answers(file, overrule=True).answers == taken
        assert (values(meeting)["a"], meeting.disputes()) == ([(0, 3, "LOC"), ROME], [])


def test_overruling_takes_only_the_rows_that_were_named(project, sheet):
    file, (first, second, third) = sheet(project, 3)
    project.answer(third, "returns", annotator="bo")
    project.add_answers(edit(file, {first: "billing", third: "returns"}))
    project.correct(first, "delivery"), project.correct(third, "delivery"), project.answer(second, "billing")
    assert project.add_answers(edit(file, {second: "returns"})).late == [second]
    project.add_answers(file, overrule=True)
    assert values(project) == {first: "delivery", second: "returns", third: "delivery"}


@pytest.mark.parametrize("is_renamed", [False, True])
@pytest.mark.parametrize("change", ["merge", "remove"])
@pytest.mark.parametrize("task", ["spans", "multilabel"])
def test_an_edit_does_not_make_an_undone_change_of_labels_again(make, tmp_path, task, change, is_renamed):
    key, before, more = ("spans", [ANA, OSLO], (28, 32, "ORG"))
    if task == "multilabel":
        key, before, more = "labels", ["PER", "LOC"], "ORG"
    project = make([{"id": "a", "text": MEETING, key: before}], task, ["PER", "LOC", "ORG", "GPE"])
    if is_renamed:
        project.rename_label("LOC", "PLACE")
    name = project.labels[1]
    project.merge_label(name, "GPE") if change == "merge" else project.remove_label(name, confirmed=True)
    project.export(file := tmp_path / "all.jsonl")
    while project.undo():
        pass
    row = json.loads(file.read_text())
    file.write_text(json.dumps(row | {key: [*row[key], more]}))
    for taken in 1, 0:
        done = project.add_answers(file)
        assert (done.answers, done.late, values(project)["a"]) == (taken, [], [*before, more])


def test_a_sheet_taken_again_does_not_bring_back_what_was_undone(project, sheet):
    file, (first, second) = sheet(project, 2, annotator="ana")
    project.add_answers(edit(file, {first: "returns"})), project.undo(annotator="ana")
    project.add_answers(edit(file, {second: "billing"}), annotator="ana")
    assert values(project) == {second: "billing"}
    project.add_answers(edit(file, {first: "delivery"}), annotator="ana")
    assert values(project) == {first: "delivery", second: "billing"}


def test_an_export_taken_again_does_not_bring_back_a_mark_that_was_undone(meeting, tmp_path):
    meeting.export(file := tmp_path / "all.jsonl")
    meeting.add_answers(marked(file, [ANA, BO])), meeting.undo()
    meeting.add_answers(marked(file, [ANA, BO, OSLO]))
    assert values(meeting)["a"] == [ANA, OSLO]


def test_an_export_with_no_marks_does_not_replace_an_answer_given_after_an_undo(answered, tmp_path):
    answered.export(file := tmp_path / "all.csv")
    answered.undo(), answered.answer("5", "delivery")
    done = answered.add_answers(edit(without_marks(file), {"5": "returns"}))
    assert (done.late, values(answered)["5"]) == (["5"], "delivery")


def test_an_export_does_not_replace_what_its_source_has_changed_since(make, export, tmp_path):
    source = save(tmp_path / "source.csv", [text | {"label": "billing"} for text in TEXTS[:5]])
    file = export(project := make(source, labels=LABELS))
    project.add(edit(source, {"4": "delivery"}))
    assert (project.add_answers(edit(file, {"4": "returns"})).late, values(project)["4"]) == (
        ["4"],
        "delivery",
    )


def test_a_file_from_another_time_in_the_same_place_is_another_file(answered, tmp_path):
    answered.export(older := tmp_path / "monday.csv"), answered.correct("3", "returns")
    answered.export(file := tmp_path / "all.csv")
    answered.add_answers(edit(file, {"1": "delivery", "2": "delivery"}))
    done = answered.add_answers(edit(older, {"1": "returns"}, file))
    assert (done.late, done.ambiguous, values(answered)["1"]) == (["1"], [], "delivery")


def test_what_a_file_changes_of_its_own_answers_is_named(answered, export):
    answered.add_answers(file := edit(export(answered), {"1": "delivery"}))
    done = answered.add_answers(edit(file, {"1": "returns", "2": "returns"}))
    assert "said before: '1'." in done.notes[-1] and values(answered)["1"] == "returns"


def test_a_row_that_was_changed_back_is_ambiguous_only_until_it_is_overruled(answered, export):
    answered.add_answers(file := edit(export(answered), {"1": "delivery"}))
    edit(file, {"1": "billing"}), answered.add_answers(file, overrule=True)
    assert (values(answered), answered.add_answers(file).ambiguous) == (BILLING, [])


def test_a_name_means_the_label_that_had_it_when_the_row_or_card_was_made(project, seat, tmp_path):
    project.write_questions(file := tmp_path / "sheet.csv", 4, annotator="ana")
    ids, card = [row["id"] for row in rows_of(file)], (me := seat(project)).card
    project.rename_label("billing", "payments"), project.rename_label("returns", "billing")
    project.add_answers(
        edit(file, dict(zip(ids, ["billing", "Billing", "returns", "payments"], strict=True)))
    )
    me.say("billing", card), me.say("billing", fresh := me.card)
    meant = ["payments", "payments", "billing", "payments", "payments", "billing"]
    assert values(project) == dict(zip([*ids, card.id, fresh.id], meant, strict=True))


@pytest.mark.parametrize("columns", [("id", "text", "label"), ("text", "label")])
def test_a_source_can_be_added_again_after_its_label_was_removed(make, tmp_path, columns):
    rows = [
        {name: (text | {"label": label})[name] for name in columns}
        for text, label in zip(TEXTS, LABELS, strict=False)
    ]
    project = make(save(file := tmp_path / "source.csv", rows[:2]), labels=LABELS)
    project.remove_label("billing", confirmed=True)
    done = project.add(save(file, rows))
    assert set(values(project).values()) == {"delivery", "returns"} and "removed" not in str(done.notes)


def test_a_source_added_again_after_names_were_swapped_changes_nothing(make, tmp_path):
    file = save(tmp_path / "source.csv", [TEXTS[0] | {"label": "billing"}, TEXTS[1] | {"label": "returns"}])
    project = make(file, labels=LABELS)
    project.rename_label("billing", "payments"), project.rename_label("returns", "billing")
    assert (project.add(file).answers, values(project)) == (0, {"1": "payments", "2": "billing"})


def test_an_export_from_before_the_team_is_no_sheet_of_its_editor(make, export):
    project = make([text | {"label": "billing"} for text in TEXTS[:5]], labels=LABELS)
    file = export(project)
    project.add_annotator("ana"), project.correct("2", "returns")
    done = project.add_answers(edit(file, {"4": "delivery"}), annotator="ana")
    assert (done.answers, done.late, project.disputes()) == (1, [], [])
    assert values(project) == BILLING | {"2": "returns", "4": "delivery"}


@pytest.mark.parametrize("asked", ["ana", None])
def test_a_sheet_that_is_edited_and_taken_again_stays_its_authors(project, sheet, asked):
    file, ids = sheet(project, 2, annotator=asked)
    project.add_answers(edit(file, dict.fromkeys(ids, "billing")), annotator=None if asked else "ana")
    project.add_answers(edit(file, {ids[0]: "delivery"}))
    assert (values(project)[ids[0]], project.disputes(), project.team().agreement) == ("delivery", [], [])
    assert {event.annotator for event in project.history()} == {"ana"}


def test_a_sheet_that_is_filled_further_and_then_named_does_not_agree_with_itself(project, sheet):
    file, ids = sheet(project, 4)
    project.add_answers(edit(file, dict.fromkeys(ids[:2], "billing")))
    for id in ids[2:]:
        done = project.add_answers(edit(file, {id: "returns"}), annotator="ana")
        assert (done.answers, project.team().agreement) == (1, []) and "as owner's" in done.notes[-1]
    assert [each.answers for each in project.team().annotators] == [2, 2, 0, 0]
