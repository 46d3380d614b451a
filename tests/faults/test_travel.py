"""A model away from the place and the process that made it."""

import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import accuracy_score

from dreamlabel import DreamlabelError, Learner, Model, Project, lab
from dreamlabel.cli.main import main
from dreamlabel.encoders import hub
from dreamlabel.encoders.folders import unusable
from dreamlabel.students.catalogue import STUDENTS

STORABLE = [(task, kind.name) for kind in STUDENTS.values() if kind.is_storable for task in kind.tasks]


@pytest.fixture
def run(capsys):
    def run(line, code=0):
        with pytest.raises(SystemExit) as ending:
            main(line.split())
        out, err = capsys.readouterr()
        assert ending.value.code == code, err
        return err if code else out

    Path("new.txt").write_text("where is my parcel\ncharged twice\n")
    return run


@pytest.fixture
def train(tickets, run):
    """Make the project `p`, and save its model."""

    def train(encoder, output):
        with Project.create("p", encoder=encoder) as project:
            project.add(tickets[:12])
        run(f"train p -o {output} --no-tune")

    return train


def no_network(name, commit, recipe):
    raise unusable(name, "the download failed (ConnectError)")


@pytest.fixture
def tiny_hub(bert, monkeypatch):
    """Every name is the tiny model."""
    monkeypatch.setattr(hub, "find_commit", lambda name: "a" * 40)
    monkeypatch.setattr(hub, "_downloaded", lambda name, commit, patterns: bert)


@pytest.mark.parametrize("encoder", ["old/bert", "old/words.txt", "old/bert+words+old/words.txt"])
def test_a_model_outlives_a_move_of_the_folder_that_holds_it_and_its_encoder(encoder, bert, train, run):
    shutil.copytree(bert, "old/bert")
    Path("old/words.txt").write_text("my 1 0\nthe 0 1\nparcel 1 1\n")
    train(encoder, "old/model")
    before = run("predict old/model new.txt")
    Path("old").rename("new")
    assert run("predict new/model new.txt") == before
    Path("new/model").rename("alone")
    shutil.rmtree("new")
    assert run("predict alone new.txt") == before


def test_without_a_network_predict_gives_advice_that_it_can_take(tiny_hub, train, run, monkeypatch):
    train("someone/tiny", "model")
    monkeypatch.setattr(hub, "download", no_network)
    monkeypatch.setenv("DREAMLABEL_CACHE", "empty")
    for_model, for_project = (run(f"predict {source} new.txt", 1) for source in ("model", "p"))
    assert (
        "download failed" in for_model and "dreamlabel package" in for_model and "--encoder" not in for_model
    )
    assert "dreamlabel train p -o MODEL --encoder NAME" in for_project
    run("train p -o MODEL --encoder offline")
    assert run("predict p new.txt").count('"predicted": true') == 2


@pytest.mark.parametrize(("task", "student"), STORABLE)
def test_a_model_of_any_student_can_be_pickled(task, student, taught, examples):
    taught(task, student, 6).model().save("model")
    model, texts = Model.load("model"), examples[task][1][:3]
    expected = model.predict_with_confidence(texts)
    assert pickle.loads(pickle.dumps(model)).predict_with_confidence(texts) == expected


@pytest.mark.parametrize("encoder", ["{bert}", "someone/tiny+words", "words.txt", "word-vectors:4"])
def test_a_model_of_any_encoder_can_be_pickled_before_and_after_use(encoder, bert, tiny_hub):
    Path("words.txt").write_text("red 1 0\nblue 0 1\n")
    learner = Learner(texts := ["red", "blue"], ["a", "b"], encoder=encoder.format(bert=bert))
    for index, label in enumerate("ab"):
        learner.tell(index, label)
    learner.model().save("model")
    fresh = pickle.dumps(model := Model.load("model"))
    expected = model.predict_proba(texts)
    for sent in fresh, pickle.dumps(model), pickle.dumps(learner.model()):
        assert np.array_equal(pickle.loads(sent).predict_proba(texts), expected)


@pytest.mark.parametrize("task", ["classify", "multilabel", "spans", "tags"])
def test_a_metric_function_gets_the_values_as_a_model_gives_them(task, examples):
    def exact(truths, predictions):
        seen.append((truths, predictions))
        return np.mean([true == said for true, said in zip(truths, predictions, strict=True)])

    (_, texts, answers), seen = examples[task], []
    data = texts[:8], answers[:8]
    settings = {"task": task, "encoder": "offline", "initial": 7, "budget": 8, "repeats": 1, "jobs": 1}
    result = lab.simulate(data, data, "random", metric=exact, **settings)
    if task == "spans":
        answers = [[(span["start"], span["end"], span["label"]) for span in own] for own in answers]
    assert [sorted(each) for each in seen[0][0]] == [sorted(each) for each in answers[:8]]
    assert result.metric == "exact" and result["random"].finals[0] == exact(*seen[-1]) > 0.5


def test_a_metric_function_goes_to_the_workers_and_must_return_a_number(tickets):
    def finals(metric, jobs=1):
        settings = {"encoder": "offline", "budget": 8, "repeats": 2}
        return lab.simulate(
            tickets[:20], tickets[20:50], "random", metric=metric, jobs=jobs, **settings
        ).baseline.finals

    assert finals(lambda true, said: accuracy_score(true, said), 2) == pytest.approx(finals("accuracy"))
    for wrong in None, np.nan, "good", [1]:
        with pytest.raises(DreamlabelError, match="must return a number"):
            finals(lambda true, said, wrong=wrong: wrong)
    with pytest.raises(DreamlabelError, match="metric"):
        finals(3)
