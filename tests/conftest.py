import json
import os
import shutil
from importlib.resources import files

import numpy as np
import pytest
import tiny_models
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def skip_outside_ci(reason):
    if os.environ.get("CI"):
        pytest.fail(f"{reason}, and CI may not skip")
    pytest.skip(reason)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session", autouse=True)
def private_vector_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DREAMLABEL_CACHE", str(tmp_path_factory.mktemp("vectors")))
        yield


@pytest.fixture(scope="session")
def chromium_path():
    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    return found or skip_outside_ci("no Chromium on PATH")


@pytest.fixture(scope="session")
def hub():
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", "config.json")
    except Exception as error:
        skip_outside_ci(f"the model hub is out of reach ({type(error).__name__})")


@pytest.fixture(autouse=True)
def marked_requirements(request):
    for marker, fixture in ("hub", "hub"), ("browser", "chromium_path"):
        if request.node.get_closest_marker(marker):
            request.getfixturevalue(fixture)


@pytest.fixture(scope="session")
def bert(tmp_path_factory):
    return tiny_models.bert(tmp_path_factory.mktemp("bert"))


@pytest.fixture
def own_bert(bert, tmp_path):
    """A copy that the test may change."""
    return shutil.copytree(bert, tmp_path / "model")


def _sample(name):
    lines = (files("dreamlabel") / "samples" / name).read_text("utf-8").splitlines()
    return [json.loads(line) for line in lines]


@pytest.fixture(scope="session")
def examples():
    """For each task: labels, texts and their answers."""
    tickets, news = _sample("tickets-train.jsonl")[:60], _sample("news-train.jsonl")[:60]
    texts, topics = [row["text"] for row in tickets], [row["label"] for row in tickets]
    several = [[row["label"], *["question"] * ("?" in row["text"])] for row in tickets]
    entities = sorted({span["label"] for row in news for span in row["spans"]})
    tokens = [row["text"].split() for row in news]
    cases = [["upper" if word[0].isupper() else "lower" for word in words] for words in tokens]
    return {
        "classify": (sorted(set(topics), reverse=True), texts, topics),
        "multilabel": (["question", *sorted(set(topics))], texts, several),
        "spans": (entities, [row["text"] for row in news], [row["spans"] for row in news]),
        "tags": (["upper", "lower"], tokens, cases),
    }


@pytest.fixture(scope="session")
def taught(examples):
    """A learner on the task's texts that has been told the first `count` answers."""
    from dreamlabel import Learner

    def teach(task, student=None, count=40):
        labels, texts, answers = examples[task]
        learner = Learner(texts, labels, task=task, student=student, encoder="offline", strategy="margin")
        for index in range(count):
            learner.tell(index, answers[index])
        return learner

    return teach
