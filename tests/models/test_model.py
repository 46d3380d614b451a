import json
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import load_file
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Binarizer, StandardScaler

from dreamlabel import DreamlabelError, Learner, Model
from dreamlabel.loop.learner import engine_of
from dreamlabel.students.catalogue import STUDENTS

PREDICT = """
import json, sys, dreamlabel
found = []
for folder, texts in json.load(sys.stdin):
    model = dreamlabel.Model.load(folder)
    found.append([model.labels, model.predict(texts), [part.tolist() for part in model.predict_proba(texts)]])
print(json.dumps(found))
"""
STORABLE = [(task, kind.name) for kind in STUDENTS.values() if kind.is_storable for task in kind.tasks]


@pytest.fixture(scope="module")
def classifier(taught):
    return taught("classify").model()


@pytest.fixture
def saved(classifier, tmp_path):
    classifier.save(tmp_path / "model")
    return tmp_path / "model"


def test_every_storable_student_predicts_the_same_in_a_new_process(taught, examples, tmp_path):
    pipeline = make_pipeline(StandardScaler(), LogisticRegression())
    # With three answers some labels are unused.
    cases = [(*case, 40) for case in [*STORABLE, ("classify", pipeline), ("multilabel", pipeline)]]
    cases += [("classify", "logistic", 3), ("multilabel", "logistic", 3)]
    learners, jobs = [taught(*case) for case in cases], []
    for number, learner in enumerate(learners):
        learner.model().save(folder := tmp_path / str(number))
        jobs.append((str(folder), examples[cases[number][0]][1][35:]))
    done = subprocess.run(
        [sys.executable, "-c", PREDICT], input=json.dumps(jobs), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    for learner, (_, texts), found in zip(learners, jobs, json.loads(done.stdout), strict=True):
        assert found[:2] == json.loads(json.dumps([learner.labels, learner.predict(texts)]))
        expected = np.concatenate(learner.predict_proba(texts))
        np.testing.assert_allclose(np.concatenate(found[2]), expected, atol=1e-4)


@pytest.mark.parametrize(("task", "student"), STORABLE)
def test_a_folder_holds_numbers_and_settings_but_no_text_or_vector(task, student, taught, tmp_path):
    learner = taught(task, student, 10)
    learner.model().save(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"card.md", "model.json", "weights.safetensors"}
    contents = b"".join(path.read_bytes() for path in tmp_path.iterdir()).lower()
    words = {
        word.lower() for passage in engine_of(learner).pool.passages[:10] for word in passage.text.split()
    }
    words = [word for word in words if len(word) > 6 and word not in " ".join(learner.labels)]
    assert words and not [word for word in words if word.encode() in contents]
    first = engine_of(learner).pool.vectors.values[0]
    for tensor in load_file(tmp_path / "weights.safetensors").values():
        assert tensor.shape != first.shape or not np.allclose(tensor, first)


@pytest.mark.parametrize(
    "student",
    ["random-forest", SGDClassifier("log_loss"), make_pipeline(Binarizer(), LogisticRegression())],
    ids=str,
)
def test_a_student_that_would_need_pickle_predicts_but_is_not_saved(student, taught, examples, tmp_path):
    model = taught("classify", student).model()
    assert model.predict(examples["classify"][1][:3]) == examples["classify"][2][:3]
    with pytest.raises(DreamlabelError, match=r"cannot be saved without pickle.*logistic"):
        model.save(tmp_path / "model")
    assert not any(tmp_path.iterdir())


def edit(change):
    def apply(path):
        settings = json.loads(path.read_text())
        path.write_text(json.dumps(settings | change(settings)))

    return apply


@pytest.mark.parametrize(
    ("name", "harm", "message"),
    [
        ("model.json", lambda path: path.unlink(), "not a dreamlabel model"),
        ("model.json", lambda path: path.write_text("{"), "damaged"),
        ("model.json", lambda path: path.write_text("[]"), "damaged"),
        ("model.json", lambda path: path.write_bytes(b"\xff\x00\xfe"), "damaged"),
        ("model.json", edit(lambda old: {"labels": old["labels"][::-1]}), "was edited"),
        ("model.json", edit(lambda old: {"student": "hmm"}), "was edited"),
        ("model.json", edit(lambda old: {"format": old["format"] + 1}), "newer dreamlabel"),
        ("weights.safetensors", lambda path: path.unlink(), "is missing"),
        ("weights.safetensors", lambda path: path.write_bytes(path.read_bytes()[:-8]), "damaged"),
    ],
)
def test_a_harmed_folder_is_refused_by_name(name, harm, message, saved):
    harm(saved / name)
    with pytest.raises(DreamlabelError, match=message) as raised:
        Model.load(saved)
    assert str(saved) in str(raised.value)


def test_reformatted_settings_still_load(saved):
    edit(lambda old: {})(saved / "model.json")
    assert Model.load(saved).task == "classify"


def test_saving_replaces_a_model_but_nothing_else(saved, taught):
    model = taught("multilabel").model()
    model.save(saved)
    assert Model.load(saved).task == "multilabel"
    with pytest.raises(DreamlabelError, match="is not a dreamlabel model"):
        model.save(saved.parent)


@pytest.mark.parametrize(("task", "student"), STORABLE)
def test_blank_texts_get_a_prediction_in_their_place(task, student, taught, examples):
    model, text = taught(task, student, 10).model(), examples[task][1][0]
    empty, blank, real = model.predict(["", " \n\t", text])
    assert [real] == model.predict([text]) and model.predict([]) == []
    assert empty == blank and (empty == [] or task in ("classify", "multilabel"))
    assert all(np.isfinite(part).all() for part in model.predict_proba(["", " "]))


@pytest.mark.parametrize("student", ["crf", "hmm"])
def test_a_name_at_the_end_of_a_long_text_gets_its_offset(student):
    texts = ["so " * count + "Ana left" for count in range(1, 9)]
    learner = Learner(texts, ["PER"], task="spans", student=student, encoder="offline")
    for index, text in enumerate(texts):
        learner.tell(index, [(len(text) - 8, len(text) - 5, "PER")])
    assert learner.model().predict(["so " * 2000 + "Ana left"]) == [[(6000, 6003, "PER")]]


@pytest.mark.parametrize("student", ["softmax", "logistic"])
def test_probability_columns_follow_the_labels(student, taught, examples):
    labels, texts, answers = examples["classify"]
    model = taught("classify", student).model()
    assert model.labels == labels != sorted(labels)
    assert [labels[column] for column in model.predict_proba(texts[:40]).argmax(axis=1)] == answers[:40]


@pytest.mark.parametrize("texts", ["one text", {"text": "a"}, [None], [3], ["half \ud83d"], None])
def test_what_is_not_a_list_of_texts_is_refused(texts, saved):
    with pytest.raises(DreamlabelError, match="text"):
        Model.load(saved).predict(texts)
