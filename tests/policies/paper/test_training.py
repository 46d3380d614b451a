from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from dreamlabel.core.ragged import Ragged
from dreamlabel.core.tasks import get_task
from dreamlabel.policies.paper import alil, pal, reinforce
from dreamlabel.policies.paper.course import Course, Practice
from dreamlabel.policies.paper.episode import Situation
from dreamlabel.policies.paper.imitation import MEMORY, SCHEDULES, new_memory, rehearse, trajectory
from dreamlabel.policies.paper.states import describe
from dreamlabel.policies.paper.weights import RANKS, STREAMS
from dreamlabel.students.beliefs import ClassBeliefs


def five(view):
    return view.sample(5)


def held_out_loss(world, student):
    held_out = np.arange(8, 18)
    believed = student.believe(world.start.vectors.take(held_out)).marginals.values
    return -np.log(believed[world.answers.take(held_out).values]).mean()


def taught_too(world, student, items):
    return student.fit(world.start.vectors.take(items), world.answers.take(items), steps=5)


@pytest.mark.parametrize("task", ["classify", "multilabel", "tags"])
def test_rewards_add_up_to_the_first_loss_less_the_last(task, make_situation, cold, monkeypatch):
    first, after, picks = make_situation(task, items=22), Situation.after, []
    monkeypatch.setattr(Situation, "after", lambda self, item: picks.append(item) or after(self, item))
    play = reinforce.play(first, cold(first.view).network(), candidates=3, budget=50)
    assert sorted(picks) == [18, 19, 20, 21]
    world, last = first.world, first.view.student
    for count in range(1, 5):
        last = taught_too(world, last, np.r_[:8, picks[:count]])
    fall = held_out_loss(world, first.view.student) - held_out_loss(world, last)
    assert play.rewards.sum() == pytest.approx(fall)
    assert play.returns[[0, -1]] == pytest.approx([fall, play.rewards[-1]])


@pytest.mark.parametrize("task", ["classify", "multilabel", "tags"])
def test_roll_outs_agree_with_refits(task, make_situation):
    now = replace(make_situation(task), steps=30)
    candidates = now.view.open[:5]
    tried = now.roll_out(candidates)
    assert tried.losses == pytest.approx([now.after(item).loss for item in candidates], abs=1e-3)
    assert np.ptp(tried.losses) > 1e-2
    assert tried.outcome(candidates[2]).view.labelled[-1] == candidates[2]


@pytest.mark.parametrize("beta", [0, 0.5, 1])
def test_the_experts_action_is_stored_whoever_is_followed(beta, make_situation, cold):
    before = make_situation()
    network, drawn, followed = cold(before.view).network(), [], []

    def draw(view):
        drawn.append(five(view))
        return drawn[-1]

    for lesson, after in trajectory(before, network, draw, 12, beta):
        taught = [np.append(before.view.labelled, item) for item in drawn[-1]]
        students = [taught_too(before.world, before.view.student, items) for items in taught]
        assert lesson.action == np.argmin([held_out_loss(before.world, student) for student in students])
        experts, own = drawn[-1][[lesson.action, network.scores(lesson.state).argmax()]]
        if experts != own:
            followed.append({experts: "expert", own: "policy"}[after.view.labelled[-1]])
        before = after
    assert set(followed) == {0: {"policy"}, 0.5: {"expert", "policy"}, 1: {"expert"}}[beta]


def test_a_policy_learns_to_agree_with_an_expert_that_takes_the_highest_entropy(make_situation, cold, rng):
    def most_entropy(situation, tried):
        return int(situation.view.beliefs.entropy[tried.candidates].argmax())

    first = replace(make_situation(items=400, labels=2, width=2), steps=1)
    weights, memory = cold(first.view, state="portable"), new_memory()
    # Random weights may lean either way, so the policy starts with no opinion.
    network = replace(weights, layers=weights.layers | {"scorer.last": np.zeros((257, 1), "f4")}).network()

    def agreement():
        view = make_situation(items=400, labels=2, width=2).view
        sets = [five(view) for _ in range(100)]
        picks = [network.scores(describe(view, each, network.layout)).argmax() for each in sets]
        return np.mean([view.beliefs.entropy[each].argmax() for each in sets] == np.array(picks))

    assert agreement() < 0.4
    for _ in range(8):
        memory.extend(lesson for lesson, _ in trajectory(first, network, five, 25, 0.5, most_entropy))
        list(rehearse(network, memory, rng))
    assert agreement() > 0.9


