import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dreamlabel import Answer, DreamlabelError, Project

ITEMS = [
    {"id": "a", "text": "refund please"},
    {"id": "b", "text": "refund please"},
    {"id": "c", "text": "thanks"},
]


def values(project):
    return {id: answer.value for id, answer in project.answers().items()}


def history(project, columns="kind, value"):
    return list(project._store.database.rows(f"SELECT {columns} FROM history"))


def test_a_repeated_text_is_asked_once_and_exported_under_both_ids(make, tmp_path):
    project = make([])
    assert project.add(ITEMS).repeats == 1
    assert sorted(question.id for question in project.ask(10)) == ["a", "c"]
    project.answer("a", "spam")
    project.export(tmp_path / "out.jsonl")
    rows = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert [(row["id"], row["label"]) for row in rows] == [("a", "spam"), ("b", "spam")]
    assert (project.status().answered, project.status().remaining) == (1, 1)


def test_repeats_keep_their_own_different_answers(make):
    project = make(
        [item | {"label": label} for item, label in zip(ITEMS, ["spam", "ham", None], strict=True)]
    )
    assert values(project) == {"a": "spam", "b": "ham"}


def test_an_answer_and_a_skip_hold_after_a_restart(make):
    project = make([*ITEMS[1:], {"id": "d", "text": "hello"}])
    project.ask(3)
    project.answer("b", "ham")
    project.skip("c")
    assert [question.id for question in project.ask(3)] == ["d"]
    with Project.open(project.folder) as reopened:
        assert [question.id for question in reopened.ask(3)] == ["d"]
        assert values(reopened) == {"b": "ham"}


def test_the_same_answer_twice_is_stored_once(make):
    project = make(ITEMS)
    project.answer("c", "ham"), project.answer("c", "ham")
    assert history(project) == [("answer", '"ham"')]


def test_undo_walks_back_and_only_adds_to_the_history(make):
    project = make([*ITEMS, {"id": "d", "text": "imported", "label": "ham"}])
    project.answer("c", "spam"), project.answer("c", "ham"), project.skip("a")
    assert project.ask() == []
    assert (project.undo(), [question.id for question in project.ask(5)]) == ("a", ["a"])
    assert (project.undo(), values(project)["c"]) == ("c", "spam")
    assert (project.undo(), project.undo(), values(project)) == ("c", None, {"d": "ham"})
    assert [kind for kind, _ in history(project)] == ["answer"] * 3 + ["skip"] + ["undo"] * 3


@given(
    st.lists(st.tuples(st.sampled_from(["spam", "ham", "skip", "undo"]), st.sampled_from("xyz")), max_size=12)
)
def test_the_standing_always_follows_from_the_actions(tmp_path_factory, steps):
    with Project.create(
        tmp_path_factory.mktemp("project"), labels=["spam", "ham"], encoder="offline"
    ) as project:
        project.add([{"id": id, "text": id} for id in "xyz"])
        states = [{}]
        for action, id in steps:
            if action == "undo":
                project.undo()
                states = states[:-1] or states
                continue
            project.skip(id) if action == "skip" else project.answer(id, action)
            if states[-1].get(id) != action and not (action == "skip" and id in states[-1]):
                states.append(states[-1] | {id: action})
        said, status = list(states[-1].values()), project.status()
        assert values(project) == {id: label for id, label in states[-1].items() if label != "skip"}
        assert status.labels == {"spam": said.count("spam"), "ham": said.count("ham")}
        assert status.answered == len(values(project))
        assert (status.skipped, status.remaining) == (said.count("skip"), 3 - len(said))


def test_partial_answers_add_up_and_leave_the_rest_unknown(make):
    project = make([{"id": "a", "text": "Ana left Oslo"}], "spans", ["PER", "LOC"])
    project.answer("a", [(0, 3, "PER")], ranges=[(0, 8)])
    assert project.answers()["a"] == Answer([(0, 3, "PER")], ((0, 8),))
    project.answer("a", [(9, 13, "LOC")], ranges=[(9, 13)])
    assert project.answers()["a"] == Answer([(0, 3, "PER"), (9, 13, "LOC")])


def test_how_a_question_was_chosen_reaches_the_history_from_another_process(make, tickets):
    project = make(tickets[0][:30])
    questions = project.ask(10)
    unasked = next(item["id"] for item in tickets[0] if item["id"] not in {asked.id for asked in questions})
    with Project.open(project.folder) as elsewhere:
        for id in [*(question.id for question in questions), unasked]:
            elsewhere.answer(id, "ham")
    assert history(project, "chosen_by") == [("coverage",)] * 9 + [("audit",), ("user",)]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"id": "c", "text": "another text"}, "item 2: the id 'c' belongs to another text"),
        ({"text": "new", "label": "eggs"}, "item 2: unknown label 'eggs'"),
        ({"text": "half \ud83d"}, "item 2"),
    ],
)
def test_a_bad_item_stops_the_whole_import(bad, cause, make):
    project = make(ITEMS)
    before = project.status()
    with pytest.raises(DreamlabelError, match=cause):
        project.add([{"text": "fine", "label": "ham"}, bad])
    assert project.status() == before


