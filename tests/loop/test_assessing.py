from dataclasses import dataclass, replace

import numpy as np
import pytest

from dreamlabel import Span
from dreamlabel.core.items import Passage
from dreamlabel.core.progress import finished
from dreamlabel.core.ragged import Ragged
from dreamlabel.core.tasks import get_task, get_task_with_scheme
from dreamlabel.loop.fitter import Fitter
from dreamlabel.loop.learner import Learner, engine_of, sampling_of
from dreamlabel.loop.quality.assessment import LabelCounts
from dreamlabel.loop.quality.confusions import label_counts
from dreamlabel.loop.quality.steps import assess
from dreamlabel.students.beliefs import ClassBeliefs
from dreamlabel.students.claims import Labellings

NAMES = np.array(["billing", "tech", "account"])


def blobs(rng, count, apart=2.0):
    classes = rng.integers(3, size=count)
    return apart * np.eye(8)[classes] + rng.normal(size=(count, 8)), NAMES[classes].tolist()


def job(task, rng, count):
    """Items with their true answers."""
    if task == "classify":
        return blobs(rng, count)
    if task == "multilabel":
        present = rng.random((count, 3)) < 0.3
        return 3 * present + rng.normal(size=(count, 3)), [NAMES[row].tolist() for row in present]
    states = rng.integers(3, size=(count, 4))
    vectors = list(2 * np.eye(3)[states] + rng.normal(size=(count, 4, 3)))
    if task == "tags":
        return vectors, NAMES[states].tolist()
    return vectors, [[(at, at + 1, NAMES[state]) for at, state in enumerate(row) if state] for row in states]


