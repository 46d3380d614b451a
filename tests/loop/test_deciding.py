from itertools import product

import numpy as np
import pytest
from scipy.special import expit

from dreamlabel import Learner, Model
from dreamlabel.core.edges import Edges
from dreamlabel.core.ragged import Ragged
from dreamlabel.core.tasks import get_task
from dreamlabel.loop.learner import engine_of
from dreamlabel.strategies.hunting import hunts_among
from dreamlabel.students.beliefs import ClassBeliefs, LabelBeliefs
from dreamlabel.students.claims import Labellings
from dreamlabel.students.decision import Decision, HeldOut, find_lifts


def with_rare_class(rng, count, share=0.02):
    """The rare class lies three standard deviations off, in one of 40 columns."""
    vectors, is_rare = rng.normal(size=(count, 40)), rng.random(count) < share
    vectors[:, 0] += 3 * is_rare
    return vectors, is_rare


def answer(learner, values, count):
    for _ in range(count // 5):
        for index in learner.ask(5):
            learner.tell(index, values[index])


def f1(truth, said):
    return 2 * (truth & said).sum() / (truth.sum() + said.sum())


@pytest.mark.parametrize("task", ["classify", "multilabel"])
def test_a_rare_label_is_predicted_as_often_as_it_occurs_though_the_answers_favour_it(task, rng):
    values, runs = {"classify": ("other", "rare"), "multilabel": (["other"], ["rare"])}[task], []
    for _ in range(5):
        (vectors, is_rare), (test, truth) = with_rare_class(rng, 1000), with_rare_class(rng, 5000)
        learner = Learner(vectors, ["rare", "other"], task=task, strategy="margin")
        for index in np.flatnonzero(is_rare)[:3]:
            learner.tell(index, values[True])
        answer(learner, [values[each] for each in is_rare.tolist()], 100)
        chances = learner.predict_proba(test)[:, 0]
        said = np.array(["rare" in value for value in learner.predict(test)])
        best = max(f1(truth, chances > cut) for cut in np.quantile(chances, np.linspace(0.9, 0.999, 100)))
        favoured = is_rare[list(engine_of(learner).fitter.answers)].mean()
        runs.append([favoured, said.mean(), f1(truth, chances > 0.5), f1(truth, said), best])
    favoured, predicted, of_likeliest, of_said, best = np.mean(runs, axis=0)
    assert favoured > 0.1 and 0.01 < predicted < 0.04
    assert of_said > max(of_likeliest + 0.05, best - 0.07)


def test_even_labels_go_by_the_likeliest(rng):
    vectors, classes = with_rare_class(rng, 500, share=0.5)
    learner = Learner(vectors, ["a", "b"], strategy="margin")
    answer(learner, np.where(classes, "a", "b"), 60)
    assert learner.predict(vectors) == ["ab"[at] for at in learner.predict_proba(vectors).argmax(axis=1)]


def test_with_every_answer_known_each_rare_label_is_predicted_as_often_as_it_occurs(rng):
    task, chances = get_task("multilabel"), expit(rng.normal(-3, 1, (400, 3)))
    present = rng.random(chances.shape) < chances * [1, 2, 0]
    labellings = Labellings.of(LabelBeliefs(chances))
    targets = labellings.best.like(np.stack([~present, present], axis=2).reshape(-1, 2))
    lifts = find_lifts(task, HeldOut(labellings, targets, 1), present.sum(axis=0), None)
    said = labellings.lifted(task, lifts).best.values.reshape(400, 3)
    assert said.sum(axis=0)[:2].tolist() == present.sum(axis=0)[:2].tolist()
    assert lifts[2] == 0


def test_lifted_labels_are_the_likeliest_set_under_the_lifts(rng):
    task, chances, lifts = get_task("multilabel"), rng.random((20, 3)), rng.uniform(0, 2, 3)
    said, sets = (
        Labellings.of(LabelBeliefs(chances)).lifted(task, lifts),
        np.array(list(product([0, 1], repeat=3))),
    )
    each = np.where(sets, chances[:, None], 1 - chances[:, None]).prod(axis=2)
    best = (each * np.exp(sets @ lifts)).argmax(axis=1)
    assert said.best.values.tolist() == sets[best].ravel().tolist()
    assert said.chances == pytest.approx(each[np.arange(20), best])


@pytest.mark.parametrize("boldness", [0.4, 3])
def test_a_timid_or_a_bold_student_gets_confidences_that_come_true(boldness, rng):
    logits = rng.normal(0, 2, 3000)
    truth, claimed = rng.random(3000) < expit(logits), expit(boldness * logits)
    labellings = Labellings.of(ClassBeliefs(np.column_stack([1 - claimed, claimed])))
    held = HeldOut(labellings, Ragged.from_rows(np.column_stack([~truth, truth])), 1)
    whole = Decision.fit(get_task("classify"), np.zeros(2), held, Edges()).whole
    assert np.abs(labellings.chances - expit(np.abs(logits))).mean() > 0.1
    assert np.abs(whole(labellings.chances) - expit(np.abs(logits))).mean() < 0.02


@pytest.mark.parametrize("task", ["multilabel", "spans", "tags"])
def test_the_confidence_of_a_whole_text_follows_how_often_all_of_it_is_right(task, taught):
    learner, kind = taught(task, count=60), get_task(task)
    decider = engine_of(learner).fitter.decider()
    held, pool = decider.held_out, decider.pool
    said = decider.decision.predictions(
        kind,
        held.labellings,
        [pool.passages[at] for at in np.concatenate(decider.cross_fit.folds)],
        learner.labels,
    )
    known = engine_of(learner).fitter.answers
    pairs = [
        (each.confidence, kind.facts(each.value) == kind.facts(known[at].value))
        for each, at in zip(said, np.concatenate(decider.cross_fit.folds), strict=True)
    ]
    confidence, right = np.mean(pairs, axis=0)
    assert confidence == pytest.approx(right, abs=0.08)


def test_each_entity_has_a_confidence_of_its_own_also_in_a_long_text(taught, examples, tmp_path):
    texts = examples["spans"][1][40:]
    taught("spans").model().save(tmp_path)
    *short, long = Model.load(tmp_path).predict_with_confidence([*texts, " ".join(texts)])
    for said in *short, long:
        assert len(said.span_confidences) == len(said.value)
        assert all(said.confidence <= each < 1 for each in said.span_confidences)
    assert len(set(long.span_confidences)) > 5


def test_a_saved_model_keeps_its_lifts_and_confidences(taught, examples, tmp_path):
    learner, texts = taught("multilabel"), examples["multilabel"][1]
    (model := learner.model()).save(tmp_path)
    said = Model.load(tmp_path).predict_with_confidence(texts)
    assert said == model.predict_with_confidence(texts)
    assert [each.value for each in said] == learner.predict(texts)
    assert sum(len(each.value) for each in said) > (learner.predict_proba(texts) > 0.5).sum()


TOPICS = {"billing": "invoice billing charge", "delivery": "parcel delivery courier", "fraud": "stolen fraud"}


def test_the_questions_look_for_a_label_that_has_no_example(rng):
    topics = rng.permutation(["billing", "delivery"] * 200 + ["fraud"] * 2).tolist()
    texts = [
        f"{TOPICS[topic]} {' '.join(f'w{each}' for each in rng.integers(300, size=9))}" for topic in topics
    ]
    learner = Learner(texts, list(TOPICS), encoder="offline", audit=0)
    for index in [at for at, topic in enumerate(topics) if topic != "fraud"][:6]:
        learner.tell(index, topics[index])
    first, second = learner.ask(2)
    assert (topics[first], learner.why(first)) == (
        "fraud",
        "No answer uses fraud yet, and this text may be an example.",
    )
    assert "No answer uses" not in (learner.why(second) or "")
    learner.tell(first, "fraud")
    assert not any("No answer uses" in (learner.why(index) or "") for index in learner.ask(4))


def test_a_hunt_for_what_is_not_there_fades():
    hunts = np.array(hunts_among(0, 1000, 3, has_model=True))
    assert not hunts[:6].any()
    assert hunts[6:56].mean() == 0.5
    assert 0 < hunts[500:].mean() < 0.05
    assert all(hunts_among(0, 50, 3, has_model=False))
    assert hunts_among(57, 9, 3, has_model=True) == hunts[57:66].tolist()


@pytest.mark.parametrize(("task", "labels"), [("spans", ["PER", "LOC"]), ("classify", ["1", "2"])])
def test_with_no_name_to_go_by_nothing_is_hunted(task, labels, examples):
    learner = Learner(examples[task][1], labels, task=task, encoder="offline", audit=0)
    assert not any("No answer uses" in (learner.why(index) or "") for index in learner.ask(5))


def test_a_label_is_lifted_though_none_of_its_examples_was_held_out(rng):
    chances = expit(rng.normal(-3, 1, 520))
    pool = Labellings.of(ClassBeliefs(np.column_stack([1 - chances, chances])))
    held = HeldOut(pool.take(np.arange(20)), Ragged.from_rows(np.tile([True, False], (20, 1))), 5)
    task, others = get_task("classify"), pool.take(np.arange(20, 520))
    lifts = find_lifts(task, held, np.array([96, 4]), others)
    assert pool.best.values.sum() <= 1 and 3 <= pool.lifted(task, lifts).best.values.sum() < 15


def test_an_entity_may_end_where_the_judged_words_do():
    task, best = get_task("spans"), Ragged.stack([np.array([1, 0])])
    said = Labellings(best, np.eye(3)[best.values], np.ones(1))
    for following, is_right in ([True] * 3, 1), ([False, False, True], 0):
        hits = said.outcomes(task, np.array([[False, True, False], following])).hits
        assert (hits.probabilities.tolist(), hits.is_judged.tolist()) == ([is_right], [True])


def test_a_warm_start_predicts_and_doubts_as_its_model_did(taught, examples):
    (labels, texts, _), model = examples["multilabel"], taught("multilabel").model()
    warm = Learner(texts, labels[::-1], task="multilabel", model=model).model()
    for ours, theirs in zip(*(each.predict_with_confidence(texts) for each in (warm, model)), strict=True):
        assert (set(ours.value), ours.confidence) == (set(theirs.value), pytest.approx(theirs.confidence))


def test_suggestions_are_not_calibrated_again_until_a_backlog_has_been_told(taught, examples):
    learner = taught("classify", count=10)
    fitter = engine_of(learner).fitter
    first, fitter.has_backlog = fitter.decider(may_lag=True), True
    for index in range(10, 40):
        learner.tell(index, examples["classify"][2][index])
    assert fitter.decider(may_lag=True) is first
    fitter.has_backlog = False
    assert len(fitter.decider(may_lag=True).answered) == 40
