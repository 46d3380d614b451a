import numpy as np
import pytest

from dreamlabel import DreamlabelError, lab
from dreamlabel.loop.catalogue import STRATEGIES
from dreamlabel.loop.learner import Learner, engine_of
from dreamlabel.models.folder import model_from_bytes, model_to_bytes
from dreamlabel.models.model import parts_of
from dreamlabel.students.catalogue import STUDENTS

WARM = [(task, kind.name) for kind in STUDENTS.values() if kind.can_start_warm for task in kind.tasks]


@pytest.fixture(scope="module")
def earlier(taught):
    return {case: taught(*case, 30).model() for case in WARM}


def chances(source, texts):
    return np.vstack(source.predict_proba(texts))


@pytest.mark.parametrize(("task", "student"), WARM)
def test_before_any_answer_it_is_the_earlier_model_with_labels_matched_by_name(
    task, student, earlier, examples
):
    model, texts = earlier[task, student], examples[task][1]
    labels = [label.swapcase() for label in reversed(model.labels)]
    learner = Learner(texts[40:45], labels, task=task, model=model, strategy="margin")
    learner.add(texts[45:])
    assert learner.no_model is None
    np.testing.assert_allclose(chances(learner, texts[:9])[:, ::-1], chances(model, texts[:9]), atol=1e-5)


def test_a_label_that_only_the_model_has_is_dropped(earlier, examples):
    model, texts = earlier["classify", "softmax"], examples["classify"][1]
    learner = Learner(texts, model.labels[1:], model=model, strategy="margin")
    kept = chances(model, texts)[:, 1:]
    np.testing.assert_allclose(chances(learner, texts), kept / kept.sum(axis=1, keepdims=True), atol=1e-5)


@pytest.mark.parametrize(("task", "student"), WARM)
def test_an_answer_moves_it_but_it_keeps_what_it_knew(task, student, earlier, examples):
    model, (labels, texts, answers) = earlier[task, student], examples[task]
    warm, cold = (
        Learner(texts, labels, task=task, student=student, encoder="offline", model=start, strategy="margin")
        for start in (model, None)
    )
    for index in 40, 41, 42:
        for learner in warm, cold:
            learner.tell(index, answers[index])
    known = chances(model, texts[:30])
    moved, far = (np.abs(chances(learner, texts[:30]) - known).mean() for learner in (warm, cold))
    assert 0 < moved < far / 2


@pytest.mark.parametrize(("task", "student"), WARM)
def test_a_new_label_is_learnt_and_saved(task, student, earlier, examples):
    model, text, (_, texts, answers) = earlier[task, student], "Zzyzx", examples[task]
    learner = Learner(texts[:6] + [text] * 6, model.labels, task=task, model=model, strategy="margin")
    learner.add_label("novel")
    answer = {"classify": "novel", "spans": [(0, 5, "novel")]}.get(task, ["novel"])
    for index, value in enumerate(answers[:6] + [answer] * 6):
        learner.tell(index, value)
    stored = model_from_bytes(model_to_bytes(parts_of(learner.model())))
    again = Learner([text], learner.labels, task=task, model=stored, strategy="margin")
    assert learner.predict([text]) == again.predict([text]) == [answer]


@pytest.mark.parametrize("student", ["crf", "feature-crf"])
def test_the_weights_of_a_crf_settle_where_the_answers_balance_the_pull_of_the_prior(
    student, earlier, examples
):
    _, texts, answers = examples["tags"]
    model = earlier["tags", student]
    learner = Learner(texts, model.labels, task="tags", model=model, strategy="margin")
    learner.tell(40, answers[40][::-1])
    surprised = engine_of(learner).fitter.student()
    # An answer that says nothing leaves the prior as the whole objective.
    vectors = engine_of(learner).pool.vectors.take(np.array([40]))
    settled = surprised.fit(vectors, vectors.like(np.ones((len(answers[40]), 2), bool)))
    expected = chances(model, texts[40:41])
    assert np.abs(surprised.believe(vectors).marginals.values - expected).max() > 0.3
    np.testing.assert_allclose(settled.believe(vectors).marginals.values, expected, atol=0.01)


@pytest.mark.parametrize("name", STRATEGIES)
def test_every_strategy_can_ask_before_any_answer(name, earlier, examples):
    task, student = ("classify", "softmax") if "classify" in STRATEGIES[name].tasks else ("spans", "crf")
    labels, texts, _ = examples[task]
    whole = name + ":threshold=2" * (task == "spans")
    learner = Learner(texts[40:48], labels, task=task, model=earlier[task, student], strategy=whole)
    assert len(set(learner.ask(2))) == 2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"task": "multilabel"}, "is for the task classify, not multilabel"),
        ({"student": "cnn"}, "student is softmax, so 'cnn' cannot start"),
        ({"encoder": "word-vectors"}, "reads the encoder offline, not word-vectors"),
        ({"labels": ["x", "y"]}, "has none of the labels"),
        ({"data": np.eye(3)}, "reads only texts"),
        ({"model": 3}, "must be a Model or its folder"),
        ({"model": "no-such-folder"}, "no-such-folder is not a dreamlabel model"),
    ],
)
def test_what_does_not_go_with_the_model_is_refused(changes, message, earlier):
    model = earlier["classify", "softmax"]
    with pytest.raises(DreamlabelError, match=message):
        Learner(**{"data": ["a", "b"], "labels": model.labels, "model": model} | changes)


def test_a_student_without_a_prior_is_refused(taught):
    model = taught("classify", "logistic", 10).model()
    with pytest.raises(DreamlabelError, match=r"logistic, cannot start warm.*softmax, cnn"):
        Learner(["a"], model.labels, model=model)


def test_a_simulation_starts_from_the_score_of_a_saved_model(earlier, examples, tmp_path):
    (_, texts, answers), model = examples["classify"], earlier["classify", "cnn"]
    model.save(tmp_path)
    train, test = (texts[30:], answers[30:]), (texts[:30], answers[:30])
    result = lab.simulate(train, test, "margin", model=tmp_path, initial=0, budget=2, repeats=1, jobs=1)
    right = np.mean(np.array(model.predict(texts[:30])) == answers[:30])
    assert result["margin"].runs[0, 0] == pytest.approx(right) and right > 0.5
    assert result.settings["student"] == "cnn" and result.settings["warm"]
