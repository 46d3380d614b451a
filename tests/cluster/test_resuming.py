import json
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_array

from dreamlabel import Learner, Project, lab
from dreamlabel.encoders.pretrained import PretrainedEncoder
from dreamlabel.lab import workers
from dreamlabel.policies.policy import Policy
from dreamlabel.policies.policy_file import write_policy

TEXTS = [f"{colour} thing {number}" for number in range(20) for colour in ("red", "blue")]
LABELS = ["warm", "cool"] * 20
BASE = {"train": (TEXTS, LABELS), "test": (TEXTS[:20], LABELS[:20]), "encoder": "words.txt"}
BASE |= {"strategies": "dream-frozen:policy=mine.policy", "budget": 8, "repeats": 2, "jobs": 1}


def save_policy(seed):
    write_policy(Path("mine.policy"), Policy.random(np.random.default_rng(seed)).stored(by_word=False))


def save_model(answers):
    learner = Learner(TEXTS, ["warm", "cool"], encoder="words.txt", strategy="random")
    for index in range(answers):
        learner.tell(index, LABELS[index])
    learner.model().save("model")


def interrupt(after=3, **changes):
    def stop(stage, done, total):
        if (stage, done) == ("Simulating", after):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        lab.simulate(**BASE | changes, progress=stop)


@pytest.fixture
def played(monkeypatch):
    """Simulate, and return how many runs had to be played."""
    save_policy(0)
    jobs, run = [], workers.run
    monkeypatch.setattr(workers, "run", lambda experiment, job: jobs.append(job) or run(experiment, job))

    def played(**changes):
        jobs.clear()
        lab.simulate(**BASE | changes)
        return len(jobs)

    return played


@pytest.mark.parametrize("name", ["tickets", "news"])
def test_a_resumed_simulation_gives_the_same_result_and_then_keeps_nothing(name, samples):
    train, test = samples(name)
    settings = {"train": train, "test": test, "strategies": "margin", "pool": 40}
    whole = lab.simulate(**BASE | settings).as_json()
    interrupt(**settings)
    kept = [json.loads(file.read_text()) for file in Path("cache/runs").iterdir()]
    resumed = lab.simulate(**BASE | settings).as_json()
    assert len(kept) == 3 and resumed["notes"].pop().endswith("interrupted simulation: 3 of 4.")
    for result in whole, resumed:
        del result["baseline"]["seconds_per_query"], result["strategies"]["margin"]["seconds_per_query"]
    assert resumed == whole
    assert not list(Path("cache/runs").iterdir())


def test_only_the_runs_that_are_left_are_played(played):
    interrupt()
    assert played() == 1
    interrupt(after=4)
    assert played() == 0
    interrupt()
    assert played(repeats=3) == 3


@pytest.mark.parametrize(
    "change",
    [
        {"train": (["green", *TEXTS[1:]], LABELS)},
        {"train": (TEXTS, ["cool", *LABELS[1:]])},
        {"test": (["green", *TEXTS[1:20]], LABELS[:20])},
        {"test": (TEXTS[:20], ["cool", *LABELS[1:20]])},
        {"descriptions": {"warm": "red"}},
        {"budget": 9},
        {"initial": 4},
        {"batch": 2},
        {"pool": 39},
        {"seed": 1},
        {"metric": "macro_f1"},
        {"audit": 0.5},
        {"student": "logistic"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_changed_input_or_setting_reuses_nothing(change, played):
    interrupt()
    assert played(**change) == 4


def test_a_changed_policy_or_cost_spoils_only_the_runs_that_use_it(played):
    interrupt(after=4)
    save_policy(1)
    assert played() == 2
    interrupt(after=4)
    assert played(cost="words") == 2


def test_a_changed_model_or_encoder_file_or_dreamlabel_reuses_nothing(played, monkeypatch):
    save_model(4)
    interrupt(model="model")
    assert played(model="model") == 1
    interrupt(model="model")
    save_model(6)
    assert played(model="model") == 4

    interrupt()
    Path("words.txt").write_text("red 1 0\nblue 1 1\n")
    assert played() == 4

    interrupt()
    monkeypatch.setattr("dreamlabel.lab.kept_runs.build", lambda: "another")
    assert played() == 4


@pytest.mark.parametrize("form", [np.array, csr_array])
def test_vectors_count_by_their_values(form, played, rng):
    def given(vectors):
        return {"train": (form(vectors), LABELS), "test": (form(vectors), LABELS), "encoder": None}

    interrupt(**given(vectors := rng.normal(size=(40, 4))))
    assert played(**given(vectors + np.eye(40, 4))) == 4
    assert played(**given(vectors)) == 1


def test_runs_that_depend_on_a_users_function_are_never_kept(played):
    mine = {"strategies": {"mine": lambda view: view.beliefs.entropy}}
    interrupt(after=4, **mine)
    assert played(**mine) == 2
    interrupt(unit=lambda work: 1)
    assert played(unit=lambda work: 1) == 4


def test_a_damaged_run_is_played_again_and_an_unwritable_cache_stops_nothing(played, monkeypatch):
    interrupt(after=4)
    cut, edited, other, _ = Path("cache/runs").iterdir()
    other.write_bytes(cut.read_bytes())
    cut.write_bytes(cut.read_bytes()[:50])
    edited.write_text(edited.read_text().replace('"picks": [', '"picks": [0, '))
    assert played() == 3
    monkeypatch.setenv("DREAMLABEL_CACHE", "mine.policy")
    assert played() == 4


def test_all_runs_use_the_policy_as_it_was_at_the_start(played):
    expected = lab.simulate(**BASE)[BASE["strategies"]].picks
    found = lab.simulate(**BASE, progress=lambda *_: save_policy(1))[BASE["strategies"]].picks
    assert found == expected != lab.simulate(**BASE)[BASE["strategies"]].picks


def test_an_interrupted_encode_goes_on_where_it_was(bert, monkeypatch):
    def stop(stage, done, total):
        raise KeyboardInterrupt

    def counting(encoder, passages):
        encoded.extend(passage.text for passage in passages)
        return encode(encoder, passages)

    encoded, encode = [], PretrainedEncoder.encode
    monkeypatch.setattr(PretrainedEncoder, "encode", counting)
    monkeypatch.setattr("dreamlabel.project.learning.encoding.SHARD_CHARACTERS", 200)
    with Project.create("p", task="classify", labels=["warm", "cool"], encoder=str(bert)) as project:
        project.add(TEXTS)
        project.progress = stop
        with pytest.raises(KeyboardInterrupt):
            project.encode()
        assert 0 < len(encoded) < 40 and not project._store.settings.encoded
    with Project.open("p") as project:
        assert project.encode() == 40
    assert sorted(encoded) == sorted(TEXTS)


def test_encoding_an_empty_project_leaves_its_encoder_to_be_chosen():
    with Project.create("p", task="classify", labels=["warm", "cool"]) as project:
        assert project.encode() == 0
        assert project._store.settings.encoder is None
