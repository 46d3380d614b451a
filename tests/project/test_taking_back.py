"""Changes of labels, imports and items can all be taken back."""

from random import Random

import pytest
from editing import edit, rows_of, save, values

from dreamlabel import DreamlabelError
from dreamlabel.formats.base import MARK

TEXTS = [{"id": id, "text": f"Ana {id}"} for id in "abcdef"]
ANSWERS = {
    "classify": ["x", "y", "z"],
    "multilabel": [["x", "y"], ["y"], ["z", "x"]],
    "spans": [[(0, 3, "x")], [(0, 3, "y"), (4, 5, "x")], [(4, 5, "z")]],
    "tags": [["x", "y"], ["y", "y"], ["z", "x"]],
}
CHANGES = {
    "rename": lambda project: project.rename_label("x", "w"),
    "merge": lambda project: project.merge_label(["z", "x"], "y"),
    "remove": lambda project: project.remove_label("x", confirmed=True),
}


def held(project):
    return values(project), project.labels, project.summary(), project._store.history.counts.totals()


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("task", ANSWERS)
def test_undo_takes_back_a_change_of_labels_whole(make, task, change):
    project = make(TEXTS, task, {"x": "the first", "y": None, "z": "the last"})
    for id, value in zip("abc", ANSWERS[task], strict=True):
        project.answer(id, value)
    before = held(project)
    CHANGES[change](project)
    assert held(project) != before and project.undo() in "xz"
    assert held(project) == before
    assert project.undo() == "c"


def test_what_a_colleague_said_meanwhile_outlasts_the_undo(make):
    project = make(TEXTS, labels=list("xyz"))
    project.add_annotator("ana")
    project.answer("a", "x"), project.merge_label("x", "y"), project.rename_label("z", "w")
    project.answer("b", "y", annotator="ana"), project.answer("c", "w", annotator="ana")
    project.undo(), project.undo()
    project.answer("d", "w")  # from a page that still shows that name
    assert values(project) == {"a": "x", "b": "y", "c": "z", "d": "z"}


def test_an_export_from_during_a_merge_does_not_make_it_again(make, tmp_path):
    project = make(TEXTS, labels=list("xyz"))
    project.answer("a", "x"), project.merge_label("x", "y")
    project.export(file := tmp_path / "all.csv")
    project.undo(), project.add_answers(file)
    assert values(project) == {"a": "x"}


def test_a_rename_is_not_undone_onto_a_name_that_is_in_use_again(make):
    project = make(TEXTS, labels=list("xy"))
    project.rename_label("x", "w"), project.add_label("x")
    with pytest.raises(DreamlabelError, match="'x' is a label again"):
        project.undo()
    assert project.labels == list("wyx")


def test_an_import_goes_with_its_items_answers_and_labels_and_can_come_back(make, tmp_path):
    project = make([TEXTS[0] | {"label": "x"}, TEXTS[1] | {"label": "y"}, TEXTS[2]], labels=None)
    before = held(project)
    rows = [("a", "Ana a", "junk"), ("m", "Ana b", "junk"), ("n", "Ana c", ""), ("o", "mistake", "")]
    project.add(
        save(
            file := tmp_path / "wrong.csv",
            [dict(zip(["id", "text", "label"], row, strict=True)) for row in rows],
        )
    )
    project.answer("o", "x")
    with_it = held(project)
    removed = project.undo_import(file)
    assert (removed.items, removed.answers, held(project)) == (3, 3, before)
    assert [question.id for question in project.ask(9)] == ["c"]
    assert "wrong.csv" in project.undo() and held(project) == with_it


def test_a_sheet_that_was_taken_back_can_be_taken_again_as_someone_elses(make, tmp_path):
    (project := make(TEXTS)).add_annotator("ana")
    project.write_questions(file := tmp_path / "sheet.csv", 2)
    project.add_answers(edit(file, dict.fromkeys("abcdef", "spam")))
    project.undo_import()
    assert values(project) == {} and project.add_answers(file, annotator="ana").answers == 2
    assert [each.answers for each in project.team().annotators] == [0, 2]


def test_a_removed_item_is_gone_from_questions_lists_exports_and_the_model(make, seat, tmp_path):
    project = make(TEXTS, labels=list("xyz"))
    for id, label in zip("abc", "xyz", strict=True):
        project.answer(id, label)
    card = (me := seat(project)).card
    project.model(), project.export(old := tmp_path / "old.csv", all=True)
    project.remove("c", card.id)
    left = set("def") - {card.id}
    assert "has been removed" in me.say("x", card).notice and me.card.id in left
    assert {each.id for each in project.ask(9)} == {each.id for each in project.search("Ana")} == left
    assert project.export(tmp_path / "new.csv", all=True).count == project.summary().items == 4
    assert project.model().predict(["Ana c"]) != ["z"]
    assert "removed" in project.add_answers(edit(old, {"c": "x", "a": "y"})).notes[0]


def test_a_text_keeps_its_answer_and_is_asked_by_its_repeat_when_its_first_item_goes(make):
    project = make([*TEXTS[:2], {"id": "a2", "text": "Ana a"}, {"id": "b2", "text": "Ana b"}])
    project.answer("a", "spam"), project.remove("a", "b")
    assert (values(project), [question.id for question in project.ask(9)]) == ({"a2": "spam"}, ["b2"])


