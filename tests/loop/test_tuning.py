import os
import signal
from dataclasses import replace

import numpy as np
import pytest
import torch

from dreamlabel import DreamlabelError, Learner, Model, Project
from dreamlabel.encoders.pretrained import PretrainedEncoder
from dreamlabel.loop.learner import engine_of
from dreamlabel.loop.tuning import limits, training
from dreamlabel.loop.tuning.limits import Limits
from dreamlabel.models.model import parts_of
from dreamlabel.models.predictor import Predictor

TASKS = ["classify", "multilabel", "spans", "tags"]


@pytest.fixture(autouse=True)
def few_exact_steps(monkeypatch):
    monkeypatch.setenv("DREAMLABEL_PRECISION", "float32")
    monkeypatch.setattr(training, "choose_device", lambda: ("cpu", torch.float32))
    monkeypatch.setattr(training, "FEWEST_STEPS", 1)


@pytest.fixture
def teach(examples, bert):
    def learner(task, answers=60, encoder=str(bert), **options):
        labels, texts, values = examples[task]
        found = Learner(texts, labels, task=task, encoder=encoder, strategy="margin", **options)
        for index in range(answers):
            found.tell(index, values[index])
        return found

    return learner


def lessons(learner):
    engine = engine_of(learner)
    items, targets = engine.fitter.lessons()
    parts = engine.pool.parts(learner.labels, engine.fitter.student())
    return engine.pool, parts, [engine.pool.passages[at] for at in items], targets


def loss(predictor, passages, targets):
    return -np.log((predictor.read(passages)[0].marginals * targets.values).sum(axis=1)).sum()


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("joined", ["", "+words"])
def test_training_reads_the_very_rows_that_the_model_will(task, joined, teach, bert):
    pool, parts, passages, _ = lessons(teach(task, 8, f"{bert}{joined}"))
    rows = training._Trainee(pool.encoder, parts.transform, parts.student)._rows(passages)
    assert rows.detach().numpy() == pytest.approx(pool.vectors.take(np.arange(8)).values, abs=0.03)


@pytest.mark.parametrize("task", TASKS)
def test_a_students_errors_are_the_gradient_of_its_loss(task, teach):
    learner = teach(task, 8)
    if task == "spans":
        learner.tell(9, [], ranges=[(0, 3)])
    pool, parts, _, targets = lessons(learner)
    vectors, student = pool.vectors.take(np.array(sorted(engine_of(learner).fitter.answers))), parts.student

    def student_loss(step):
        weights = student.tensors()["weights"].copy()
        weights[pool.dimension, 1] += step
        beliefs = student.with_tensors({"weights": weights}).believe(vectors)
        if pool.task.by_word:
            return (beliefs.log_partition - beliefs.lattice.constrain(targets.values).marginals()[0]).sum()
        return -np.log(beliefs.marginals.values[targets.values]).sum()

    slope = (student_loss(1e-4) - student_loss(-1e-4)) / 2e-4
    assert student.errors(vectors, targets)[:, 1].sum() == pytest.approx(slope, abs=1e-4)


@pytest.mark.parametrize("task", TASKS)
def test_the_tuned_encoder_itself_fits_the_answers_better(task, teach):
    pool, parts, passages, targets = lessons(teach(task, 32))
    tuning, _ = training.train(
        pool.encoder, parts.transform, parts.student, passages, targets, 0, Limits.of(5), ""
    )
    head_only = replace(parts, student=tuning.student)
    before, after = (Predictor(each, pool.encoder) for each in (head_only, replace(parts, tuning=tuning)))
    assert loss(after, passages, targets) < loss(before, passages, targets)
    assert not any("word_embeddings" in name for name in tuning.shifts[0])


def test_words_that_nobody_judged_teach_nothing(teach, examples):
    learner = teach("tags", 4)
    learner.tell(5, ["upper"] + [None] * (len(examples["tags"][1][5]) - 1))
    pool, parts, _, targets = lessons(learner)
    unknown = targets.like(np.ones_like(targets.values))
    assert parts.student.errors(pool.vectors.take(np.array([0, 1, 2, 3, 5])), unknown) == pytest.approx(0)


