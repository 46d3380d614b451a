import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import active_children
from multiprocessing.reduction import ForkingPickler

import numpy as np
import pytest

from dreamlabel import DreamlabelError
from dreamlabel.core.items import Passage
from dreamlabel.encoders import cached, load_encoder
from dreamlabel.lab.portable import PortableEncoder

UNGUARDED_SCRIPT = """
import json
import os
from dreamlabel.lab import simulate

print("started")
texts = [f"{colour} thing {number}" for number in range(20) for colour in ("red", "blue", "grey")]
data = texts, ["warm", "cool", "warm"] * 20
strategies = {"doubt": lambda view: view.beliefs.doubts}
for jobs in 1, 2:
    result = simulate(data, data, strategies, encoder="offline", budget=9, repeats=1, jobs=jobs)
    print(json.dumps([(each.picks, each.runs.tolist()) for each in (result.baseline, result["doubt"])]))
"""


def test_workers_take_a_lambda_from_an_unguarded_script_and_change_no_result(tmp_path):
    (script := tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    started, alone, shared = done.stdout.splitlines()
    assert (started, done.stderr) == ("started", "")
    assert alone == shared
    assert len(json.loads(alone)) == 2


def test_a_given_executor_gives_the_same_result_and_stays_open(simulate, blobs):
    reports = []
    with ThreadPoolExecutor(3) as executor:
        result = simulate(*blobs, executor=executor, progress=lambda *report: reports.append(report))
        assert executor.submit(int, "1").result() == 1
    assert np.array_equal(result["margin"].runs, simulate(*blobs)["margin"].runs)
    assert reports == [("Simulating", done, 4) for done in range(5)]


def test_an_interruption_ends_workers_that_are_in_mid_run(simulate, blobs, tmp_path, monkeypatch):
    monkeypatch.setenv("DREAMLABEL_CACHE", str(tmp_path))  # for the runs that it keeps

    def endless(view):
        while True:
            pass

    def interrupt(stage, done, total):
        if done == 8:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        simulate(*blobs, ["margin", endless], repeats=8, jobs=2, progress=interrupt)
    assert not active_children()


def test_a_killed_worker_is_one_message(simulate, blobs):
    with pytest.raises(DreamlabelError, match="fewer --jobs"):
        simulate(*blobs, [lambda view: os.kill(os.getpid(), 9)], jobs=2)


def test_workers_end_with_a_killed_simulation_even_where_it_stays_their_parent():
    code = """
import os, numpy, dreamlabel.lab
data, parent = (numpy.eye(20), ["a", "b"] * 10), os.getpid()
def fatal(view):
    if os.getppid() == parent:
        os.getppid = lambda: parent  # as on Windows
        os.kill(parent, 9)
    return view.beliefs.entropy
dreamlabel.lab.simulate(data, data, fatal, budget=7, repeats=1, jobs=2)
"""
    # The workers share its output, which therefore ends only when they do.
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=120).returncode == -9


def test_a_worker_that_grows_large_is_not_taken_for_a_leak(simulate, blobs, tmp_path):
    def greedy(view):
        if (own := tmp_path / str(os.getpid())).exists() and not hasattr(sys, "ballast"):
            sys.ballast = np.ones(45_000_000)  # in its second run, since loky measures from the first
            time.sleep(1.1)  # and looks once a second
        own.touch()
        return view.beliefs.entropy

    simulate(*blobs, [greedy], budget=11, initial=10, repeats=5, jobs=2)
    assert 0 < len(list(tmp_path.iterdir())) <= 2


def test_an_encoder_goes_to_a_worker_with_its_phrases_and_without_its_model():
    model, phrases = load_encoder("offline", by_word=False), [Passage("good"), Passage("bad")]
    vectors = (portable := PortableEncoder(model)).encode(phrases)
    sent = ForkingPickler.dumps(portable)
    assert type(model).__name__.encode() not in bytes(sent)
    assert np.array_equal(
        cached(ForkingPickler.loads(sent)).encode(phrases[::-1]).values, vectors.values[::-1]
    )
