import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from dreamlabel.loop.learner import Learner, engine_of
from dreamlabel.loop.picker import DREAM_STREAM
from dreamlabel.policies.dreaming import FIRST_DREAM, Dreamer
from dreamlabel.policies.goals import score
from dreamlabel.policies.imagination import Imagination
from dreamlabel.policies.policy import Policy
from dreamlabel.policies.signals import telling

LABELS = np.array(list("abcdef"))


@pytest.fixture
def clusters(rng):
    classes = rng.integers(6, size=300)
    return 3 * np.eye(40)[classes] + rng.normal(size=(300, 40)), LABELS[classes]


@pytest.fixture
def sentences(rng):
    marks = [rng.random(rng.integers(3, 9)) < 0.3 for _ in range(100)]
    vectors = [3 * np.eye(4)[mark.astype(int)] + rng.normal(size=(len(mark), 4)) for mark in marks]
    return vectors, [[(at, at + 1, "a") for at in np.flatnonzero(mark)] for mark in marks]


def run(data, truth, strategy, rounds=5, **options):
    learner, asked = Learner(data, LABELS, strategy=strategy, **options), []
    for _ in range(rounds):
        for index in learner.ask(5):
            learner.tell(index, truth[index])
            asked.append(index)
    return learner, asked


@pytest.mark.parametrize(("task", "data"), [("classify", "clusters"), ("spans", "sentences")])
def test_the_coverage_policy_asks_as_that_rule_does(task, data, request, monkeypatch):
    monkeypatch.setattr("dreamlabel.loop.fitter.Fitter.unseen_labels", lambda _: [])  # only a policy hunts
    data = request.getfixturevalue(data)
    assert run(*data, "dream-frozen:policy=coverage", task=task)[1] == run(*data, "coverage", task=task)[1]


@pytest.mark.parametrize(
    ("task", "data", "wrong"), [("classify", "clusters", "a"), ("spans", "sentences", [])]
)
def test_a_dream_reads_no_unpaid_label(task, data, wrong, request):
    vectors, truth = request.getfixturevalue(data)
    learner, asked = run(vectors, truth, "dream:policy=random", rounds=3, task=task)
    scrambled = [value if index in asked else wrong for index, value in enumerate(truth)]
    again, asked_again = run(vectors, scrambled, "dream:policy=random", rounds=3, task=task)
    assert engine_of(learner).dreamer.record.dreams == 1
    assert (engine_of(again).dreamer.stored().to_bytes(), asked_again) == (
        engine_of(learner).dreamer.stored().to_bytes(),
        asked,
    )


