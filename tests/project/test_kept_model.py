import shutil

import numpy as np
import pytest

from dreamlabel import DreamlabelError, Project
from dreamlabel.serving.service import Service

TEXTS = ["win a prize now", "lunch at noon", "win cheap pills", "see you at lunch"]


@pytest.fixture
def earlier(make):
    return make([{"text": text, "label": "spam" if "win" in text else "ham"} for text in TEXTS])


@pytest.mark.parametrize("way", ["model", "model folder", "project", "project folder"])
def test_a_project_suggests_at_once_from_its_own_copy(way, make, earlier, tmp_path):
    model, folder = earlier.model(), tmp_path / "model"
    model.save(folder)
    given = {"model": model, "model folder": folder, "project": earlier, "project folder": earlier.folder}
    project = make(["win a holiday", "late lunch"], labels=None, encoder=None, model=given[way])
    shutil.rmtree(folder)
    with Project.open(project.folder) as reopened:
        status = reopened.status()
        assert (status.no_model, status.encoder, reopened.labels) == (None, "offline", ["spam", "ham"])
        assert {asked.text: asked.suggestion for asked in reopened.ask(2)} == {
            "win a holiday": "spam",
            "late lunch": "ham",
        }
        np.testing.assert_allclose(reopened.model().predict_proba(TEXTS), model.predict_proba(TEXTS), 1e-4)


def test_only_shared_labels_count_as_taught(make, earlier):
    project = make(["win a holiday", "two eggs", "more eggs"], labels=["Spam", "eggs"], model=earlier)
    with Service(project) as service, service.session() as session:
        assert session.screen().no_model == project.status().no_model is not None
        project.answer("item-2", "eggs")
        assert session.screen().no_model is project.status().no_model is None
    assert project.model().predict(["win a prize", "eggs"]) == ["Spam", "eggs"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"task": "spans"}, "for the task classify"),
        ({"labels": ["red", "blue"]}, "none of the labels"),
        ({"student": "logistic"}, "student is softmax"),
        ({"model": 3}, "model must be"),
    ],
)
def test_a_model_that_does_not_fit_makes_no_project(options, message, earlier, tmp_path):
    with pytest.raises(DreamlabelError, match=message):
        Project.create(tmp_path / "new", **{"model": earlier} | options)
    assert not (tmp_path / "new").exists()


def test_what_a_started_project_cannot_do_is_explained(make, earlier):
    with pytest.raises(DreamlabelError, match="no model to start from yet"):
        make(TEXTS, model=make(TEXTS))
    project = make([], model=earlier)
    with pytest.raises(DreamlabelError, match="no answered or open item"):
        project.model()
    with pytest.raises(DreamlabelError, match="reads only the encoder offline"):
        project.use_encoder("word-vectors")
    project.add(TEXTS)
    project._store.settings.keep_weights("model", b"{")
    with pytest.raises(DreamlabelError, match="answers are safe"):
        project.ask()
