"""What is packaged, and where."""

import numpy as np
import pytest

from dreamlabel import DreamlabelError, Learner, Model, Project


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_the_command_writes_the_folder_and_replaces_only_its_own_files(run, saved, tmp_path):
    folder = tmp_path / "new/shipped"
    run("package", saved / "spans", "-o", folder)
    (folder / "Dockerfile").write_text("mine")
    assert "Packaged a classify model" in run("package", saved / "classify", "-o", folder).out
    found = contents(folder)
    assert found.pop("Dockerfile") == b"mine"
    assert sorted(found) == [
        "card.md",
        "familiarity.npz",
        "predict.py",
        "requirements.txt",
        "settings.json",
        "student.onnx",
    ]
    assert found["card.md"] == (saved / "classify/card.md").read_bytes()


def test_other_folders_are_left_alone(run, saved, tmp_path):
    (tmp_path / "settings.json").write_text('{"theme": "dark"}')
    for place in tmp_path, tmp_path / "settings.json", saved / "spans":
        assert "is not a dreamlabel package" in run("package", saved / "classify", "-o", place, code=1).err
    assert contents(tmp_path) == {"settings.json": b'{"theme": "dark"}'}


def test_an_interruption_leaves_what_was_there(saved, tmp_path, monkeypatch):
    Model.load(saved / "classify").package(tmp_path / "earlier")
    before = contents(tmp_path / "earlier")

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("dreamlabel.models.package.folder.student_graph", interrupt)
    for name in "earlier", "new/inner":
        with pytest.raises(KeyboardInterrupt):
            Model.load(saved / "spans").package(tmp_path / name)
    assert [each.name for each in tmp_path.iterdir()] == ["earlier"]
    assert contents(tmp_path / "earlier") == before


@pytest.mark.parametrize(("task", "student"), [("classify", "nearest-neighbours"), ("spans", "hmm")])
def test_other_students_are_refused(taught, tmp_path, task, student):
    with pytest.raises(
        DreamlabelError, match=f"the student {student} cannot be packaged. These can: softmax"
    ):
        taught(task, student).model().package(tmp_path / "package")
    assert not (tmp_path / "package").exists()


def test_a_function_and_word_vectors_are_refused(tmp_path):
    (table := tmp_path / "table.vec").write_text("2 2\ngood 1 0\nbad 0 1\n")
    for encoder in str(table), lambda texts: np.array([[len(text), 1.0] for text in texts]):
        learner = Learner(["good", "bad", "good bad"], ["a", "b"], encoder=encoder, strategy="margin")
        learner.tell(0, "a")
        learner.tell(1, "b")
        with pytest.raises(DreamlabelError, match=r"the encoder .* cannot be packaged"):
            learner.model().package(tmp_path / "package")


def test_a_project_is_sent_to_train(run, tmp_path):
    Project.create(tmp_path / "tickets", task="classify", encoder="offline").close()
    assert "dreamlabel train" in run("package", tmp_path / "tickets", "-o", tmp_path / "out", code=1).err
