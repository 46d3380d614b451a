import subprocess
import sys

import pytest
import tiny_models

from dreamlabel.core.items import Passage
from dreamlabel.core.words import split_words


@pytest.fixture(scope="session")
def roberta(tmp_path_factory):
    return tiny_models.roberta(tmp_path_factory.mktemp("roberta"))


@pytest.fixture(scope="session")
def modernbert(tmp_path_factory):
    return tiny_models.modernbert(tmp_path_factory.mktemp("modernbert"))


@pytest.fixture
def float32(monkeypatch):
    monkeypatch.setenv("DREAMLABEL_PRECISION", "float32")


@pytest.fixture
def passages():
    return lambda *texts: [Passage(text, split_words(text)) for text in texts]


@pytest.fixture
def python():
    """Run code in a new process, which must succeed."""

    def run(code, *arguments, env=None):
        command = [sys.executable, "-c", code, *map(str, arguments)]
        done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done

    return run
