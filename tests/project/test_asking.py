import pytest

from dreamlabel import DreamlabelError, Project, Span
from dreamlabel.project.learning import working_set
from dreamlabel.project.learning.working_set import Sizes


def label(project, truth, rounds, batch=5):
    asked = []
    for _ in range(rounds):
        for question in project.ask(batch):
            project.answer(question.id, truth[question.id])
            asked.append(question.id)
    return asked


def test_an_empty_project_has_no_questions_and_says_why_it_has_no_model(make):
    project = make([])
    assert project.ask(3) == []
    with pytest.raises(DreamlabelError, match="no answers yet"):
        project.model()


def test_three_items_give_three_questions_and_then_none(make):
    project = make(["one", "two", "three"])
    assert len(label(project, dict.fromkeys(["item-1", "item-2", "item-3"], "ham"), 1, batch=10)) == 3
    assert project.ask(10) == []


def test_questions_go_on_while_no_answer_has_an_entity(make, news):
    project = make(news[0][:40], "spans", ["person"])
    label(project, {id: [] for id in news[1]}, 1)
    assert [question.suggestion for question in project.ask(2)] == [None, None]
    assert "no answer has an entity" in project.status().no_model


def test_a_seed_fixes_the_questions(make, tickets):
    runs = [label(make(tickets[0], labels=None, seed=seed), tickets[1], 3) for seed in (1, 1, 2)]
    assert runs[0] == runs[1] != runs[2]


def test_a_label_added_late_gets_its_own_scores(make):
    texts = {"billing": "my invoice is wrong", "tech": "the app crashes", "account": "reset my password"}
    project = make([{"id": id, "text": text} for id, text in texts.items()], labels=["billing", "tech"])
    project.answer("billing", "billing"), project.answer("tech", "tech")
    assert project.model().labels == ["billing", "tech"]
    project.add_label("account")
    assert [question.id for question in project.ask()] == ["account"]
    project.answer("account", "account")
    model = project.model()
    assert [model.labels[best] for best in model.predict_proba(list(texts.values())).argmax(axis=1)] == list(
        texts
    )


def test_items_added_later_are_asked(make):
    project = make(["one"])
    project.answer(project.ask()[0].id, "ham")
    project.add(["two"])
    assert [question.text for question in project.ask(5)] == ["two"]


def test_the_end_of_a_long_text_is_asked_suggested_and_learnt(make):
    short = [
        {"text": f"{'so ' * count}Ana left", "spans": [[3 * count, 3 * count + 3, "PER"]]}
        for count in range(8)
    ]
    project = make([*short, {"id": "long", "text": "so " * 2000 + "Ana left"}], "spans", ["PER", "ACT"])
    questions = project.ask(100)
    assert sum(len(question.text[slice(*question.ranges[0])].split()) for question in questions) == 2002
    [last] = [question for question in questions if question.suggestion]
    assert last.suggestion == [Span(6000, 6003, "PER")]

    project.answer("long", [(6000, 6003, "PER"), (6004, 6008, "ACT")], last.ranges)
    assert len(project.ask(100)) == len(questions) - 1
    assert (
        project.model().predict_proba([last.text])[0][-1, 1]
        > 0.05
        > project.model().predict_proba([last.text])[0][0, 1]
    )
    assert project.status().labels == {"PER": 9, "ACT": 1}


def test_word_questions_can_be_answered_with_their_own_suggestions(make, news):
    project = make(news[0][:80], "spans", None, strategy="doubted-words", audit=0)
    for item in news[0][:20]:
        project.answer(item["id"], news[1][item["id"]])
    questions = project.ask(5)
    for question in questions:
        project.answer(question.id, question.suggestion, question.ranges)
    assert [project.answers()[question.id].ranges for question in questions] == [
        tuple(question.ranges) for question in questions
    ]


def test_a_small_working_set_still_reaches_every_text(make, tickets, monkeypatch):
    monkeypatch.setattr(working_set, "DOCUMENT_SIZES", Sizes(first=10, more=1, most=20))
    monkeypatch.setattr(working_set, "ANSWERS_PER_TURN", 15)
    project = make(tickets[0][:70], labels=None)
    project.ask()
    assert len(project._desk.working_set.engine.pool) == 10
    assert sorted(label(project, tickets[1], 20)) == sorted(item["id"] for item in tickets[0][:70])


def test_a_dream_is_not_dreamt_again_after_a_restart(make, tickets):
    project = make(tickets[0][:100], labels=None, strategy="dream:goal=accuracy")
    label(project, tickets[1], 4)
    project.ask()
    dreams = project.status().policy.dreams
    with Project.open(project.folder) as reopened:
        reopened.ask()
        assert reopened.status().policy.dreams == dreams > 0
        assert (
            reopened._desk.working_set.engine.dreamer.record
            == project._desk.working_set.engine.dreamer.record
        )


def test_answers_of_one_label_give_a_model_that_says_that_label(make, tmp_path):
    project = make(["Loved it", "Broke in a day"], labels=["good", "bad"])
    label(project, {"item-1": "good", "item-2": "good"}, 1)
    project.model().save(tmp_path / "model")
    assert project.model().predict(["Works well"]) == ["good"]


def test_reopening_between_batches_gives_the_same_questions(make, tickets):
    kept_open, reopened = (make(tickets[0][:150], labels=sorted(set(tickets[1].values()))) for _ in "ab")
    asked = []
    for _ in range(3):
        with Project.open(reopened.folder) as project:
            asked += label(project, tickets[1], 1)
    assert asked == label(kept_open, tickets[1], 3)


def test_a_word_strategy_goes_on_with_single_words_when_it_doubts_none(make):
    items = [
        {"text": f"Ana left at {hour}", "spans": [[0, 3, "PER"]] if hour < 20 else None} for hour in range(25)
    ]
    project = make(items, "spans", None, strategy="sesal:threshold=0.6", audit=0)
    questions = project.ask(10)
    assert [
        len(question.text[slice(*part)].split()) for question in questions for part in question.ranges
    ] == [1] * 5
