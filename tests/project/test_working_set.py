import shutil

import numpy as np
import pytest
from scipy.optimize import minimize

from dreamlabel import Project
from dreamlabel.core.errors import StorageError
from dreamlabel.core.progress import silent
from dreamlabel.core.tasks.sequences import Spans
from dreamlabel.project.learning import working_set
from dreamlabel.project.learning.kept_student import NAME
from dreamlabel.project.learning.working_set import Sizes, WorkingSet
from dreamlabel.store.settings import Settings
from dreamlabel.store.store import Store
from dreamlabel.students import crf

ANSWERED, TEXTS = 50, 80


@pytest.fixture(autouse=True)
def small_projects_are_kept(monkeypatch):
    monkeypatch.setattr("dreamlabel.loop.fitter.FEWEST_KEPT", 100)


@pytest.fixture
def taught(make, news):
    def make_taught(**options):
        project = make(news[0][:TEXTS], "spans", None, **options)
        for item in news[0][:ANSWERED]:
            project.answer(item["id"], news[1][item["id"]])
        project.model()
        return project

    return make_taught


@pytest.fixture
def fits(monkeypatch, calibrating):
    """For each fit of a CRF but a calibration's, its loss at the start, at the end, and with no weights."""
    found, descend = [], crf.descend

    def watched(objective, start, *rest):
        end = descend(objective, start, *rest)
        if not calibrating:
            found.append([objective(at)[0] for at in (start, end, 0 * start)])
        return end

    monkeypatch.setattr(crf, "descend", watched)
    return found


def kept(project):
    with Store.open(project.folder) as store:
        return store.settings.weights(NAME)


def put(folder, content):
    with Store.open(folder) as store:
        store.settings.keep_weights(NAME, content)


def chances(model, news):
    return np.concatenate(model.predict_proba([item["text"] for item in news[0][:120]]))


def from_nothing(project, folder):
    """By another optimiser, run far past the usual tolerance."""

    def descend_fully(objective, start, *_):
        options = {"ftol": 1e-10}
        return minimize(objective, 0 * start, jac=True, method="L-BFGS-B", options=options).x

    project.backup(folder)
    put(folder, b"")
    with pytest.MonkeyPatch.context() as patch, Project.open(folder) as copy:
        patch.setattr(crf, "descend", descend_fully)
        return copy.model()


