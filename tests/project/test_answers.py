import json
import sqlite3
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
    return list(project.store.database.rows(f"SELECT {columns} FROM history"))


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