def test_every_layer_of_the_tagging_policy_learns(make_situation, cold, rng):
    first = make_situation("tags")
    start = cold(first.view)
    network = start.network()
    lessons = [lesson for lesson, _ in trajectory(first, network, five, 3, 1)]
    assert len(list(rehearse(network, lessons, rng))) == 5
    assert all((layer != start.layers[name]).any() for name, layer in network.weights().layers.items())


def test_the_schedules_and_the_memory():
    assert [SCHEDULES["linear"](episode) for episode in (0, 20, 90)] == pytest.approx([1, 0.8, 0.5])
    assert SCHEDULES["exponential"](2) == pytest.approx(0.81)
    assert [SCHEDULES["sigmoid"](episode) for episode in (5, 10**6)] == pytest.approx([5 / (5 + np.e), 0])
    memory = new_memory()
    memory.extend(range(MEMORY + 1))
    assert (len(memory), memory[0]) == (10_000, 1)


@pytest.mark.parametrize(("task", "first"), [("classify", 5), ("tags", 10)])
def test_each_episode_has_a_new_split_and_a_new_student(task, first, make_world, rng):
    world, seeds = make_world(task), []
    source = Practice(world, lambda seed: seeds.append(seed) or world.start.untrained)
    one, other = Course([source], None, rng, episodes=2, budget=1).beginnings(steps=1)
    assert len(set(seeds)) == 2
    assert set(one.view.labelled) != set(other.view.labelled)
    assert (len(one.view.labelled), len(one.held_out), len(one.view.open)) == (first, 6, 54 - first)
    unseen = np.setdiff1d(np.arange(60), [*one.view.labelled, *one.view.open])
    assert sorted(one.held_out.values[:, 0]) == sorted(world.start.vectors.take(unseen).values[:, 0])


@pytest.mark.parametrize(("method", "episodes", "budget"), [(alil, 3, 20), (reinforce, 60, 2)])
def test_training_finds_what_makes_an_item_worth_asking(method, episodes, budget, collecting):
    course, view = collecting(RANKS, episodes, budget)
    network = method.train(course).network()
    scores = network.scores(describe(view, view.open, network.layout))
    assert np.corrcoef(scores, view.vectors.values[:, 0])[0, 1] > 0.9


def test_q_learning_finds_what_is_worth_asking(collecting, monkeypatch):
    monkeypatch.setattr(Situation, "quality", property(lambda situation: situation.view.student.total))
    course, view = collecting(STREAMS, 8, 20)
    network = pal.train(course).network()
    values = network.values(describe(view, view.open, network.layout))
    assert np.corrcoef(values[:, pal.ASK] - values[:, pal.SKIP], view.vectors.values[:, 0])[0, 1] > 0.9


def test_the_q_target_and_epsilon():
    targets = pal.q_targets(np.array([0.1, 0.1]), np.array([[0.2, 0.5]] * 2), np.array([False, True]))
    assert targets == pytest.approx([0.595, 0.1])
    assert [pal.epsilon_at(share) for share in (0, 0.25, 0.5, 1)] == pytest.approx([1, 0.525, 0.05, 0.05])


@pytest.mark.parametrize("budget", [6, 1000])
def test_a_stream_ends_with_its_budget_or_its_items_and_a_skip_earns_nothing(budget, make_situation, cold):
    first = make_situation(answers=1)
    steps = list(pal.stream(first, cold(first.view, STREAMS).network(), budget, lambda _: 1))
    asked = [step for step in steps if step.action == pal.ASK]
    assert [step.is_last for step in steps] == [False] * (len(steps) - 1) + [True]
    assert len(asked) == 6 if budget == 6 else len(steps) == len(first.view.open)
    assert {step.reward for step in steps if step.action == pal.SKIP} == {0}
    assert any(step.reward for step in asked)


def test_the_streams_reward_is_f1_by_word():
    """Truth B I O against B O O. The fourth word was not judged."""
    student = SimpleNamespace(believe=lambda _: ClassBeliefs(np.eye(3)[[1, 0, 0, 2]]))
    truth = Ragged.stack([np.vstack([np.eye(3, dtype=bool)[[1, 2, 0]], np.ones(3, bool)])])
    view = SimpleNamespace(task=get_task("spans"), student=student)
    assert Situation(None, view, None, truth, 1).quality == pytest.approx(2 / 3)