CHANGES = {
    "none": lambda project, news: None,
    "answer": lambda project, news: project.answer("n060", news[1]["n060"]),
    "undo": lambda project, news: [project.undo() for _ in range(5)],
    "rename": lambda project, news: project.rename_label("place", "where"),
    "merge": lambda project, news: project.merge_label("place", "organisation"),
    "removal": lambda project, news: project.remove_label("place", confirmed=True),
    "new label": lambda project, news: project.add_label("ship"),
    "add": lambda project, news: project.add(news[0][TEXTS:100]),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("student", ["crf", "feature-crf"])
def test_going_on_from_kept_weights_gives_the_model_of_learning_from_nothing(
    student, change, taught, news, fits, tmp_path
):
    project = taught(student=student)
    CHANGES[change](project, news)
    expected = from_nothing(project, tmp_path / "forgetful")
    project.backup(tmp_path / "restarted")
    fits.clear()
    with Project.open(tmp_path / "restarted") as restarted:
        for model in restarted.model(), project.model():
            assert model.labels == expected.labels
            np.testing.assert_allclose(chances(model, news), chances(expected, news), atol=0.02)
    assert all(start < blank / 2 for start, _, blank in fits)
    if change in ("none", "rename"):
        assert all(start == pytest.approx(end, rel=1e-3) for start, end, _ in fits)


@pytest.mark.parametrize("student", ["crf", "feature-crf"])
def test_kept_weights_do_not_replace_an_earlier_model_as_the_prior(student, taught, make, news, tmp_path):
    items = [item | {"spans": news[1][item["id"]]} for item in news[0][80:100]]
    project = make(items, "spans", None, model=taught(student=student))
    project.model()
    assert kept(project)
    project.answer("n081", [])
    expected = chances(from_nothing(project, tmp_path / "forgetful"), news)
    with Project.open(project.folder) as restarted:
        np.testing.assert_allclose(chances(restarted.model(), news), expected, atol=0.02)


def test_unusable_weights_are_replaced(taught, news):
    project = taught()
    good, expected = kept(project), chances(project.model(), news)
    for content in b"", b"{\n", good[:-9], good[:-9] + b"x" * 9, kept(taught(student="feature-crf")):
        put(project.folder, content)
        with Project.open(project.folder) as restarted:
            np.testing.assert_allclose(chances(restarted.model(), news), expected, atol=0.02)
        assert kept(project) != content


def test_the_weights_of_another_encoder_are_not_used(taught, fits, tmp_path):
    project = taught()
    (tmp_path / "words.txt").write_text("the 0 1 2\nin 1 1 0\n")
    project.use_encoder(str(tmp_path / "words.txt"))
    project.model()
    start, _, blank = fits[-1]
    assert start == blank


def test_a_full_disk_does_not_stop_the_model(taught, monkeypatch):
    def refuse(*_):
        raise StorageError("the disk is full")

    project = taught()
    before = kept(project)
    project.undo()
    monkeypatch.setattr(Settings, "keep_weights", refuse)
    assert project.model().labels == project.labels
    assert kept(project) == before


def test_a_small_project_keeps_nothing(taught, monkeypatch):
    monkeypatch.setattr("dreamlabel.loop.fitter.FEWEST_KEPT", 5000)
    assert kept(taught()) is None


def test_the_quality_figure_owes_nothing_to_kept_weights(taught, news, fits, tmp_path):
    project = taught()
    for question in project.ask(10, audit=True):
        project.answer(question.id, news[1][question.id])
    project.model()
    shutil.copytree(project.folder, tmp_path / "forgetful")
    put(tmp_path / "forgetful", b"")
    runs = []
    for folder in project.folder, tmp_path / "forgetful":
        fits.clear()
        with Project.open(folder) as restarted:
            runs.append((restarted.status().quality, list(fits)))
    (kept_quality, kept_fits), (fresh_quality, fresh_fits) = runs
    assert kept_quality.estimate == pytest.approx(fresh_quality.estimate, abs=0.005)
    assert kept_fits[1:] == fresh_fits[1:]


def test_an_automatic_threshold_is_not_checked_by_a_student_that_knows_the_answers(taught):
    project = taught(strategy="sesal:threshold=auto")
    thresholds = []
    for content in b"", kept(taught()):
        put(project.folder, content)
        with Store.open(project.folder) as store:
            thresholds.append(WorkingSet(store).prepare(silent, 1).fitter.threshold())
    assert thresholds[0] == thresholds[1]


def test_the_transform_is_the_same_whatever_is_answered_or_loaded(make, news, monkeypatch):
    monkeypatch.setattr(working_set, "WORD_SAMPLE", 300)
    monkeypatch.setattr(working_set, "ANSWERS_PER_TURN", 20)
    monkeypatch.setattr(working_set, "WORD_SIZES", Sizes(400, 10, 600))
    project, centres = make(news[0][:150], "spans", None), []
    for first in 0, 30, 60:
        with Store.open(project.folder) as store:
            centres.append(WorkingSet(store).prepare(silent, 1).pool.transform.centre)
        for item in news[0][first : first + 30]:
            project.answer(item["id"], news[1][item["id"]])
    np.testing.assert_array_equal(centres[1:], centres[:-1])


def test_loading_in_parts_gives_the_same_pool_and_one_count_of_progress(taught, monkeypatch):
    with Store.open(taught().folder) as store:
        whole, told = WorkingSet(store).prepare(silent, 1).pool, []
        monkeypatch.setattr(working_set, "LOAD_SIZE", 200)
        parts = WorkingSet(store).prepare(lambda *said: told.append(said), 1).pool
    assert parts.passages == whole.passages
    np.testing.assert_allclose(parts.vectors.values, whole.vectors.values, atol=1e-6)
    assert told[-1] == ("Encoding", TEXTS, TEXTS)


def test_answering_one_passage_leaves_the_rest_of_its_text_alone(make, fits, calibrating, monkeypatch):
    project = make([{"id": "book", "text": ("Ana left " + "so " * 70 + "soon. ") * 20}], "spans", ["PER"])
    first, second, *rest = (question.ranges for question in project.ask(20))
    for ranges in rest:
        project.answer("book", [(ranges[0][0], ranges[0][0] + 3, "PER")], ranges)
    project.model()
    targets, target = [], Spans.target
    monkeypatch.setattr(
        Spans, "target", lambda *given: targets.extend([] if calibrating else [given]) or target(*given)
    )
    fits.clear()
    project.skip("book", first)
    project.model()
    assert (len(rest), targets, fits) == (18, [], [])
    project.answer("book", [], second)
    project.model()
    assert len(targets) == len(fits) == 1
