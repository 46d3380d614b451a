import json

import numpy as np
import pytest

from dreamlabel import lab

NAMES = {"PER": ["Ana", "Bo Li", "Carl", "Dina Ruiz"], "LOC": ["Oslo", "New York", "Lima", "Cape Town"]}
PLAIN = ["saw", "the", "old", "road", "to", "and", "left", "near", "with", "then", "met", "a", "friend"]


@pytest.fixture
def simulate():
    """`lab.simulate`, small and in this process."""

    def small(train, test, strategies="random,margin", **settings):
        return lab.simulate(train, test, strategies, **{"budget": 15, "repeats": 2, "jobs": 1} | settings)

    return small


@pytest.fixture
def blobs(rng):
    """A pool and a test set of vectors, in three classes that overlap."""

    def draw(count):
        classes = rng.integers(3, size=count)
        return 1.5 * np.eye(5)[classes] + rng.normal(size=(count, 5)), ["abc"[each] for each in classes]

    return draw(60), draw(80)


@pytest.fixture
def sentences(rng):
    """A pool and a test set of rows with entities."""

    def row(number):
        text, spans = f"{number}", []
        for _ in range(rng.integers(3, 12)):
            label = str(rng.choice(["PER", "LOC", ""], p=[0.15, 0.15, 0.7]))
            words = str(rng.choice(NAMES.get(label, PLAIN)))
            if label:
                spans.append({"start": len(text) + 1, "end": len(text) + 1 + len(words), "label": label})
            text += f" {words}"
        return {"text": text, "spans": spans}

    rows = [row(number) for number in range(70)]
    return rows[:40], rows[40:]


@pytest.fixture
def jsonl(tmp_path):
    def write(name, rows):
        (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
        return tmp_path / name

    return write
