"""One module, so that all share one cluster. The last test ends it."""

import json
import logging
import socket
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from dataclasses import replace
from itertools import count, islice
from pathlib import Path

import numpy as np
import pytest

from dreamlabel import DreamlabelError, Learner, Model, Project, lab
from dreamlabel.cluster import connected
from dreamlabel.core.items import Item
from dreamlabel.encoders.pretrained import PretrainedEncoder
from dreamlabel.lab.summary import ranked
from dreamlabel.models.folder import write_model
from dreamlabel.models.model import parts_of, stream
from dreamlabel.models.parts import Tuning
from dreamlabel.policies.policy import Policy
from dreamlabel.policies.policy_file import write_policy

TEXTS = [f"{colour} thing {number}" for number in range(150) for colour in ("red", "blue")]
DATA = TEXTS[:60], ["warm", "cool"] * 30


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr("dreamlabel.models.model._CHUNK_CHARACTERS", 300)
    monkeypatch.setattr("dreamlabel.project.learning.encoding.SHARD_CHARACTERS", 200)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("dreamlabel.cluster.executor.PATIENCE", 1)


@pytest.fixture
def refusals(run, samples, tmp_path):
    """The messages of the commands for an unfit cluster. None of them may change a file."""
    train, test = samples("tickets")
    run("init", "p", train, "--task", "classify", "--encoder", "offline")
    commands = {
        "encode": ["p", "--encoder", "words.txt"],
        "predict": ["p", test, "-o", "out.csv"],
        "simulate": [train, "--test", test, "--encoder", "words.txt", "--report", "out.html"],
        "pretrain": [train, "-o", "out.policy", "--encoder", "words.txt"],
    }

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    def refusals(address, names=commands):
        before = files()
        [message] = {run(name, *commands[name], "--cluster", address, fails=True) for name in names}
        assert files() == before
        return message

    return refusals


def curves(result):
    return {name: (each.picks, each.runs.tolist()) for name, each in ranked(result).items()}


def model_of(encoder):
    learner = Learner(DATA[0], ["warm", "cool"], encoder=encoder, strategy="random")
    for index in range(10):
        learner.tell(index, DATA[1][index])
    return learner.model()


def cached_vectors(folder):
    [file] = Path(folder).glob("vectors-*.sqlite")
    with closing(sqlite3.connect(file)) as database:
        return dict(database.execute("SELECT key, data FROM vectors"))


