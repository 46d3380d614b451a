"""Several encoders and students in one simulation."""

import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from dreamlabel import DreamlabelError, lab
from dreamlabel.lab import summary, workers
from dreamlabel.lab.variants import variants

PAIRS = {"encoder": ["a.txt", "b.txt"], "student": ["softmax", "logistic"]}


@pytest.fixture
def tickets(examples, rng, tmp_path, monkeypatch):
    """With two narrow tables of their words, which are quick to learn from."""
    _, texts, answers = examples["classify"]
    monkeypatch.chdir(tmp_path)
    for name in PAIRS["encoder"]:
        words = sorted(set(re.findall("[a-z]+", " ".join(texts).lower())))
        Path(name).write_text("".join(f"{word} {' '.join(map(str, rng.normal(size=8)))}\n" for word in words))
    return (texts[:20], answers[:20]), (texts[20:], answers[20:])


@pytest.fixture
def played(monkeypatch, tmp_path):
    jobs, run = [], workers.run
    monkeypatch.setenv("DREAMLABEL_CACHE", str(tmp_path))
    monkeypatch.setattr(workers, "run", lambda experiment, job: jobs.append(job) or run(experiment, job))
    return jobs


def test_each_pair_scores_as_it_does_alone_against_the_first_ones_random(simulate, tickets):
    result = simulate(*tickets, budget=7, **PAIRS)
    assert len(result.strategies) == 8 and result.baseline is result["random (a.txt, softmax)"]
    alone = simulate(*tickets, budget=7, encoder="b.txt", student="logistic")
    for name in "random", "margin":
        assert np.array_equal(result[f"{name} (b.txt, logistic)"].runs, alone[name].runs)
    gain = alone["margin"].areas.mean() - result.baseline.areas.mean()
    assert result.difference("margin (b.txt, logistic)").mean == pytest.approx(gain)
    assert result["random (b.txt, logistic)"].picks == result.baseline.picks
    assert result.settings["student"] == PAIRS["student"]
    assert [Path(name).name for name in result.settings["encoder"]] == PAIRS["encoder"]


def test_an_unlisted_random_runs_once_and_is_named_for_its_pair(simulate, tickets, played):
    result = simulate(*tickets, "margin", budget=7, encoder=PAIRS["encoder"])
    assert list(result.strategies) == ["margin (a.txt)", "margin (b.txt)"] and len(played) == 6
    assert next(iter(summary.ranked(result))) == "random (a.txt)"


def test_names_lose_their_organisations_unless_that_makes_two_alike():
    assert [each.name for each in variants(["a/x+words", "b/y"], None)] == ["x+words", "y"]
    assert [each.name for each in variants(["a/x", "b/x"], "softmax")] == ["a/x", "b/x"]


def test_students_are_compared_on_vectors_too(simulate, blobs):
    result = simulate(*blobs, "margin", budget=7, student=[None, LogisticRegression(C=9)])
    assert list(result.strategies) == ["margin (default)", "margin (LogisticRegression(C=9))"]
    assert result.settings["encoder"] is None


def test_two_students_of_one_kind_are_still_told_apart(simulate, blobs):
    result = simulate(*blobs, "margin", budget=7, student=[LogisticRegression(), LogisticRegression(C=9)])
    assert "first encoder and student" in summary.explanations(result)[0]


def test_a_joined_encoder_goes_to_the_workers(simulate, tickets, bert):
    here, there = (
        simulate(*tickets, "margin", budget=7, repeats=1, encoder=f"{bert}+a.txt", jobs=jobs)
        for jobs in (1, 2)
    )
    assert np.array_equal(here["margin"].runs, there["margin"].runs)


def test_progress_runs_once_over_all_pairs_and_an_interruption_keeps_them_all(
    simulate, tickets, played, tmp_path
):
    def stop(stage, done, total):
        if stage == workers.STAGE:
            seen.append((done, total))
        if len(played) == 6:
            raise KeyboardInterrupt

    seen, settings = [], {"budget": 7, "encoder": PAIRS["encoder"]}
    with pytest.raises(KeyboardInterrupt):
        simulate(*tickets, progress=stop, **settings)
    assert seen == sorted(seen) and seen[-1] == (6, 8)
    resumed = simulate(*tickets, **settings)
    assert len(played) == 8 and not list((tmp_path / "runs").iterdir())
    assert [note for note in resumed.notes if "taken over" in note] == [
        "Runs taken over from an interrupted simulation: 6 of 8."
    ]
    for name, curves in simulate(*tickets, **settings).strategies.items():
        assert np.array_equal(curves.runs, resumed[name].runs)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"encoder": ["offline", "offline"]}, "same name"),
        ({"encoder": ["offline", "./gone"]}, "no folder or file"),
        ({"encoder": "offline", "student": ["softmax", "crf"]}, "crf"),
        ({"encoder": ["offline", "words"], "student": "cnn"}, "reads word vectors"),
        ({"encoder": "offline", "student": ["softmax", "svm"], "strategies": "egl"}, "svm"),
    ],
)
def test_a_wrong_choice_is_refused_before_any_run(settings, message, tickets, played):
    with pytest.raises(DreamlabelError, match=message):
        lab.simulate(*tickets, budget=7, jobs=1, **settings)
    assert not played