def test_a_dream_changes_neither_the_student_nor_the_answers(clusters):
    learner, _ = run(*clusters, "dream:goal=accuracy", rounds=FIRST_DREAM // 5)
    before, remaining = learner.predict_proba(clusters[0]), learner.remaining
    assert len(list(engine_of(learner).dream())) > 1
    assert (learner.predict_proba(clusters[0]) == before).all()
    assert (learner.remaining, engine_of(learner).is_dream_due()) == (remaining, False)


@pytest.mark.parametrize(
    ("strategy", "is_due"), [("dream", False), ("dream:goal=rare", True), ("dream:policy=coverage", True)]
)
def test_the_shipped_policy_dreams_only_when_asked_to(strategy, is_due, clusters, tmp_path):
    learner, _ = run(*clusters, strategy, rounds=FIRST_DREAM // 5)
    assert engine_of(learner).is_dream_due() == is_due
    learner.save_policy(file := tmp_path / "kept")
    if "policy" not in strategy:
        copied, _ = run(*clusters, strategy, rounds=FIRST_DREAM // 5, policy=file)
        assert engine_of(copied).is_dream_due() == is_due


def test_a_dream_is_scored_on_the_projects_own_goal(rng):
    def goal(share, is_guessed=False):
        truth = np.where(np.arange(300) % round(1 / share) == 0, "a", "b")
        learner = Learner(rng.normal(size=(300, 4)) + (truth == "a")[:, None], ["a", "b"], audit=0)
        for index in range(100):
            learner.tell(index, truth[index])
        if is_guessed:
            learner.guess("old", dict(enumerate(truth)))
        return Imagination().episode(engine_of(learner).picker.dream_view(), rng).goal

    assert [goal(0.5), goal(0.05), goal(0.5, is_guessed=True)] == ["accuracy", "rare", "pool"]


def test_each_goal_scores_what_it_names(rng):
    truth = np.where(np.arange(40) % 8 == 0, 0, 1)
    vectors = rng.normal(size=(40, 3)) + (truth == 0)[:, None]
    learner = Learner(vectors, ["a", "b"], strategy="margin", audit=0)
    for index in range(12):
        learner.tell(index, "ab"[truth[index]])
    view, exam = engine_of(learner).picker.view(0), np.arange(20, 40)
    targets = view.vectors.like(np.eye(2, dtype=bool)[truth])
    chances, has = view.beliefs.marginals.values, targets.values

    def mean_precision(items):
        return np.mean([average_precision_score(has[items, at], chances[items, at]) for at in (0, 1)])

    assert score("accuracy", view, targets, exam) == np.mean(chances.argmax(axis=1)[exam] == truth[exam])
    assert score("find", view, targets, exam) == 2 / 5
    assert score("rare", view, targets, exam) == pytest.approx(mean_precision(exam))
    assert mean_precision(np.arange(12, 40)) < score("pool", view, targets, exam) < 1


def test_dreams_mend_a_bad_policy(clusters, rng):
    view = run(*clusters, "coverage", rounds=8)[0]._picker.view(0)
    bad = Policy(-Policy.coverage().weights)
    dreamer = Dreamer(False, bad.stored(False), Imagination())
    for _ in range(3):
        list(dreamer.dream(view))
    gains = [Imagination().episode(view, rng).advantage(dreamer.policy, bad) for _ in range(8)]
    assert np.mean(gains) > 3 * np.std(gains) / np.sqrt(8)


def test_a_proposal_that_does_not_win_is_dropped(clusters, monkeypatch):
    view = run(*clusters, "coverage", rounds=3)[0]._picker.view(0)
    advantages = iter([0.1] * telling(costs_vary=False).sum() + [0.1, -0.1] * 10)
    monkeypatch.setattr("dreamlabel.policies.episode.Episode.advantage", lambda *_: next(advantages))
    dreamer = Dreamer(False, "coverage", Imagination())
    list(dreamer.dream(view))
    assert dreamer.record == (15, 1, 0)
    assert (dreamer.policy.weights == Policy.coverage().weights).all()


@pytest.mark.parametrize("annotator", ["likeliest", "sampled", "drawn"])
@pytest.mark.parametrize("origin", ["scratch", "now"])
@pytest.mark.parametrize(("task", "data"), [("classify", "clusters"), ("spans", "sentences")])
def test_an_episode_is_repeatable_and_keeps_its_exam_unasked(annotator, origin, task, data, request, rng):
    view = run(*request.getfixturevalue(data), "coverage", rounds=3, task=task)[0]._picker.view(0)
    before = view.targets.values.copy()
    episode = Imagination(annotator, origin, length=10).episode(view, rng)
    start = episode.start
    assert len(start.open) + len(start.labelled) < 0.7 * len(episode.world)
    assert len(start.labelled) == (15 if origin == "now" else 5)
    if origin == "now":
        assert start.targets.values.sum(axis=0).tolist() == before.sum(axis=0).tolist()
    assert 0 < episode.reward(Policy.coverage()) == episode.reward(Policy.coverage()) <= 1
    assert (view.targets.values == before).all()


def test_a_random_policy_follows_the_seed(clusters):
    first, again, other = (
        engine_of(run(*clusters, "dream-frozen:policy=random", rounds=2, seed=seed)[0]).dreamer.policy.weights
        for seed in (1, 1, 2)
    )
    assert (first == again).all()
    assert (first != other).any()


def test_a_learner_rebuilt_from_the_answers_asks_the_same(clusters):
    kept, asked = Learner(clusters[0], LABELS, strategy="dream-frozen"), []
    for _ in range(15):
        rebuilt = Learner(clusters[0], LABELS, strategy="dream-frozen")
        for index in asked:
            rebuilt.tell(index, clusters[1][index])
        batch = kept.ask(3)
        assert rebuilt.ask(3) == batch
        for index in batch:
            kept.tell(index, clusters[1][index])
        asked += batch


def test_a_dream_survives_a_classifier_that_needs_every_category(rng):
    rows = rng.integers(4, size=(200, 6)) ** 2
    learner = Learner(
        rows,
        ["a", "b"],
        student=make_pipeline(OneHotEncoder(), LogisticRegression()),
        strategy="dream:length=1",
    )
    for index in range(60):
        learner.tell(index, "ab"[int(rows[index, 0] > 1)])
    assert len(learner.ask(2)) == 2
    assert engine_of(learner).dreamer.record.dreams == 1


def test_dreams_pay_the_users_costs(clusters, rng):
    learner, _ = run(*clusters, "coverage", rounds=2, cost=lambda work: 1 + work.index % 2)
    episode = Imagination().episode(learner._picker.view(DREAM_STREAM), rng)
    assert set(episode.start.costs) == {1, 2}
