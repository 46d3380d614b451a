"""What each format version stored opens whole. The archives come from store_fixtures.py."""

import json
import runpy
import zipfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from dreamlabel import Learner, Model, Project
from dreamlabel.models import folder
from dreamlabel.policies import policy_file
from dreamlabel.store import schema

HERE = Path(__file__).parent
fixtures = SimpleNamespace(**runpy.run_path(str(HERE / "store_fixtures.py")))


def stored(kind):
    for archive in sorted(HERE.glob("formats/*.zip")):
        for name, held in json.loads(zipfile.Path(archive, "held.json").read_text("utf-8")).items():
            if name.startswith(kind):
                yield pytest.param(archive, name, held, id=f"{archive.stem}-{name}")


@pytest.fixture
def path(archive, name, tmp_path):
    with zipfile.ZipFile(archive) as packed:
        packed.extractall(tmp_path, [each for each in packed.namelist() if each.startswith(name)])
    return tmp_path / name


def test_the_present_version_has_an_archive():
    newest = max(each.FORMAT_VERSION for each in (schema, folder, policy_file))
    assert (HERE / f"formats/{newest}.zip").exists()


@pytest.mark.parametrize(("archive", "name", "held"), list(stored("projects")))
def test_a_project_holds_all_that_it_did_and_goes_on(path, held):
    with Project.open(path) as project:
        now = fixtures.as_json(fixtures.held_by_project(project))
        settings = now["status"]["settings"]
        assert not any(settings.pop(name) for name in settings.keys() - held["status"]["settings"].keys())
        assert not any(now.pop(name) for name in now.keys() - held.keys())
        assert now == held
        assert project.undo(annotator="second") == "t0"
        [question] = project.ask(1)
        project.skip(question.id)
        project.answer("t0", fixtures.ANSWERS[project.task][0])
        assert sorted(project.model().labels) == ["money", "post"]


@pytest.mark.parametrize(("archive", "name", "held"), list(stored("models")))
def test_a_model_predicts_as_it_did_and_so_it_does_when_saved_again(path, held, tmp_path, monkeypatch):
    monkeypatch.setenv("DREAMLABEL_PRECISION", "float32")
    Model.load(path).save(tmp_path / "again")
    for model in map(Model.load, [path, tmp_path / "again"]):
        found = fixtures.held_by_model(model)
        assert (found["labels"], found["is_tuned"]) == (held["labels"], held.get("is_tuned", False))
        if "predictions" in held:
            assert fixtures.as_json(found["predictions"]) == held["predictions"]
        for numbers in held.keys() & {"probabilities", "confidences"}:
            # A pretrained encoder's vectors are rounded to float16, and a last bit may fall the other way.
            np.testing.assert_allclose(found[numbers], held[numbers], atol=2e-3 if model.is_tuned else 1e-4)
        if "confidences" not in held:  # format 1, which has no decision and no card
            assert "without a record" in model.card
            if model.task == "classify":
                likeliest = np.argmax(held["probabilities"], axis=1)
                assert model.predict(fixtures.TEXTS) == [model.labels[at] for at in likeliest]
                assert found["confidences"] == pytest.approx(np.max(held["probabilities"], axis=1), abs=1e-4)


@pytest.mark.parametrize(("archive", "name", "held"), list(stored("policies")))
def test_a_policy_has_its_weights_and_picks(path, held):
    assert fixtures.held_by_policy(path) == pytest.approx(held)
    learner = Learner(fixtures.TEXTS, ["money", "post"], encoder="offline", policy=path, audit=0)
    learner.tell(0, "money")
    learner.tell(1, "post")
    assert [learner.chosen_by(index) for index in learner.ask(2)] == ["dream", "dream"]
