import json
from importlib.resources import files

import numpy as np
import pytest

from dreamlabel.loop.learner import Learner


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

    def teach(task, student=None, count=40):
        labels, texts, answers = examples[task]
        learner = Learner(texts, labels, task=task, student=student, encoder="offline", strategy="margin")
        for index in range(count):
            learner.tell(index, answers[index])
        return learner

    return teach


@pytest.fixture
def regimes(rng):
    """40 sequences of a state that changes over time, in every form, and their tags."""
    forms, tags = {"vectors": [], "timed": [], "symbols": [], "features": []}, []
    for length in rng.integers(1, 10, 40):
        gaps = rng.choice([0.1, 5.0], length)
        states = np.cumsum(rng.random(length) < (1 - np.exp(-gaps)) / 2) % 2
        vectors, symbols = rng.normal(size=(length, 3)) + 3 * states[:, None], rng.integers(0, 3, length)
        forms["vectors"].append(vectors)
        forms["timed"].append((vectors, np.cumsum(gaps)))
        forms["symbols"].append(symbols + 10**12 * states)
        forms["features"].append([{"s": str(s + 3 * y)} for s, y in zip(symbols, states, strict=True)])
        tags.append(["ab"[state] for state in states])
    return forms, tags