@pytest.fixture
def tuning_always_wins(monkeypatch):
    monkeypatch.setattr("dreamlabel.loop.tuning.choice.AGAINST", 1e9)
    monkeypatch.setattr(training, "EPOCHS", 1)


@pytest.mark.parametrize("task", TASKS)
def test_a_tuned_model_is_saved_whole_and_its_quick_one_starts_others(
    task, teach, examples, tmp_path, tuning_always_wins
):
    (labels, texts, _), learner = examples[task], teach(task)
    (model := learner.model(tune=True)).save(tmp_path)
    loaded = Model.load(tmp_path)
    assert loaded.is_tuned and "The encoder was tuned: on 12 held-out answers" in loaded.card
    assert (tmp_path / "card.md").read_text() == loaded.card
    assert loaded.predict_with_confidence(texts) == model.predict_with_confidence(texts)
    quick, tuned = (np.vstack(each.predict_proba(texts)) for each in (learner, loaded))
    assert not np.allclose(quick, tuned, atol=1e-3)
    warm = Learner(texts, labels, task=task, model=tmp_path)
    assert warm.predict(texts) == learner.predict(texts)
    assert np.vstack(warm.predict_proba(texts)) == pytest.approx(quick, abs=1e-3)


def test_the_trial_learns_nothing_of_the_answers_that_judge_it(teach, monkeypatch, tuning_always_wins):
    learner, calls, train = teach("classify"), [], training.train
    monkeypatch.setattr(training, "train", lambda *given: calls.append(given) or train(*given))
    learner.model(tune=True)
    engine = engine_of(learner)
    held = engine.fitter.decider().cross_fit.folds[0]
    (_, _, student, trial, *_), (_, _, _, final, *_) = calls
    assert {*final} - {*trial} == {engine.pool.passages[at] for at in held}
    for at in held:
        learner.forget(int(at))
    assert student.weights == pytest.approx(engine.fitter.student().weights, abs=0.02)


def test_tuning_that_does_harm_is_not_kept(teach, examples, monkeypatch):
    learner, train, texts = teach("tags"), training.train, examples["tags"][1]

    def harmful(*given):
        tuning, taken = train(*given)
        return replace(
            tuning, student=tuning.student.with_tensors({"weights": -tuning.student.weights})
        ), taken

    monkeypatch.setattr(training, "train", harmful)
    model = learner.model(tune=True)
    assert not model.is_tuned and "was not tuned: on 12 held-out answers a trial made" in model.card
    assert model.predict_with_confidence(texts) == learner.model().predict_with_confidence(texts)


@pytest.mark.parametrize(
    ("options", "minutes", "reason"),
    [
        ({"encoder": "offline"}, 10, "it has no layers to train"),
        ({"student": "logistic"}, 10, "the student logistic gives it no gradients"),
        ({"answers": 20}, 10, "it takes 50 answers"),
        ({}, 1e-9, "the time was up"),
    ],
)
def test_the_card_says_why_a_model_stayed_quick(options, minutes, reason, teach):
    model = teach("classify", **options).model(tune=True, minutes=minutes)
    assert not model.is_tuned and reason in model.card


def test_tuning_that_diverges_or_runs_out_of_memory_leaves_the_quick_model(teach, monkeypatch):
    def out_of_memory(*_):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(training, "ENCODER_RATE", 1e30)
    assert "was not tuned: its weights diverged" in teach("classify").model(tune=True).card
    monkeypatch.setattr(training._Trainee, "add_gradient", out_of_memory)
    assert "was not tuned: the GPU's memory ran out" in teach("classify").model(tune=True).card


def test_one_label_leaves_nothing_to_tune(examples, bert):
    learner = Learner(examples["classify"][1], ["a"], encoder=str(bert))
    for index in range(55):
        learner.tell(index, "a")
    assert "there is only one label" in learner.model(tune=True).card


