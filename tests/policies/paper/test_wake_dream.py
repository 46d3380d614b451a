import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.loop.choice import choose_strategy
from dreamlabel.loop.learner import Learner, engine_of
from dreamlabel.policies.paper import askers, candidates
from dreamlabel.policies.paper.dreams import Dream
from dreamlabel.policies.paper.weights import STREAMS
from dreamlabel.students.catalogue import get_student

QUICK = "wake-dream:wake_length=4:episodes=2:dream_length=2:dream_candidates=3:steps=2"


def built(wanted, view, policy=None):
    return choose_strategy(wanted, view.task, get_student(None, view.task), policy).strategy


def labelled_pool(task, rng):
    classes = rng.integers(2, size=(40, 3))
    rows = 2 * np.eye(4)[classes] + rng.normal(size=(40, 3, 4))
    return (rows, classes) if task == "tags" else (rows[:, 0], classes[:, 0])


def run(strategy, data, truth, answers, **options):
    task = "tags" if truth.ndim > 1 else "classify"
    learner, asked = Learner(data, [0, 1], task=task, strategy=strategy, audit=0, **options), []
    while len(asked) < answers:
        asked += learner.ask(1)
        learner.tell(asked[-1], truth[asked[-1]].tolist())
    return learner, asked


@pytest.mark.parametrize("task", ["classify", "tags"])
def test_scrambling_the_hidden_labels_leaves_the_dreamt_policy_as_it_is(task, rng):
    data, truth = labelled_pool(task, rng)

    def dreamt(hidden):
        # The hidden labels pass through the learner and are taken back, so a leak would have them to show.
        learner = Learner(data, [0, 1], task=task, strategy=QUICK + ":dream=mixed")
        for index, label in enumerate(hidden):
            learner.tell(index, label.tolist())
        for index in range(8, 40):
            learner.forget(index)
        assert list(engine_of(learner).dream())
        return engine_of(learner).dreamer.stored().to_bytes()

    assert dreamt(np.concatenate([truth[:8], 1 - truth[8:]])) == dreamt(truth)
    assert dreamt(np.concatenate([1 - truth[:1], truth[1:]])) != dreamt(truth)


def test_a_dream_changes_the_policy_and_nothing_else(rng):
    data, truth = labelled_pool("classify", rng)
    learner, _ = run(QUICK, data, truth, 8)

    def state():
        return (
            learner.predict_proba(data).tolist(),
            learner.remaining,
            engine_of(learner).pool.vectors.values.tolist(),
        )

    before, policy = state(), engine_of(learner).dreamer.stored().to_bytes()
    for _ in engine_of(learner).dream():
        assert engine_of(learner).dreamer.stored().to_bytes() == policy
    assert engine_of(learner).dreamer.stored().to_bytes() != policy
    assert (state(), engine_of(learner).is_dream_due()) == (before, False)


@pytest.mark.parametrize("wake", ["random", "uncertainty", "diverse", "all"])
def test_with_no_episodes_it_is_the_frozen_policy(wake, rng):
    pool = labelled_pool("classify", rng)
    frozen = run(f"alil:wake={wake}", *pool, 12)[1]
    assert run(f"wake-dream:episodes=0:wake={wake}", *pool, 12)[1] == frozen
    assert run(f"{QUICK}:wake={wake}", *pool, 12)[1] != frozen


def test_dreams_come_after_each_wake_phase_until_the_cycles_are_done(make_world):
    def dreams(wanted, task="classify"):
        dreamer, found = built(wanted, make_world(task).start), []
        for answers in range(300):
            if dreamer.is_due(answers, pool_size=1000):
                found.append(answers)
                dreamer.record = dreamer.record._replace(dreamt_at=answers, dreams=len(found))
        return found

    assert dreams("wake-dream") == list(range(5, 101, 5))
    assert dreams("wake-dream", "tags") == list(range(10, 201, 10))
    assert dreams("wake-dream:wake-length=1:cycles=3") == [4, 5, 6]


@pytest.mark.parametrize(("keep", "lessons"), [("false", 4), ("true", 8)])
def test_the_memory_grows_within_a_dream_and_is_kept_on_request(keep, lessons, rng):
    learner, _ = run(f"{QUICK}:keep_memory={keep}", *labelled_pool("classify", rng), 9)
    assert (engine_of(learner).dreamer.record.dreams, len(engine_of(learner).dreamer.memory)) == (2, lessons)
    learner.add_label(2)
    for index in learner.ask(3):
        learner.tell(index, 2)
    learner.ask(1)
    assert (engine_of(learner).dreamer.weights.sizes.labels, len(engine_of(learner).dreamer.memory)) == (3, 4)


@pytest.mark.parametrize(("task", "taught"), [("classify", 5), ("tags", 7)])
def test_a_dream_is_judged_on_real_answers_and_asks_only_imagined_ones(task, taught, make_situation):
    view = make_situation(task, answers=14).view
    dream = Dream(view, built("wake-dream", view)._dreams)
    first, world = dream.beginning(), dream.world
    real = {tuple(view.vectors[item][0]): view.targets[place] for place, item in enumerate(view.labelled)}
    assert (len(first.view.labelled), len(first.held_out)) == (taught, 14 - taught)
    for vectors, answers in (
        (first.held_out, first.truth),
        (world.start.vectors.take(first.view.labelled), first.view.targets),
    ):
        for place in range(len(vectors)):
            assert np.array_equal(real.pop(tuple(vectors[place][0])), answers[place])
    pool = world.start.vectors.take(first.view.open)
    assert np.array_equal(pool.values, view.vectors.take(view.open).values)
    imagined = world.answers.take(first.view.open).values
    assert np.array_equal(imagined.argmax(axis=1), view.student.believe(pool).best.values)


