import json
from contextlib import ExitStack
from importlib.resources import files
from itertools import count

import pytest

from dreamlabel import Project


@pytest.fixture
def make(tmp_path):
    numbers = count()
    with ExitStack() as stack:

        def make_project(items, task="classify", labels=("spam", "ham"), **options):
            options = {"encoder": "offline", "strategy": "coverage"} | options
            project = Project.create(
                tmp_path / f"project{next(numbers)}", task=task, labels=labels, **options
            )
            stack.enter_context(project).add(items)
            return project

        yield make_project


def sample(name, key):
    rows = list(map(json.loads, (files("dreamlabel") / "samples" / name).read_text("utf-8").splitlines()))
    return [{"id": row["id"], "text": row["text"]} for row in rows], {row["id"]: row[key] for row in rows}


@pytest.fixture(scope="session")
def tickets():
    """Unlabelled items, and their labels by id."""
    return sample("tickets-train.jsonl", "label")


@pytest.fixture(scope="session")
def news():
    return sample("news-train.jsonl", "spans")