@pytest.mark.parametrize("minutes", [0, -1, float("nan"), float("inf"), "5", True])
def test_bad_minutes_are_refused(minutes, teach):
    with pytest.raises(DreamlabelError, match="minutes must be a number above 0"):
        teach("classify", 5).model(tune=True, minutes=minutes)


def test_slow_steps_end_in_time_with_a_tuned_model(teach, monkeypatch, tuning_always_wins):
    clock, add = [0.0], training._Trainee.add_gradient

    def slowly(*given):
        clock[0] += 2
        add(*given)

    monkeypatch.setattr(limits, "monotonic", lambda: clock[0])
    monkeypatch.setattr(training._Trainee, "add_gradient", slowly)
    monkeypatch.setattr(training, "EPOCHS", 100)
    model = teach("classify").model(tune=True, minutes=1)
    assert model.is_tuned and "more minutes may help" in model.card
    assert 40 < clock[0] <= 60


def test_ctrl_c_while_saving_leaves_a_whole_model(teach, tmp_path, monkeypatch):
    teach("classify", 20).model().save(tmp_path)
    later, rename = teach("classify", 30).model(), os.replace
    monkeypatch.setattr(os, "replace", lambda *paths: (rename(*paths), signal.raise_signal(signal.SIGINT)))
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    with pytest.raises(KeyboardInterrupt):
        later.save(tmp_path)
    signal.signal(signal.SIGINT, handler)
    assert parts_of(Model.load(tmp_path)).card.answers == 30


def test_a_project_tunes_only_when_asked_and_shows_its_progress(examples, bert, tmp_path, tuning_always_wins):
    labels, texts, values = examples["classify"]
    with Project.create(tmp_path / "p", labels=labels, encoder=str(bert)) as project:
        project.add(texts)
        truth, stages = dict(zip(texts, values, strict=True)), set()
        for question in project.ask(60, audit=True):
            project.answer(question.id, truth[question.text])
        project.progress = lambda stage, *_: stages.add(stage)
        assert not project.model().is_tuned
        project.status()
        card = project.model(tune=True).card
    assert {"Trying tuning", "Judging the trial", "Tuning on every answer"} <= stages
    assert "the quick model of 60 answers was estimated" in card
    assert all(f"| {label} | {values.count(label)} |" in card for label in labels)


@pytest.mark.parametrize("task", TASKS)
def test_rounding_the_encoder_does_not_change_a_tuned_models_labels(
    task, teach, examples, tmp_path, monkeypatch, tuning_always_wins
):
    texts, encode = examples[task][1], PretrainedEncoder.encode
    teach(task).model(tune=True).save(tmp_path)
    exact = Model.load(tmp_path).predict(texts)
    read_again = []

    def noisily(encoder, passages):
        vectors = encode(encoder, passages)
        read_again.extend(passages if encoder.float32_only else [])
        noise = 0.02 * vectors.values.std(axis=0) * np.random.default_rng(0).normal(size=vectors.values.shape)
        return vectors if encoder.float32_only else vectors.like(vectors.values + noise)

    monkeypatch.delenv("DREAMLABEL_PRECISION")
    monkeypatch.setattr(PretrainedEncoder, "encode", noisily)
    assert Model.load(tmp_path).predict(texts) == exact
    assert len(read_again) < len(texts)
    monkeypatch.setattr("dreamlabel.models.predictor.CLOSE_CALL", 0)
    assert Model.load(tmp_path).predict(texts[::-1]) == exact[::-1]
    assert len(read_again) >= len(texts)


@pytest.mark.parametrize("task", TASKS)
def test_trusted_guesses_are_tuned_on_beside_few_answers(task, teach, examples, monkeypatch):
    learner, taught, train = teach(task, 20), [], training.train
    assert "it takes 50 answers" in learner.model(tune=True).card
    learner.guess("earlier", dict(enumerate(examples[task][2])))
    monkeypatch.setattr(training, "EPOCHS", 1)
    monkeypatch.setattr(training, "train", lambda *given: taught.append(len(given[3])) or train(*given))
    learner.model(tune=True)
    assert taught[0] > 20
