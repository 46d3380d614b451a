import numpy as np
import pytest

from dreamlabel import DreamlabelError, Project
from dreamlabel.core.ragged import Ragged
from dreamlabel.loop import inputs
from dreamlabel.loop.catalogue import STRATEGIES
from dreamlabel.loop.learner import Learner, engine_of
from dreamlabel.project.questions import Ranking
from dreamlabel.serving.trainer import Trainer
from dreamlabel.store.store import Store

READERS = [("hmm", "symbols"), ("gaussian-hmm", "vectors"), ("continuous-hmm", "timed"), ("crf", "features")]


def told(data, tags, count, **options):
    learner = Learner(data, ["a", "b"], task="tags", **options)
    for index in range(count):
        learner.tell(index, tags[index])
    return learner


@pytest.mark.parametrize(("student", "form"), [*READERS, ("crf", "symbols"), ("gaussian-hmm", "timed")])
def test_partial_answers_teach_and_added_items_are_read_alike(student, form, regimes):
    data, tags = regimes[0][form], regimes[1]
    partial = [[None if at % 3 == 1 else tag for at, tag in enumerate(row)] for row in tags]
    learner = told(data[:5], partial, 0, student=student, strategy="margin")
    np.testing.assert_allclose(
        engine_of(learner).fitter.student().believe(engine_of(learner).pool.vectors).marginals.values, 0.5
    )
    for part in data[5:30], data[30:]:
        learner.add(part)
    for index in range(15, 40):
        learner.tell(index, partial[index])
    assert (np.concatenate(learner.predict(data)) == np.concatenate(tags)).mean() > 0.95
    in_pool = engine_of(learner).fitter.student().believe(engine_of(learner).pool.vectors).marginals.values
    np.testing.assert_allclose(in_pool, np.concatenate(learner.predict_proba(data)), atol=1e-5)


@pytest.mark.parametrize(("student", "form"), READERS)
def test_every_strategy_without_gradients_fills_a_batch(student, form, regimes):
    for name, entry in STRATEGIES.items():
        if "tags" in entry.tasks and not entry.needs and "threshold" not in entry.presets:
            learner = told(regimes[0][form][:9], regimes[1], 4, student=student, strategy=name, audit=0)
            batch = learner.ask(2)
            assert len(set(batch) - set(range(4))) == 2, name
            assert learner.chosen_by(batch[0]) == name


@pytest.mark.parametrize(("student", "form"), READERS)
def test_a_dream_runs(student, form, regimes):
    learner = told(regimes[0][form] * 2, regimes[1], 16, student=student, strategy="dream:goal=accuracy")
    learner.ask(1)
    assert engine_of(learner).dreamer.record.dreams == 1


@pytest.mark.parametrize(("student", "form"), READERS[:3])
def test_more_steps_raise_the_likelihood(student, form, regimes, rng):
    learner = told(regimes[0][form], regimes[1], 0, student=student)
    known = Ragged.stack([np.array(row)[:, None] == ["a", "b"] for row in regimes[1]])
    targets = known.like(known.values | (rng.random((len(known.values), 1)) < 0.9))

    def likelihood(steps):
        fitted = (
            engine_of(learner).fitter.student().fit(engine_of(learner).pool.vectors, targets, steps=steps)
        )
        return (
            fitted.believe(engine_of(learner).pool.vectors)
            .lattice.constrain(targets.values)
            .log_partition()
            .sum()
        )

    assert likelihood(1) < likelihood(None) - 0.01


def test_symbols_score_their_smoothed_counts_and_new_ones_the_rate_of_novelty():
    learner = told([[7, 7, 7, 7], [8]], [["a"] * 4, ["b"]], 2, student="hmm")
    novelty = np.array([2 / 7, 2 / 4])
    seen = np.array([4.1 / 4.3, 0.1 / 1.3]) * (1 - novelty)
    found = np.concatenate(learner.predict_proba([[7], [-3]]))
    np.testing.assert_allclose(found, [seen / seen.sum(), novelty / novelty.sum()])


def test_a_state_is_likelier_to_outlast_a_short_gap(regimes):
    learner = told(regimes[0]["timed"], regimes[1], 40, student="continuous-hmm")
    vectors = [[3, 3, 3], [1.5, 1.5, 1.5]]
    soon, late = learner.predict_proba([(vectors, [0, 0.01]), (vectors, [0, 100])])
    assert soon[1, 1] > 0.9 > late[1, 1]


@pytest.mark.parametrize("student", ["hmm", "gaussian-hmm"])
def test_no_entity_opens_with_an_inside_tag(student, taught):
    learner = taught("spans", student)
    marginals = engine_of(learner).fitter.student().believe(engine_of(learner).pool.vectors).marginals
    assert not marginals.values[marginals.offsets[:-1], 2::2].any()
    assert marginals.values[:, 2::2].max() > 0.9


def test_two_tags_at_one_time_are_refused_when_told():
    learner = told([(np.eye(3), [0, 2, 2])] * 2, [["a", "b", "b"]], 1, student="continuous-hmm")
    with pytest.raises(DreamlabelError, match="item 1 has two tags at the time 2"):
        learner.tell(1, ["a", "a", "b"])
    assert learner.ask(2) == [1]


def test_the_continuous_hmm_is_refused_on_texts_before_any_work(tmp_path, monkeypatch):
    monkeypatch.delattr(inputs, "_encode_texts")
    message = r"cannot read texts.*\(vectors, times\).*These can: crf, feature-crf, hmm, gaussian-hmm\."
    with pytest.raises(DreamlabelError, match=message):
        Learner(["a b"], ["a", "b"], task="tags", student="continuous-hmm")
    with pytest.raises(DreamlabelError, match=message):
        Project.create(tmp_path / "project", task="tags", student="continuous-hmm")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("task", "student"), [("spans", "hmm"), ("spans", "gaussian-hmm"), ("classify", "logistic")]
)
def test_a_project_and_its_trainer_use_the_named_student(task, student, examples, tmp_path):
    _, texts, answers = examples[task]
    with Project.create(tmp_path / "project", task=task, student=student, encoder="offline") as project:
        project.add([{"id": str(index), "text": text} for index, text in enumerate(texts[:30])])
        assert project.ask(1)[0].suggestion is None
        for index in range(10):
            project.answer(str(index), answers[index])
        assert project.ask(1)[0].suggestion is not None
        assert project.model().predict(texts[:1]) == [project.answers()["0"].value]
    store, reports = Store.open(tmp_path / "project"), []
    trainer = Trainer(store, reports.append)
    while trainer.step():
        pass
    store.close()
    assert [report for report in reports if isinstance(report, Ranking)][-1].ranked