def test_dask_is_not_imported_unless_a_cluster_is_named():
    code = """
import sys, dreamlabel.cli.main, dreamlabel.lab, dreamlabel.project.learning.encoding
assert not {"dask", "distributed"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_without_dask_the_extra_is_named(refusals, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "dreamlabel.cluster.executor", raising=False)
    assert "pip install 'dreamlabel[dask]'" in refusals("tcp://127.0.0.1:0")


def test_an_address_with_no_scheduler_is_refused(refusals, impatient):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{deaf.getsockname()[1]}"
        assert f"no Dask scheduler answers at {place}" in refusals(place, ["encode"])
        assert "no Dask scheduler answers" in refusals(f"pigeon://{place}")
    assert "scheduler's address" in refusals("")


def test_a_cluster_with_no_workers_is_refused(machines, refusals, impatient):
    machines.kill(*machines.workers)
    machines.settle()
    assert "has no workers" in refusals(machines.address, ["predict"])


@pytest.mark.parametrize("has", ["no dreamlabel", "dreamlabel 9.9 ", "dreamlabel 0"])
def test_a_worker_with_other_code_is_refused(has, machines, refusals):
    code = machines.bare if has == "no dreamlabel" else machines.install(has)
    if has == "dreamlabel 9.9 ":
        (code / "dreamlabel-9.9.dist-info").mkdir()
        (code / "dreamlabel-9.9.dist-info/METADATA").write_text("Name: dreamlabel\nVersion: 9.9\n")
    elif has == "dreamlabel 0":
        (code / "dreamlabel/lab/run.py").write_text("# another commit of the same version")
    name = machines.add_worker(code)
    try:
        machines.settle()
        assert f"has {has}" in refusals(machines.address)
    finally:
        machines.kill(name)


def test_the_workers_cannot_read_our_files(cluster):
    with connected(cluster.address) as executor, pytest.raises(FileNotFoundError, match="another machine"):
        executor.submit(Path.read_text, Path("words.txt").resolve()).result()


def test_simulate_sends_the_policy_file_and_the_earlier_model(cluster, run, samples, tmp_path):
    train, test = samples("tickets")
    write_policy(tmp_path / "mine.policy", Policy.random(np.random.default_rng(5)).stored(by_word=False))
    Path("few.jsonl").write_bytes(b"".join(test.read_bytes().splitlines(keepends=True)[:10]))
    run("init", "p", "few.jsonl", "--task", "classify", "--encoder", "words.txt")
    run("train", "p", "-o", "model")
    names = f"dream-frozen:policy={tmp_path}/mine.policy,dream-frozen"
    words = ["simulate", train, "--test", test, "--strategy", names, "--model", tmp_path / "model", "--json"]
    words += ["--budget", 10, "--repeats", 2]
    before = cluster.tasks_done()
    there, here = (
        [entry["runs"] for entry in json.loads(run(*words, *flags))["strategies"].values()]
        for flags in (["--cluster", cluster.address], ["--jobs", 1])
    )
    assert there == here and here[0] != here[1]
    assert all(done > before[name] + 1 for name, done in cluster.tasks_done().items())


def test_simulate_outlives_a_worker_and_sends_the_pool_once(cluster, samples):
    def kill(stage, done, total):
        if (stage, done) == ("Simulating", 5):
            assert sum(key.startswith("loads") for key in cluster.tasks()) == 1
            cluster.kill_the_holder()

    strategies = {"margin": "margin", "mine": lambda view: view.beliefs.entropy}
    settings = {"encoder": "words.txt", "budget": 10, "repeats": 4}
    there = lab.simulate(*samples("tickets"), strategies, cluster=cluster.address, progress=kill, **settings)
    assert len(cluster.workers) == 1
    assert curves(there) == curves(lab.simulate(*samples("tickets"), strategies, jobs=1, **settings))


def test_errors_in_a_users_function_reach_the_user(cluster, monkeypatch):
    def simulate(strategy, **more):
        lab.simulate(DATA, DATA, strategy, encoder="words.txt", budget=7, cluster=cluster.address, **more)

    with pytest.raises(ZeroDivisionError):
        simulate(lambda view: 1 / 0)
    lock = threading.Lock()
    with pytest.raises(DreamlabelError, match="cannot be sent"):
        simulate(lambda view: lock)
    Path("only_here.py").write_text("def score(view): ...")
    monkeypatch.syspath_prepend(Path.cwd())
    with pytest.raises(DreamlabelError, match=r"a worker lacks code .*only_here"):
        simulate(__import__("only_here").score)
    with pytest.raises(DreamlabelError, match="neither --jobs"):
        simulate("margin", jobs=2)


def test_pretrain_gives_the_same_policy_though_a_worker_dies(cluster, run, samples):
    def kill(stage, done, total):
        if (stage, done) == ("Playing episodes", 4):
            cluster.kill_the_holder()

    sources = samples("tickets")
    words = ["pretrain", *sources, "--encoder", "words.txt", "--episodes", 8, "--budget", 8]
    run(*words, "-o", "here.policy")
    before = cluster.tasks_done()
    run(*words, "-o", "there.policy", "--cluster", cluster.address)
    assert sum(cluster.tasks_done().values()) >= sum(before.values()) + 8
    settings = {"encoder": "words.txt", "episodes": 8, "budget": 8}
    lab.pretrain(sources, "killed.policy", cluster=cluster.address, progress=kill, **settings)
    assert len(cluster.workers) == 1
    assert len({Path(f"{name}.policy").read_bytes() for name in ("here", "there", "killed")}) == 1


def test_a_method_that_gains_nothing_says_so(cluster):
    settings = {"method": "alil:state=portable", "encoder": "words.txt", "episodes": 1, "budget": 2}
    assert "cluster was not used" in lab.pretrain(DATA, "out", cluster=cluster.address, **settings)[-1]


def test_predict_writes_the_same_file(cluster, run, samples, small_shards):
    train, test = samples("news")
    Path("few.jsonl").write_bytes(b"".join(test.read_bytes().splitlines(keepends=True)[:10]))
    run("init", "p", "few.jsonl", "--task", "spans", "--encoder", "offline", "--strategy", "random")
    run("train", "p", "-o", "model")
    here = run("predict", "model", train)
    assert run("predict", "model", train, "--cluster", cluster.address) == here
    assert '"start"' in here


def test_predicting_streams_in_order_and_outlives_a_worker(cluster, small_shards):
    model, numbers = model_of("words.txt"), count()

    def item(number):
        return Item(TEXTS[number % 300], str(number), columns={"stays here": threading.Lock})

    with closing(stream(model, map(item, numbers), cluster=cluster.address)) as endless:
        found = list(islice(endless, 100))
        cluster.kill_the_holder()
        found += islice(endless, 200)
    # Endless here too, so that the last shard is the same: rounding follows the size of a batch.
    assert found == list(islice(stream(model, map(item, count())), 300))
    assert next(numbers) <= 300 + 4 * 10  # two shards of ten for each worker


def test_encode_resumes_outlives_a_worker_and_fills_this_cache(cluster, bert, run, small_shards, monkeypatch):
    def interrupt(stage, done, total):
        if done > 120:
            raise KeyboardInterrupt

    def kill(stage, done, total):
        if done > 240 and len(cluster.workers) == 2:
            cluster.kill_the_holder()

    with Project.create("p", task="classify", labels=["warm", "cool"], encoder=str(bert)) as project:
        project.add(TEXTS)
        with monkeypatch.context() as patch:
            patch.setenv("DREAMLABEL_CACHE", "local")
            project.encode()
        with monkeypatch.context() as patch:
            patch.delattr(PretrainedEncoder, "encode")  # so the workers must have done it
            project.progress = interrupt
            with pytest.raises(KeyboardInterrupt):
                project.encode(cluster=cluster.address)
            assert 0 < len(cached_vectors("cache")) < 150
            cluster.until(lambda: not cluster.tasks())
            project.progress = kill
            assert project.encode(cluster=cluster.address) == 300
    assert len(cluster.workers) == 1
    assert cached_vectors("cache") == cached_vectors("local")
    assert not list(cluster.folder.rglob("vectors-*"))

    before = cluster.tasks_done()
    assert run("encode", "p", "--cluster", cluster.address) == "Encoded 300 passages.\n"
    assert cluster.tasks_done() == before

    model = model_of(str(bert))
    assert np.array_equal(model.predict_proba(TEXTS, cluster=cluster.address), model.predict_proba(TEXTS))
    monkeypatch.setattr("dreamlabel.encoders.travelling.MOST_BYTES", 1000)
    with pytest.raises(DreamlabelError, match="Use a Hugging Face name"):
        model.predict(TEXTS, cluster=cluster.address)


def test_each_part_of_a_joined_encoder_travels_with_its_tuning(cluster, bert, small_shards, monkeypatch):
    name = f"words.txt+{bert}"
    with Project.create("p", task="classify", labels=["warm", "cool"], encoder=name) as project:
        project.add(TEXTS[:40])
        with monkeypatch.context() as patch:
            patch.delattr(PretrainedEncoder, "encode")
            assert project.encode(cluster=cluster.address) == 40
    assert len(cached_vectors("cache")) == 40

    parts = parts_of(quick := model_of(name))
    shifts = {"model.encoder.layer.0.output.dense.bias": np.linspace(-1, 1, 16, dtype=np.float16)}
    write_model(Path("tuned"), replace(parts, tuning=Tuning([{}, shifts], parts.student)))
    tuned, texts = Model.load("tuned"), TEXTS[:40]
    there = tuned.predict_proba(texts, cluster=cluster.address)
    assert np.array_equal(there, tuned.predict_proba(texts))
    assert not np.allclose(there, quick.predict_proba(texts))


def test_a_function_as_the_encoder_travels(cluster):
    model = model_of(lambda texts: [[text.count(letter) for letter in "rb1"] for text in texts])
    assert model.predict(TEXTS[:20], cluster=cluster.address) == DATA[1][:20]


def test_work_goes_on_with_a_newcomer_after_every_worker_has_died(machines):
    if not machines.workers:
        machines.add_worker()
    machines.settle()
    with connected(machines.address) as cluster:
        assert cluster.submit(divmod, 7, 2).result() == (3, 1)
        machines.kill(*machines.workers)
        waiting = cluster.submit(divmod, 7, 3)
        machines.add_worker()
        assert waiting.result() == (2, 1)


def test_work_ends_with_one_message_when_the_cluster_cannot_finish_it(machines, monkeypatch, caplog):
    def lose(what, message):
        if not machines.workers:
            machines.add_worker()
        machines.settle()
        with pytest.raises(DreamlabelError, match=message), connected(machines.address) as cluster:
            endless = cluster.submit(lambda _: (Path("began").touch(), threading.Event().wait()), None)
            machines.until(lambda: any(machines.on_workers(lambda: Path("began").exists())))
            what()
            endless.result()

    def allow_failures(count):
        machines.client.run_on_scheduler(
            lambda dask_scheduler: setattr(dask_scheduler, "allowed_failures", count)
        )

    monkeypatch.setattr(logging.getLogger("distributed"), "handlers", [caplog.handler])
    allow_failures(0)
    lose(lambda: machines.kill(*machines.workers), "died at the same task")
    allow_failures(3)
    monkeypatch.setattr("dreamlabel.cluster.executor.RESTART_PATIENCE", 0)
    lose(lambda: machines.kill(*machines.workers), "has no workers")
    lose(lambda: (machines.client.close(), machines.scheduler.kill()), "was lost")
    assert not caplog.records