def test_labels_come_from_answers_only_when_none_were_declared(make):
    undeclared, declared = make(ITEMS, labels=None), make(ITEMS)
    undeclared.answer("a", "eggs")
    assert undeclared.labels == ["eggs"]
    with pytest.raises(DreamlabelError, match="unknown label 'eggs'"):
        declared.answer("a", "eggs")


def test_an_answer_file_whose_rows_have_shifted_is_refused(make, tmp_path):
    project = make(ITEMS)
    (tmp_path / "answers.csv").write_text("id,text,label\na,Refund please,spam\nc,refund please,ham\n")
    with pytest.raises(DreamlabelError, match=r"answers.csv, line 3: the text of 'c' was 'thanks'"):
        project.add_answers(tmp_path / "answers.csv")
    assert values(project) == {}


def test_bad_settings_leave_no_folder(tmp_path):
    with pytest.raises(DreamlabelError, match="unknown strategy"):
        Project.create(tmp_path / "new", strategy="guess")
    assert list(tmp_path.iterdir()) == []


def test_a_project_is_never_made_over_another(make):
    project = make(ITEMS)
    with pytest.raises(DreamlabelError, match="is a project already"):
        Project.create(project.folder)
    assert project.status().items == 3


def test_a_newer_project_is_refused_untouched(make):
    project = make(ITEMS)
    project.close()
    file = project.folder / "project.sqlite"
    with closing(sqlite3.connect(file)) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = file.read_bytes()
    with pytest.raises(DreamlabelError, match="newer dreamlabel"):
        Project.open(project.folder)
    assert file.read_bytes() == before


@pytest.mark.parametrize("content", [b"", b"not a database" * 100])
def test_a_damaged_project_is_named(content, tmp_path):
    (tmp_path / "project.sqlite").write_bytes(content)
    with pytest.raises(DreamlabelError, match=r"project\.sqlite"):
        Project.open(tmp_path)


def test_threads_that_share_a_project_lose_no_answer(make):
    project = make([{"id": str(number), "text": f"text {number}"} for number in range(60)])

    def work(number):
        with pytest.raises(DreamlabelError):
            project.add(["fine", {"text": "bad", "label": "eggs"}])
        project.answer(str(number), "ham")

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(work, range(60)))
    assert (len(values(project)), project.status().labels["ham"], project.status().items) == (60, 60, 60)


def test_an_export_never_replaces_the_project(make):
    project = make(ITEMS)
    with pytest.raises(DreamlabelError, match="keeps its answers"):
        project.export(project.folder / "project.sqlite", "jsonl")


def test_an_answer_about_part_of_an_entity_leaves_the_rest_of_it(make):
    project = make([{"id": "a", "text": "Ana Ruiz left", "spans": [[0, 8, "PER"]]}], "spans", None)
    project.answer("a", [], ranges=[(4, 13)])
    assert values(project) == {"a": [(0, 3, "PER")]}


def test_repeats_that_were_judged_in_different_parts_each_get_the_whole(make):
    project = make([{"id": id, "text": "Ana left Oslo"} for id in "ab"], "spans", None)
    project.answer("a", [(0, 3, "PER")], [(0, 8)]), project.answer("b", [(9, 13, "LOC")], [(9, 13)])
    assert list(project.answers().values()) == [Answer([(0, 3, "PER"), (9, 13, "LOC")])] * 2


def test_answering_one_passage_of_a_skipped_text_leaves_the_others_skipped(make):
    project = make([{"id": "a", "text": "so " * 300}], "spans", ["PER"])
    [question] = project.ask()
    project.skip("a"), project.answer("a", [], question.ranges)
    assert project.ask() == []


def test_a_larger_second_batch_does_not_change_the_audit_marks(make, tickets):
    project = make(tickets[0][:60])
    first = project.ask(20)
    project.ask(50)
    for question in first:
        project.answer(question.id, "ham")
    assert history(project, "chosen_by") == [(question.chosen_by,) for question in first]


@pytest.mark.parametrize("filled", ['"spans": []', '"spans": [', '"spans": [[0, 1, "ORG"]]'])
def test_filled_questions_about_a_long_text_are_not_overwritten(filled, make, tmp_path):
    project, file = make([{"id": "a", "text": "so " * 300}], "spans", ["PER"]), tmp_path / "batch.jsonl"
    project.answer("a", [], project.ask()[0].ranges)
    project.write_questions(file, 1)
    file.write_text(content := file.read_text().replace('"spans": null', filled))
    with pytest.raises(DreamlabelError, match="is left as it is"):
        project.write_questions(file, 1)
    assert file.read_text() == content


def test_whole_numbers_that_pandas_wrote_as_floats_are_the_same_labels(make, tmp_path):
    (tmp_path / "a.csv").write_text("text,label\none,1.0\ntwo,\nthree,0.0\n")
    assert list(values(make(tmp_path / "a.csv", labels=[0, 1])).values()) == ["1", "0"]


def test_a_generator_that_changes_the_project_is_refused_whole(make):
    project = make(ITEMS)

    def texts():
        yield from (f"more {number}" for number in range(2000))  # past the rows that are read ahead
        project.answer("c", "ham")

    with pytest.raises(DreamlabelError, match="must not change the project"):
        project.add(texts())
    assert (project.status().items, values(project)) == (3, {})
