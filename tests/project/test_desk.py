import time
from uuid import uuid4

import pytest

from dreamlabel.project.desk import Desk
from dreamlabel.project.store import Store
from dreamlabel.project.trainer import Trainer


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "the trainer never got there"
        time.sleep(0.02)


def answer(desk, truth, request=None):
    card = desk.screen().question
    return desk.answer(card.id, truth[card.id], ranges=card.ranges, seconds=1, request=request or uuid4().hex)


@pytest.fixture
def project(make, tickets):
    return make(tickets[0][:100], labels=sorted(set(tickets[1].values())))


def test_the_trainer_ranks_suggests_and_never_brings_back_an_answered_item(project, tickets):
    with Desk(project) as desk:
        assert desk.screen().question.chosen_by == "random"
        until(lambda: desk.trainer.ranking.ranked)
        cards = [answer(desk, tickets[1]).question for _ in range(9)]
        assert [card.chosen_by for card in cards] == ["coverage"] * 8 + ["audit"]
        until(lambda: desk.screen().question.suggestion)
        cards += [answer(desk, tickets[1]).question for _ in range(91)]
    assert cards.pop() is None
    assert len({card.id for card in cards}) == 99


def test_labelling_goes_on_when_the_trainer_dies(project, tickets, tmp_path):
    with Desk(project) as desk:
        answer(desk, tickets[1])
        desk.trainer.process.kill()
        until(lambda: desk.screen().trainer == "failed")
        for _ in range(19):
            screen = answer(desk, tickets[1])
        assert "exit code" in screen.trainer_error
        assert project.export(tmp_path / "out.csv").count == 20


def test_the_page_is_told_why_the_trainer_failed(project):
    project.store.settings["revision"] = "another recipe"
    with Desk(project) as desk:
        until(lambda: desk.screen().trainer == "failed")
        assert "offline" in desk.screen().trainer_error


def test_a_resent_action_does_nothing_even_after_an_undo(project, tickets):
    with Desk(project) as desk:
        first = desk.screen().question
        answer(desk, tickets[1]), answer(desk, tickets[1], request="once")
        second = desk.undo(request="undo").question
        desk.undo(request="undo")
        screen = desk.answer(second.id, "billing", ranges=None, seconds=1, request="once")
    assert (screen.question.id, screen.question.suggestion) == (second.id, tickets[1][second.id])
    assert list(project.answers()) == [first.id]


def test_the_trainer_sees_to_an_answer_in_the_middle_of_a_dream(make, tickets):
    project, reports = make(tickets[0][:100], labels=None, strategy="dream"), []
    for item in tickets[0][:20]:
        project.answer(item["id"], tickets[1][item["id"]])
    store = Store.open(project.folder)
    trainer = Trainer(store, reports.append)
    while {"state": "dreaming"} not in reports:
        trainer.step()
    best = [report for report in reports if "ranking" in report][-1]["ranking"]["ranked"][0].original
    project.answer(store.items.at(best).id, "billing")
    reports.clear()
    trainer.step()
    assert best not in [candidate.original for candidate in reports[1]["ranking"]["ranked"]]
    assert project.status().policy.dreams == 0
    while trainer.step():
        pass
    assert project.status().policy.dreams == 1
    store.close()


def test_the_trainer_learns_a_sorted_import_in_few_fits_and_new_answers_first(make, monkeypatch):
    monkeypatch.setattr("dreamlabel.project.trainer.CATCH_UP_TEXTS", 10)
    labelled = [
        {"text": f"{label} {number}", "label": label} for label in ("spam", "ham") for number in range(150)
    ]
    project, reports = make([{"id": "new", "text": "hello"}, {"text": "bye"}, *labelled]), []
    store = Store.open(project.folder)
    trainer = Trainer(store, reports.append)
    trainer.step()
    learner = trainer._working.learner
    assert learner.no_model is None
    project.answer("new", "ham")
    trainer.step()
    assert learner.remaining == 1
    while trainer.step():
        pass
    assert len(learner) == 302
    assert sum("ranking" in report for report in reports) <= 7
    store.close()
