import json
import time
from contextlib import ExitStack
from importlib.resources import files
from itertools import count
from uuid import uuid4

import pytest

from dreamlabel import Project
from dreamlabel.loop.decider import Decider
from dreamlabel.serving.service import Service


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


class Person:
    """An annotator at the page, who waits for nobody."""

    def __init__(self, service, name):
        self.service, self.name = service, name

    def __getattr__(self, action):
        def act(*arguments, **options):
            with self.service.session(self.name) as session:
                return getattr(session, action)(*arguments, **options)

        return act

    @property
    def card(self):
        return self.screen().question

    def say(self, value, card=None, request=None, seconds=1):
        card = card or self.card
        how = {"seconds": seconds, "request": request or uuid4().hex, "chosen_by": card.chosen_by}
        return self.answer(card.id, value, ranges=card.ranges, seen=card.seen, **how)


@pytest.fixture
def seat():
    """People at one project's service. Unless a trainer is wanted, it is stopped at once."""
    with ExitStack() as stack:

        def seated(project, *names, trainer=False):
            service = stack.enter_context(Service(project))
            if not trainer:
                service.trainer.process.kill()
            people = [Person(service, name) for name in names or ["owner"]]
            return people if names else people[0]

        yield seated


@pytest.fixture(scope="session")
def until():
    def wait(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, "the trainer never got there"
            time.sleep(0.02)

    return wait


@pytest.fixture
def calibrating(monkeypatch):
    """A list that is not empty during the fits that calibrate a confidence. Those hold answers out."""
    inside, held_out = [], Decider.held_out.func

    def watched(decider):
        inside.append(decider)
        try:
            return held_out(decider)
        finally:
            inside.pop()

    monkeypatch.setattr(Decider.held_out, "func", watched)
    return inside
