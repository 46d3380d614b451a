from collections import Counter

import pytest

from dreamlabel import DreamlabelError, Project
from dreamlabel.project import relabelling

TEXTS = [{"id": name, "text": f"Ana met Bo in {name}"} for name in "abcdef"]


def values(project):
    return {id: answer.value for id, answer in project.answers().items()}


def test_a_rename_reaches_every_answer_suggestion_and_export(make, tmp_path):
    rows = [{"text": f"it broke {n}", "label": "complant"} for n in range(12)]
    rows += [{"text": f"thanks {n}", "label": "praise"} for n in range(9)] + [{"text": "it broke again"}]
    project = make(rows, labels={"complant": "a grievance", "praise": None})
    assert project.ask()[0].suggestion == "complant"
    project.rename_label("complant", "complaint")
    assert Counter(values(project).values()) == {"complaint": 12, "praise": 9}
    assert project.ask()[0].suggestion == "complaint"
    assert project.status().descriptions == {"complaint": "a grievance"}
    project.export(tmp_path / "out.csv", predict=True)
    assert "complant" not in (tmp_path / "out.csv").read_text("utf-8")
    with pytest.raises(DreamlabelError, match="merge them"):
        project.rename_label("complaint", "Praise")


def test_a_suggestion_already_on_screen_follows_a_rename(make, seat):
    project = make(TEXTS)
    me = seat(project)
    me.say("spam")
    assert me.undo(request="back").question.suggestion == "spam"
    project.rename_label("spam", "junk")
    assert me.card.suggestion == "junk"


@pytest.mark.parametrize("labels", [("spam", "ham"), None])
def test_a_former_name_means_its_successor_and_a_removed_one_is_refused(make, tmp_path, labels):
    project = make(TEXTS, labels=labels)
    project.answer("a", "spam"), project.answer("b", "ham")
    project.rename_label("spam", "junk"), project.rename_label("junk", "rubbish")
    project.remove_label("ham", confirmed=True)
    (tmp_path / "batch.csv").write_text("id,label\nc,Spam\n")
    project.add_answers(tmp_path / "batch.csv")
    with pytest.raises(DreamlabelError, match="'ham' was removed"):
        project.answer("d", "ham")
    project.add_label("spam")
    project.answer("d", "spam")
    assert values(project) == {"a": "rubbish", "c": "rubbish", "d": "spam"}


def test_removing_a_label_in_use_needs_a_yes_and_the_history_keeps_it(make):
    project = make(TEXTS[:2])
    project.answer("a", "ham"), project.answer("a", "spam"), project.answer("b", "ham")
    with pytest.raises(DreamlabelError, match="used once"):
        project.remove_label("spam")
    project.remove_label("spam", confirmed=True)
    assert values(project) == {"b": "ham"}
    assert [question.id for question in project.ask(5)] == ["a"]
    told = [(event.kind, event.value) for event in project.history("a")]
    assert told == [("answer", "ham"), ("answer", "spam"), ("remove", ["spam", None])]
    assert len(project.history("b")) == 1


@pytest.mark.parametrize(
    ("task", "given", "merged", "removed"),
    [
        ("multilabel", ["x", "y", "z"], ["y", "z"], ["z"]),
        ("spans", [(0, 3, "x"), (8, 10, "z")], [(0, 3, "y"), (8, 10, "z")], [(8, 10, "z")]),
        ("tags", list("xzyzz"), list("yzyzz"), [None, "z", None, "z", "z"]),
    ],
)
def test_merging_and_removing_in_each_task(make, task, given, merged, removed):
    project = make(TEXTS, task, ["x", "y", "z"])
    project.answer("a", given)
    project.merge_label("x", "y")
    assert values(project) == {"a": merged}
    project.remove_label("y", confirmed=True)
    assert (values(project), project.model().labels) == ({"a": removed}, ["z"])


def test_a_resent_change_is_made_once(make):
    project = make(TEXTS)
    for _ in range(2):
        relabelling.rename_label(project._store, "owner", "spam", "junk", request="once")
    assert len(project.history()) == 1


def test_a_correction_reaches_a_repeat_that_came_with_its_own_label(make):
    project = make([{"id": id, "text": "win now", "label": "ham"} for id in "ab"])
    project.correct("a", "spam")
    assert values(project) == {"a": "spam", "b": "spam"}


def test_an_earlier_model_follows_a_rename_and_survives_a_removal(make, tickets, tmp_path):
    earlier = make([item | {"label": tickets[1][item["id"]]} for item in tickets[0][:60]], labels=None)
    model, texts = earlier.model(), [item["text"] for item in tickets[0][60:80]]
    with Project.create(tmp_path / "warm", model=model) as project:
        project.add(tickets[0][60:80])
        for label in model.labels:
            project.rename_label(label, f"new {label}")
        agreeing = [
            f"new {old}" == new
            for old, new in zip(model.predict(texts), project.model().predict(texts), strict=True)
        ]
        assert all(agreeing)
        project.add_label("other")
        for label in model.labels:
            project.remove_label(f"new {label}")
        assert len(project.ask(2)) == 2


def test_a_label_that_differs_only_by_letter_case_is_not_added_but_may_be_declared(make):
    project = make(TEXTS, labels=["Sports", "US", "us"])
    for names in ["sports"], ["Us"], ["news", "NEWS"]:
        with pytest.raises(DreamlabelError, match="is there already"):
            project.add_labels(names)
    assert project.labels == ["Sports", "US", "us"]


def test_a_guess_from_before_a_merge_comes_apart_again_and_a_later_one_when_it_is_added_anew(make):
    project, rows = make(TEXTS), [{"id": "a", "text": TEXTS[0]["text"], "label": "spam"}]

    def guessed():
        store = project._store
        found = store.guesses.on(1, store.history.passage_at(store.items.at(1).item, 0))
        return {source: guess.value for source, guess in found.items()}

    project.add_guesses(rows, source="before")
    project.merge_label("spam", "ham")
    project.add_guesses(rows, source="after")
    assert guessed() == {"before": "ham", "after": "ham"}
    project.undo()
    project.add_guesses(rows, source="after")
    assert guessed() == {"before": "spam", "after": "spam"}
