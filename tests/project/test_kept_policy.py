from dataclasses import replace

import numpy as np
import pytest

from dreamlabel import DreamlabelError, Project
from dreamlabel.loop.catalogue import STRATEGIES, StrategyKind
from dreamlabel.policies.base import Learned, Record
from dreamlabel.policies.policy_file import StoredPolicy, read_policy, write_policy
from dreamlabel.project.questions import Ranking
from dreamlabel.serving.trainer import Trainer


class Counter(Learned):
    """It asks from the place that its one weight names, and each dream moves that on."""

    KIND = "counter"

    def __init__(self, task, given, *, policy: str = "shipped"):
        self.place = 0
        if given:
            self.restore(given)

    def select(self, view, count):
        view.reasons[int(view.open[self.place])] = f"It is at place {self.place}."
        return np.roll(view.open, -self.place)[:count]

    def stored(self):
        return StoredPolicy(self.KIND, False, {"place": np.array([self.place])})

    def restore(self, policy):
        self.place = int(policy.tensors["place"][0])

    def is_due(self, answers, pool_size):
        return answers > self.record.dreamt_at

    def dream(self, view):
        yield
        self.place += 1
        self.record = Record(len(view.labelled), self.record.dreams + 1, self.record.kept + 1)


@pytest.fixture
def project(make, monkeypatch):
    monkeypatch.setitem(STRATEGIES, "counter", StrategyKind(Counter, None, waits_for_model=False))
    project = make([f"text number {number}" for number in range(20)], strategy="counter", audit=0)
    project.answer("item-1", "spam"), project.answer("item-2", "ham")
    return project


@pytest.fixture
def tenth(tmp_path):
    write_policy(tmp_path / "tenth", StoredPolicy("counter", False, {"place": np.array([10])}))
    return tmp_path / "tenth"


def test_any_learned_strategy_goes_on_where_it_was(project, tmp_path):
    asked = project.ask(2)
    assert [question.why for question in asked] == [
        "It is at place 1.",
        "The learned policy ranked it highest.",
    ]
    with Project.open(project.folder) as reopened:
        assert reopened.ask(2) == asked
        reopened.save_policy(tmp_path / "saved")
        found = reopened.status().policy
    assert (found.dreams, found.kept) == (1, 1)
    assert read_policy(tmp_path / "saved").tensors["place"] == 1


def test_an_open_project_takes_up_a_policy_that_another_put_in(project, tenth):
    project.ask()
    with Project.open(project.folder) as other:
        other.use_policy(tenth)
        assert other.status().policy.dreams == 0
    assert project.ask()[0].why == "It is at place 11."


def test_a_dream_does_not_overwrite_a_policy_put_in_meanwhile(project, tenth):
    project.progress = lambda stage, *_: stage == "Dreaming" and project.use_policy(tenth)
    assert project.ask()[0].why == "It is at place 1."
    project.save_policy(tenth)
    assert read_policy(tenth).tensors["place"] == 10


def test_the_trainer_follows_a_new_policy_and_new_descriptions(project, tenth):
    reports = []
    trainer = Trainer(project._store, reports.append)

    def first_reason():
        reports.clear()
        while trainer.step():
            pass
        return [report for report in reports if isinstance(report, Ranking)][-1].ranked[0].why

    assert first_reason() == "It is at place 1."
    project.use_policy(tenth)
    assert first_reason() == "It is at place 11."
    project.describe_label("ham", "wanted mail"), project.add_label("eggs", "neither")
    first_reason()
    assert trainer._working.engine.labels.descriptions == {"ham": "wanted mail", "eggs": "neither"}


@pytest.mark.parametrize("way", ["policy", "strategy"])
def test_a_project_keeps_its_own_copy(way, make, tickets, tmp_path):
    file, items = tmp_path / "mine", tickets[0][:30]
    make(items, strategy="dream", policy="random").save_policy(file)
    content = file.read_bytes()
    project = make(items, **{"strategy": "dream", way: file if way == "policy" else f"dream:policy={file}"})
    file.unlink()
    assert len(project.ask(2)) == 2
    project.save_policy(file)
    assert file.read_bytes() == content
    assert (project.status().strategy, project.status().policy.source) == ("dream", "mine")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda policy: policy.to_bytes()[:-3], "damaged"),
        (lambda policy: replace(policy, by_word=True).to_bytes(), "serves spans and tags"),
    ],
)
def test_a_bad_policy_makes_no_project_and_replaces_none(spoil, message, make, tmp_path):
    project, file = make(["a", "b"], strategy="dream"), tmp_path / "bad"
    project.save_policy(file)
    file.write_bytes(spoil(read_policy(file)))
    with pytest.raises(DreamlabelError, match=f"bad: .*{message}"):
        Project.create(tmp_path / "new", policy=file)
    assert not (tmp_path / "new").exists()
    with pytest.raises(DreamlabelError, match=message):
        project.use_policy(file)
    assert project.status().policy.source == "shipped"


def test_every_question_has_a_reason(make, tickets):
    project = make(tickets[0][:40], labels=None, strategy="margin")
    assert project.ask()[0].why == "It was drawn at random, and there is no model yet."
    for item in tickets[0][:8]:
        project.answer(item["id"], tickets[1][item["id"]])
    assert {question.chosen_by: question.why for question in project.ask(10)} == {
        "margin": "Picked by margin: the item whose two likeliest answers are closest.",
        "audit": "It was drawn at random, as a fair check of the model.",
    }