def test_a_removed_id_and_text_can_be_added_again(make):
    project = make(TEXTS[:2])
    project.answer("a", "spam"), project.remove("a")
    assert project.add([{"id": "a", "text": "another"}, {"id": "z", "text": "Ana a"}]).repeats == 0
    assert {question.id for question in project.ask(9)} == set("abz")
    with pytest.raises(DreamlabelError, match="another now has the id 'a'"):
        project.undo()


def test_an_unknown_id_or_import_removes_nothing(make):
    before = held(project := make(TEXTS))
    for remove in lambda: project.remove("a", "nope"), lambda: project.undo_import(7):
        with pytest.raises(DreamlabelError, match="there is no"):
            remove()
    assert held(project) == before


@pytest.mark.parametrize("seed", range(4))
def test_the_totals_after_any_removals_are_those_of_a_count(make, tmp_path, seed):
    rng, project = Random(seed), make(TEXTS)
    for step in range(60):
        project.export(file := tmp_path / f"{step}.csv", all=True)
        rows, summary = rows_of(file), project.summary()
        texts = {row["text"] for row in rows}
        assert (summary.items, summary.repeats) == (len(rows), len(rows) - len(texts))
        assert summary.remaining == len({row["text"] for row in rows if not row["label"]})
        assert sum(summary.labels.values()) == len(texts) - summary.remaining
        chance, label = rng.random(), rng.choice(["spam", "ham"])
        if chance < 0.3 or not rows:
            project.add([{"text": f"Ana {rng.choice('abcdefgh')}", "label": each} for each in (label, None)])
        elif chance < 0.5:
            project.answer(rng.choice(rows)["id"], label)
        elif chance < 0.7:
            project.remove(rng.choice(rows)["id"])
        elif chance < 0.8:
            project.undo_import(rng.choice([each.number for each in project.imports() if not each.is_undone]))
        else:
            project.undo()


@pytest.mark.parametrize("columns", [("id", "text"), ("text",)])
def test_adding_a_source_again_leaves_removed_items_out(make, tmp_path, columns):
    rows = [{name: text[name] for name in columns} | {"label": "spam"} for text in TEXTS]
    project = make(save(file := tmp_path / "source.csv", rows[:3]))
    project.correct(first := next(iter(values(project))), "ham"), project.remove(first)
    assert "since they were removed" in project.add(save(file, rows)).notes[-1]
    project.export(out := tmp_path / "out.csv")
    assert {row["text"] for row in rows_of(out)} == {row["text"] for row in rows[1:]}
    assert project.undo() == first and values(project)[first] == "ham"


def test_a_source_that_was_taken_back_can_be_added_again(make, tmp_path):
    (project := make(file := save(tmp_path / "source.csv", TEXTS))).undo_import()
    assert project.add(file).items == len(TEXTS)


@pytest.mark.parametrize("maker", ["sheet", "export"])
def test_a_row_with_no_text_does_not_land_on_another_text_that_took_its_id(make, tmp_path, maker):
    project, file = make(TEXTS[:2]), tmp_path / "rows.csv"
    project.write_questions(file, 2) if maker == "sheet" else project.export(file, all=True)
    save(file, [{"id": row["id"], "label": "spam", MARK: row[MARK]} for row in rows_of(file)])
    project.undo_import(), project.add([{"id": "a", "text": "another"}, TEXTS[1]])
    assert "passed over: 'a'." in project.add_answers(file).notes[0] and values(project) == {"b": "spam"}


def test_a_row_about_a_passage_does_not_land_on_another_text_that_took_its_id(make, tmp_path):
    project = make([{"id": "book", "text": "Ana walked home. " * 700}], "spans", ["PER"])
    project.write_questions(file := tmp_path / "sheet.csv", 1)
    save(file, [{"id": row["id"], "spans": "[]", MARK: row[MARK]} for row in rows_of(file)])
    project.remove("book"), project.add([{"id": "book", "text": "Bob walked back. " * 700}])
    assert "passed over: 'book'." in project.add_answers(file).notes[0] and values(project) == {}


def test_an_open_card_does_not_answer_another_text_that_took_its_id(make, seat):
    card = (me := seat(project := make(TEXTS[:1]))).card
    project.remove("a"), project.add([{"id": "a", "text": "another"}])
    assert "has been removed" in me.say("spam", card).notice and values(project) == {}
    me.say("ham")
    assert values(project) == {"a": "ham"}


def test_an_import_takes_its_label_with_it_under_a_new_name_too(make):
    project = make([TEXTS[0] | {"label": "x"}], labels=None)
    project.add(wrong := [TEXTS[1] | {"label": "junk"}])
    project.rename_label("junk", "rubbish"), project.add_label("junk"), project.undo_import()
    assert project.labels == ["x", "junk"]
    project.undo(), project.undo_import(), project.rename_label("junk", "spare")
    project.add([wrong[0] | {"label": "rubbish"}]), project.rename_label("rubbish", "waste")
    project.undo_import(), project.add([wrong[0] | {"label": "rubbish"}])
    assert (project.labels, values(project)["b"]) == (["x", "spare", "waste"], "waste")


def test_a_project_with_no_items_says_so_when_asked(make, tmp_path):
    (project := make(TEXTS)).undo_import()
    assert "has no items" in project.write_questions(tmp_path / "sheet.csv", 1).notes[0]
