import numpy as np
import pytest

from dreamlabel import Project
from dreamlabel.project.learning.kept_student import NAME
from dreamlabel.project.questions import Ranking
from dreamlabel.serving.messages import Activity
from dreamlabel.serving.trainer import Trainer
from dreamlabel.store.store import Store
from dreamlabel.students.crf import CRF


@pytest.fixture
def project(make, news, monkeypatch):
    monkeypatch.setattr("dreamlabel.loop.fitter.FEWEST_KEPT", 100)
    monkeypatch.setattr("dreamlabel.serving.trainer.CATCH_UP_TEXTS", 10)
    answered = [item | {"spans": news[1][item["id"]]} for item in news[0][:60]]
    return make(answered + news[0][60:110], "spans", None)


@pytest.fixture
def store(project):
    with Store.open(project.folder) as store:
        yield store


@pytest.fixture
def fitted(monkeypatch, calibrating):
    """The number of answers in each fit of the student itself."""
    sizes, fit = [], CRF.fit

    def watched(student, vectors, *rest, **how):
        sizes.extend([] if calibrating else [len(vectors)])
        return fit(student, vectors, *rest, **how)

    monkeypatch.setattr(CRF, "fit", watched)
    return sizes


def rankings_until_caught_up(trainer, reports):
    """It stops short of the assessment, which has fits of its own."""
    reports.clear()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("dreamlabel.project.learning.assessing.Assessor.assess", lambda _: iter(()))
        while Activity("assessing") not in reports:
            assert trainer.step()
    return [report for report in reports if isinstance(report, Ranking)]


def assert_suggests_as(model, ranking, store):
    texts = [store.items.at(found.place[0]).item.text for found in ranking.ranked]
    assert [found.suggestion for found in ranking.ranked] == model.predict(texts)


def test_a_restart_ranks_at_once_with_all_that_was_learnt_and_fits_once(project, store, fitted):
    model, reports = project.model(), []
    fitted.clear()
    first, *_, last = rankings_until_caught_up(Trainer(store, reports.append), reports)
    assert fitted == [60]
    for ranking in first, last:
        assert_suggests_as(model, ranking, store)


def test_a_first_start_ranks_early_and_keeps_only_the_whole_fit(project, store, fitted):
    trainer = Trainer(store, (reports := []).append)
    trainer.step()
    assert (fitted, store.settings.weights(NAME)) == ([10], None)
    rankings_until_caught_up(trainer, reports)
    assert fitted[-1] == 60 and store.settings.weights(NAME)


def test_a_running_trainer_fits_once_after_a_merge_or_new_texts(project, store, news, fitted):
    project.configure(audit=0)
    trainer = Trainer(store, (reports := []).append)
    rankings_until_caught_up(trainer, reports)
    for change in lambda: project.merge_label("place", "person"), lambda: project.add(news[0][110:130]):
        change()
        fitted.clear()
        ranked = rankings_until_caught_up(trainer, reports)[-1].ranked
        assert fitted == [60]
        store.settings.keep_weights(NAME, b"")
        with Project.open(project.folder) as forgetful:
            confidences = {question.text: question.confidence for question in forgetful.ask(70)}
        expected = [confidences[store.items.at(found.place[0]).item.text] for found in ranked]
        np.testing.assert_allclose([found.confidence for found in ranked], expected, atol=0.02)