@pytest.mark.parametrize(("mode", "share"), [("random", 0), ("certainty", 1), ("mixed", 0.5)])
def test_the_dream_modes(mode, share, make_situation):
    view = make_situation(items=200).view
    dream = Dream(view, built(f"wake-dream:dream={mode}:shortlist=10", view)._dreams)
    limit, scratch = np.sort(view.beliefs.entropy[view.open])[9], dream.beginning().view
    entropies = view.student.believe(scratch.vectors).entropy
    certain = [entropies[dream.draw(scratch)].max() <= limit * 1.001 for _ in range(200)]
    assert np.mean(certain) == pytest.approx(share, abs=0.1)


@pytest.mark.parametrize("task", ["classify", "tags"])
@pytest.mark.parametrize("mode", ["uncertainty", "diverse"])
def test_the_shortlist_is_the_items_with_the_most_total_entropy(task, mode, make_situation):
    view = make_situation(task).view
    totals = [view.beliefs.position_entropies[item].sum() for item in view.open]
    drawn = np.array([candidates.wake_candidates(view, mode, 4, 10) for _ in range(60)])
    assert set(drawn.ravel()) == set(view.open[np.argsort(totals)[-10:]])
    assert all(len(set(row)) == 4 for row in drawn)


def test_a_diverse_draw_avoids_copies_of_the_answers_and_of_itself(make_situation):
    view = make_situation(answers=2).view
    view = replace(view, vectors=view.vectors.take(np.arange(60) % 6))
    for _ in range(10):
        assert sorted(candidates.wake_candidates(view, "diverse", 4, 100) % 6) == [2, 3, 4, 5]


def test_the_control_and_the_policy_get_the_same_candidates(make_situation, monkeypatch):
    view, offered = make_situation("tags").view, []
    for module in askers, candidates:
        monkeypatch.setattr(module, "best_of", lambda view, drawn, *_: offered.append(drawn.tolist()))
    for name in "shortlist", "alil", "wake-dream":
        built(f"{name}:shortlist=20", view).select(replace(view, rng=np.random.default_rng(1)), 1)
    assert len(offered[0]) == 10
    assert offered == [offered[0]] * 3


def test_the_policy_asks_its_highest_score(make_situation):
    view = make_situation().view
    ranker = built("alil:wake=all", view)
    pick = ranker.select(view, 1)
    scores = ranker.weights.network().scores(askers.describe(view, view.open, ranker.weights.layout))
    assert pick == view.open[scores.argmax()]


def test_a_stream_policy_asks_in_the_order_of_arrival_and_then_the_nearest_misses(make_world):
    values = np.array([[5, 0], [0, 1], [1, 0], [0, 9]])
    assert np.argsort(-built("pal", make_world().start).merits(values)).tolist() == [1, 3, 2, 0]


def test_a_stream_over_the_shortlist_stays_within_it_for_a_batch(make_situation):
    view = make_situation(items=200).view
    picks = built("pal:wake=uncertainty:shortlist=10:candidates=10", view).select(view, 5)
    assert set(picks) < set(view.open[np.argsort(view.beliefs.entropy[view.open])[-10:]])


def test_a_saved_policy_goes_on_under_any_path(rng, tmp_path):
    data, truth = labelled_pool("classify", rng)
    dreamt, path = run(QUICK, data, truth, 9)[0], tmp_path / "12:30" / "t:seed=1" / "a:b.safetensors"
    dreamt.save_policy(path)
    for strategy, policy, kind in [
        (f"alil:policy={path}:wake=all", None, askers.Ranker),
        (f"dream:policy={path}", None, askers.WakeDreamer),
        ("dream-frozen", path, askers.Ranker),
        ("dream", engine_of(dreamt).dreamer.stored(), askers.WakeDreamer),
    ]:
        dreamer = engine_of(run(strategy, data, truth, 4, policy=policy)[0]).dreamer
        assert (type(dreamer), dreamer.stored().to_bytes()) == (kind, path.read_bytes())


def test_a_policy_that_does_not_fit_is_refused_by_name(make_situation, cold, tmp_path):
    view, tagging, path = make_situation().view, make_situation("tags").view, tmp_path / "stream"
    path.write_bytes((stream := cold(view, STREAMS).stored()).to_bytes())
    assert isinstance(built(f"dream:policy={path}", view), askers.Streamer)
    for wanted, where, policy, message in [
        (f"alil:policy={path}", view, None, "stream: this policy is of the kind 'q-network'"),
        (f"pal:policy={path}", tagging, None, "stream: this policy serves classify and multilabel, not tags"),
        ("dream", view, replace(stream, kind="oracle"), "^the policy is of an unknown kind, 'oracle'"),
        ("wake-dream:state=portable", view, cold(view).stored(), "made with state=paper"),
        (f"pal:policy={path}:wak=all", view, None, "Did you mean 'wake'"),
        (f"pal:policy={path}:policy={path}", view, None, "twice"),
        (f"pal:policy={path}", view, stream, "twice"),
        ("pal:policy=", view, None, "needs a file"),
        ("pal", view, 3, "not 3"),
        ("margin", view, stream, "fixed rule"),
    ]:
        with pytest.raises(DreamlabelError, match=message):
            built(wanted, where, policy)


def test_torch_is_not_needed_to_make_and_store_a_policy():
    code = (
        "import sys, dreamlabel, dreamlabel.lab, numpy;"
        "learner = dreamlabel.Learner(numpy.eye(9), [0, 1], strategy='wake-dream');"
        "dreamlabel.loop.learner.engine_of(learner).dreamer.stored().to_bytes();"
        "print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
