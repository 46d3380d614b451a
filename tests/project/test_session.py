import pytest

from dreamlabel import DreamlabelError
from dreamlabel.project.questions import Ranking
from dreamlabel.serving.messages import Activity
from dreamlabel.serving.trainer import Trainer
from dreamlabel.store.store import Store


def answer(person, truth, request=None):
    return person.say(truth[person.card.id], request=request)


@pytest.fixture
def project(make, tickets):
    return make(tickets[0][:100], labels=sorted(set(tickets[1].values())))


def test_the_trainer_ranks_suggests_and_never_brings_back_an_answered_item(project, tickets, seat, until):
    me = seat(project, trainer=True)
    assert me.card.chosen_by == "random"
    until(lambda: me.service.trainer.ranking.ranked)
    cards = [answer(me, tickets[1]).question for _ in range(10)]
    assert [card.chosen_by for card in cards] == ["coverage"] * 8 + ["audit", "coverage"]
    until(lambda: me.card.suggestion)
    wanted = me.service.search("owner", "password", False, 1)[0]
    assert me.service.search("owner", f"{wanted.text} Thanks!", True, 3)[0].id == wanted.id
    cards += [answer(me, tickets[1]).question for _ in range(90)]
    assert cards.pop() is None
    assert len({card.id for card in cards}) == 99
    assert [card.suggestion for card in cards if card.chosen_by == "audit"] == [None] * 10
    until(lambda: me.screen().quality and me.screen().quality.audited == 10)


def test_labelling_goes_on_when_the_trainer_dies(project, tickets, tmp_path, seat, until):
    me = seat(project)
    until(lambda: me.screen().trainer == "failed")
    for _ in range(20):
        screen = answer(me, tickets[1])
    assert "exit code" in screen.trainer_error
    assert project.export(tmp_path / "out.csv").count == 20
    with pytest.raises(DreamlabelError, match="needs the trainer"):
        me.service.search("owner", "refund", True, 5)


def test_the_page_is_told_why_the_trainer_failed(project, seat, until):
    project._store.settings.revision = "another recipe"
    me = seat(project, trainer=True)
    until(lambda: me.screen().trainer == "failed")
    assert "offline" in me.screen().trainer_error


def test_a_resent_action_does_nothing_even_after_an_undo(project, tickets, seat):
    me = seat(project)
    first = me.card
    answer(me, tickets[1]), answer(me, tickets[1], request="once")
    second = me.undo(request="undo").question
    me.undo(request="undo")
    screen = me.say("billing", second, request="once")
    assert (screen.question.id, screen.question.suggestion) == (second.id, tickets[1][second.id])
    assert list(project.answers()) == [first.id]


def test_a_run_of_random_questions_counts_down(project, tickets, seat):
    me = seat(project)
    screens = [me.run_audit(3), *(answer(me, tickets[1]) for _ in range(3))]
    seen = [(screen.audit_run, screen.question.chosen_by) for screen in screens]
    assert seen == [(3, "audit"), (2, "audit"), (1, "audit"), (0, "random")]


def test_an_audit_answer_stays_one_when_it_is_resent_to_a_new_server(project, seat):
    card = seat(project).run_audit(1).question
    seat(project).say("billing", card)
    assert [event.chosen_by for event in project.history()] == ["audit"]


def test_the_trainer_sees_to_an_answer_in_the_middle_of_a_dream(make, tickets):
    project, reports = make(tickets[0][:100], labels=None, strategy="dream:goal=accuracy"), []
    for item in tickets[0][:20]:
        project.answer(item["id"], tickets[1][item["id"]])
    store = Store.open(project.folder)
    trainer = Trainer(store, reports.append)
    while Activity("dreaming") not in reports:
        trainer.step()
    best = [report for report in reports if isinstance(report, Ranking)][-1].ranked[0].place[0]
    project.answer(store.items.at(best).id, "billing")
    reports.clear()
    trainer.step()
    assert best not in [
        candidate.place[0]
        for candidate in next(report for report in reports if isinstance(report, Ranking)).ranked
    ]
    assert project.status().policy.dreams == 0
    while trainer.step():
        pass
    assert project.status().policy.dreams == 1
    store.close()


def test_the_trainer_learns_a_sorted_import_in_few_fits_and_new_answers_first(make, monkeypatch):
    monkeypatch.setattr("dreamlabel.serving.trainer.CATCH_UP_TEXTS", 10)
    labelled = [
        {"text": f"{label} {number}", "label": label} for label in ("spam", "ham") for number in range(150)
    ]
    project, reports = make([{"id": "new", "text": "hello"}, {"text": "bye"}, *labelled]), []
    store = Store.open(project.folder)
    trainer = Trainer(store, reports.append)
    trainer.step()
    engine = trainer._working.engine
    assert engine.fitter.no_model is None
    project.answer("new", "ham")
    trainer.step()
    assert engine.remaining == 1
    while trainer.step():
        pass
    assert len(engine.pool) == 302
    assert sum(isinstance(report, Ranking) for report in reports) <= 7
    store.close()