def taught(data, truth, answers, batch=10, **options):
    learner = Learner(data, NAMES, **{"strategy": "margin", **options})
    for _ in range(answers // batch):
        for index in learner.ask(batch):
            learner.tell(index, truth[index])
    return learner


def true_score(learner, data, truth):
    def facts(value):
        if engine_of(learner).pool.task.name == "tags":
            return set(enumerate(value))
        return {value} if isinstance(value, str) else set(value)

    pairs = [(facts(own), facts(guess)) for own, guess in zip(truth, learner.predict(data), strict=True)]
    return (
        2 * sum(len(own & guess) for own, guess in pairs) / sum(len(own) + len(guess) for own, guess in pairs)
    )


@pytest.mark.parametrize(
    ("task", "student"),
    [
        *((task, None) for task in ("classify", "multilabel", "spans", "spans:io", "tags")),
        ("classify", "nearest-neighbours"),
        ("multilabel", "logistic"),
        ("tags", "gaussian-hmm"),
    ],
)
def test_a_long_audit_closes_in_on_the_score_for_new_items(task, student, rng):
    data, truth = job(task, rng, 900)
    learner = taught(data[:400], truth, 50, 25, task=task, student=student)
    before = learner.assess().quality
    for index in learner.ask(100, audit=True):
        learner.tell(index, truth[index])
    found = learner.assess()
    quality = found.quality
    assert (before.audited, quality.audited, quality.overall.metric) == (
        5,
        105,
        engine_of(learner).pool.task.metrics[0],
    )
    assert quality.overall.high - quality.overall.low < 0.9 * (before.overall.high - before.overall.low)
    assert quality.overall.estimate == pytest.approx(true_score(learner, data[400:], truth[400:]), abs=0.08)
    assert [point.answers for point in found.curve] == [19, 38, 75, 100, 112, 150]
    assert found.curve[-1].estimate == quality.estimate
    assert found.forecast.low < found.forecast.gain <= found.forecast.high


def test_the_interval_holds_the_true_score_though_the_asked_items_are_hard(rng):
    held, on_asked = [], []
    for seed in range(12):
        data, truth = blobs(rng, 2000)
        learner = taught(data[:500], truth, 80, 20, seed=seed)
        quality, true = learner.assess().quality, true_score(learner, data[500:], truth[500:])
        held.append(quality.overall.low <= true <= quality.overall.high < quality.overall.low + 0.4)
        on_asked.append(sum(counts.right for counts in quality.labels.values()) / 80 - true)
    assert sum(held) >= 10
    assert np.mean(on_asked) < -0.1


@dataclass(frozen=True)
class Spy:
    """It remembers all that it and the students it started from have learnt, and refuses to judge that."""

    judged: set
    seen: frozenset = frozenset()

    def fit(self, vectors, targets, steps=None):
        return replace(self, seen=self.seen | {row.tobytes() for row in vectors.values})

    def believe(self, vectors):
        rows = {row.tobytes() for row in vectors.values}
        assert not rows & self.seen
        self.judged.update(rows)
        return ClassBeliefs(np.tile([0.5, 0.3, 0.2], (len(vectors), 1)))


def test_no_item_is_judged_by_a_student_that_has_learnt_it(rng, monkeypatch):
    learner, spy = taught(*blobs(rng, 200), 100, 50), Spy(set())
    monkeypatch.setattr(Fitter, "_blanks", lambda _: (spy, None))
    engine_of(learner).follow_labels()
    assert learner.assess().quality is not None
    assert len(spy.judged) == 200


def test_the_forecast_is_withheld_where_it_is_no_better_than_no_change(rng):
    data, truth = blobs(rng, 600)
    given = [taught(data, truth, count, count // 2, audit=0.5).assess().forecast for count in (40, 200, 400)]
    assert [forecast is not None for forecast in given] == [False, True, False]


def test_a_student_that_memorises_noise_gets_no_credit(rng):
    data, truth = rng.normal(size=(300, 200)), rng.choice(NAMES, 300).tolist()
    learner = taught(data, truth, 100, 50, audit=0.5)
    asked = list(engine_of(learner).fitter.order)
    assert true_score(learner, data[asked], [truth[index] for index in asked]) > 0.9
    found = learner.assess()
    assert found.quality.low < 1 / 3 < found.quality.high < 0.55
    assert found.forecast.gain < 0.03


def test_random_answers_overrule_a_deluded_model(rng):
    (easy, given), (hard, truth) = blobs(rng, 200, apart=8), blobs(rng, 300, apart=8)
    learner = Learner(np.vstack([easy, hard]), NAMES)
    for index, value in enumerate(given):
        learner.tell(index, value)
    for index in learner.ask(40, audit=True):
        learner.tell(index, rng.choice(NAMES).item() if index % 4 else truth[index - 200])
    overall = learner.assess().quality.overall
    assert overall.low < 0.5 < overall.high < 0.8


def test_a_model_that_ignores_a_label_cannot_win_the_headline(rng):
    truth = ["billing" if index % 50 == 0 else "tech" for index in range(1000)]
    learner = Learner(rng.normal(size=(1000, 8)), ["billing", "tech"], strategy="random")
    for index in [*range(0, 250, 50), *learner.ask(150, audit=True)]:
        learner.tell(index, truth[index])
    found = learner.assess()
    assert found.quality.overall.estimate > 0.9
    assert (found.quality.metric, found.unlearnt) == ("macro_f1", ["billing"])
    assert found.quality.high < 0.8


def test_each_labels_figures_are_those_of_all_the_texts_and_not_of_the_hard_ones(rng):
    data, truth = blobs(rng, 3000, apart=2.5)
    learner = taught(data[:1000], truth, 200, 20)
    said, true = np.array(learner.predict(data[1000:])), np.array(truth[1000:])
    for label, own in learner.assess().quality.labels.items():
        recall, precision = (said[true == label] == label).mean(), (true[said == label] == label).mean()
        assert own.right / own.support < recall - 0.1
        assert (own.recall.estimate, own.precision.estimate) == pytest.approx((recall, precision), abs=0.08)


def test_texts_that_all_came_with_labels_get_a_figure_by_cross_validation(rng):
    data, truth = blobs(rng, 1200)
    learner = Learner(data[:200], NAMES)
    for index in range(200):
        learner.tell(index, truth[index])
    found = learner.assess()
    assert found.quality.audited == 0
    assert (
        found.quality.overall.low < true_score(learner, data[200:], truth[200:]) < found.quality.overall.high
    )
    assert found.cuts.rows


def test_a_perfect_audit_still_leaves_doubt(rng):
    quality = taught(*blobs(rng, 300, apart=30), 50).assess().quality
    assert 0.6 < quality.low < quality.estimate < quality.high < 1
    assert quality.low < 0.97


def test_a_pool_that_is_all_answered_keeps_its_figure(rng):
    data, truth = blobs(rng, 1100)
    learner = taught(data[:100], truth, 100, 20)
    quality = learner.assess().quality
    assert quality.overall.low < true_score(learner, data[100:], truth[100:]) < quality.overall.high


def test_imported_answers_do_not_stand_for_the_other_texts(rng):
    (easy, given), (hard, truth) = blobs(rng, 400, apart=8), blobs(rng, 100, apart=0.5)
    learner = Learner(np.vstack([easy, hard]), NAMES)
    for index, value in enumerate(given):
        learner.tell(index, value)
    assert learner.assess().quality is None
    assert "has 0. Ask for a run of random questions" in learner.assess().lacking
    for index in learner.ask(40, audit=True):
        learner.tell(index, truth[index - 400])
    assert learner.assess().quality.high < 0.8


def test_no_figure_without_a_model_or_without_an_entity_in_the_audit(rng):
    data, _ = job("spans", rng, 30)
    learner = Learner(data, NAMES, task="spans")
    for index in learner.ask(8, audit=True):
        learner.tell(index, [])
    assert "no model yet" in learner.assess().lacking
    learner.tell(learner.ask()[0], [(0, 1, "tech")])
    assert learner.assess().quality is None
    assert "None of the 8" in learner.assess().lacking


def test_a_model_that_ignores_a_rare_label_is_not_stable(rng):
    learner = taught(rng.normal(size=(400, 2)), ["tech"] * 400, 100, 50)
    learner.tell(next(iter(engine_of(learner).fitter.order)), "billing")
    assert learner.assess().stability == 0
    assert taught(*blobs(rng, 400, apart=9), 100, 50).assess().stability > 0.98


def test_assessing_changes_nothing_and_ignores_what_happens_meanwhile(rng):
    data, truth = blobs(rng, 400)
    learner, twin, third = (taught(data[:100], truth, 60, 20) for _ in range(3))
    order = list(engine_of(learner).fitter.order)
    steps = assess(engine_of(learner).snapshot(sampling_of(learner)))
    for each in learner, twin:
        each.add(data[100:])
        each.forget(order[0])
        each.add_label("other")
    assert finished(steps) == (third.assess(), third.likely_mistakes())
    assert learner.ask(10) == twin.ask(10)


def test_flipped_answers_head_the_queue_with_the_models_label(rng):
    data, truth = blobs(rng, 100, apart=6)
    learner = Learner(data, NAMES)
    for index, value in enumerate(truth):
        learner.tell(index, value if index % 20 else next(name for name in NAMES if name != value))
    queue = learner.likely_mistakes()
    assert {(each.index, each.value) for each in queue[:5]} == {(at, truth[at]) for at in range(0, 100, 20)}
    assert len(queue) < 10
    assert [each.score for each in queue] == sorted((each.score for each in queue), reverse=True)


def test_a_texts_own_words_do_not_vouch_for_its_wrong_answer(rng):
    words = {"billing": ["refund", "invoice", "charge", "card"], "tech": ["crash", "error", "login", "bug"]}
    truth = ["billing", "tech"] * 60
    texts = [" ".join([*rng.choice(words[label], 3), f"case{at}"]) for at, label in enumerate(truth)]
    learner = Learner(texts, list(words), encoder="offline")
    for index in range(40):
        learner.tell(index, "tech" if index == 6 else truth[index])
    assert [(each.index, each.value) for each in learner.likely_mistakes()] == [(6, "billing")]


def test_a_partial_answer_counts_only_for_its_judged_words():
    states = np.random.default_rng(1).integers(2, size=(40, 4))
    states[:2] = 1, 0, 1, 0
    learner = Learner(list(5.0 * np.eye(2)[states]), ["tech"], task="spans")
    for index, row in enumerate(states):
        learner.tell(index, [(at, at + 1, "tech") for at in np.flatnonzero(row)])
    for index, judged in (0, (1, 2)), (1, (0, 2)):
        learner.forget(index)
        learner.tell(index, [], ranges=[judged])
    sampling = replace(sampling_of(learner), drawn=dict.fromkeys(range(10), 1.0))
    found, queue = finished(assess(engine_of(learner).snapshot(sampling)))
    assert [(each.index, each.value) for each in queue] == [(1, [Span(0, 1, "tech")])]
    assert found.quality.audited == 8
    assert found.quality.labels["tech"].support == states[2:].sum()


@pytest.mark.parametrize("name", ["spans", "spans:io", "tags", "multilabel"])
def test_claims_count_what_the_metric_counts(name, rng):
    task, labels, passage = (
        get_task_with_scheme(name),
        ["a", "b", "c"],
        Passage("abc", ((0, 1), (1, 2), (2, 3))),
    )
    may_start, may_follow = task.legal_steps(labels)

    def path():
        states = [rng.choice(np.flatnonzero(may_start))]
        while len(states) < 3:
            states.append(rng.choice(np.flatnonzero(may_follow[states[-1]])))
        return np.array(states)

    for _ in range(30):
        best, truth = (Ragged.stack([path() for _ in range(6)]) for _ in range(2))
        allowed = truth.values[:, None] == np.arange(len(may_start))
        hits, misses = Labellings(best, allowed, np.ones(len(best))).outcomes(task, allowed)
        for item in range(6):
            said, true = (task.facts(task.value(each[item], passage, labels)) for each in (best, truth))
            for place, label in enumerate(labels):
                own, missed = (
                    each.probabilities[(each.items == item) & (each.labels == place)]
                    for each in (hits, misses)
                )
                wanted = [
                    sum(name == label for _, name in facts) for facts in (said, said & true, true - said)
                ]
                assert [len(own), own.sum(), missed.sum()] == wanted


def test_an_entity_is_confused_with_whatever_took_its_place():
    answer = [Span(0, 3, "PER"), Span(5, 9, "PER"), Span(10, 12, "PER"), Span(14, 15, "ORG")]
    guess = [Span(0, 3, "ORG"), Span(5, 7, "PER"), Span(14, 15, "ORG")]
    assert label_counts(get_task("spans"), ["PER", "ORG", "LOC"], [(answer, guess)]) == {
        "PER": LabelCounts(3, 1, 0, [("ORG", 1), ("PER", 1), (None, 1)]),
        "ORG": LabelCounts(1, 2, 1, []),
        "LOC": LabelCounts(0, 0, 0, []),
    }


@pytest.mark.parametrize("task", ["classify", "tags"])
def test_guesses_that_were_learnt_by_heart_do_not_raise_the_figure(task, rng):
    """With more dimensions than rows, a student can learn every guess and still fail on new texts."""
    errors = []
    for _ in range(4):
        states = rng.integers(3, size=(900, 1 if task == "classify" else 2))
        data, truth = 0.6 * np.eye(400)[states] + 0.3 * rng.normal(size=(*states.shape, 400)), NAMES[states]
        data, truth = (data[:, 0], truth[:, 0]) if task == "classify" else (list(data), truth)
        learner = Learner(data[:400], NAMES, task=task, strategy="random", audit=1)
        learner.guess("perfect", dict(enumerate(truth[:400].tolist())))
        for index in learner.ask(100):
            learner.tell(index, truth[index].tolist())
        on_new_texts = np.mean(np.array(learner.predict(data[400:])) == truth[400:])
        errors.append(learner.assess().quality.overall.estimate - on_new_texts)
    assert abs(np.mean(errors)) < 0.07
