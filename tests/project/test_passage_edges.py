"""Answers that do not end where passages do: those of format 1, and marks that cross an edge."""

import random
import textwrap

import pytest

from dreamlabel import Project
from dreamlabel.core.items import Item
from dreamlabel.core.ranges import contains
from dreamlabel.core.words import split_passages, split_words

NAME = "Kenny Dalglish"


def report(rng):
    def sentence():
        words = rng.choices(["the", "old", "coach", "spoke", "of", "rain", NAME], k=rng.randint(5, 45))
        return f"Then {' '.join(words)} again."

    return textwrap.fill(" ".join(sentence() for _ in range(14)), rng.randint(40, 90))


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "p", "spans", ["PER"], encoder="offline", strategy="random") as project:
        yield project


def answer_the_rest(project):
    """The ranges that were asked."""
    asked = []
    while questions := project.ask(1):
        [question] = questions
        project.answer(question.id, [], question.ranges)
        asked += question.ranges
    return sorted(asked)


@pytest.mark.parametrize("seed", range(6))
def test_exactly_the_words_that_old_passages_left_are_asked(project, seed):
    text = report(rng := random.Random(seed))
    project.add([{"id": "a", "text": text}])
    old = [(part.start, part.end) for part in split_passages(Item(text), old=True)]
    assert old != [(part.start, part.end) for part in split_passages(Item(text))]
    skipped, *answered = rng.sample(old, rng.randint(2, len(old) - 1))
    marks = sorted((start, start + 2, "PER") for start, _ in answered)
    project.skip("a", [skipped])
    for start, end in answered:
        project.answer("a", [(start, start + 2, "PER")], [(start, end)])

    asked, dealt = answer_the_rest(project), sorted([skipped, *answered])
    assert all(contains(asked, *word) != contains(dealt, *word) for word in split_words(text))
    assert project.answers()["a"].value == marks


def test_a_question_about_a_passage_s_first_words_closes_it(project):
    text = report(random.Random(0))
    project.add([{"id": "a", "text": text}])
    first, second, *others = [(part.start, part.end) for part in split_passages(Item(text))]
    project.answer("a", [], [first])
    project.answer("a", [], [(second[0], second[0] + len("Then"))])
    assert answer_the_rest(project) == others


def test_a_name_stays_whole_when_either_of_its_lines_is_answered_again(project):
    text = "said Kenny\nDalglish today"
    project.add([{"id": "a", "text": text}])
    project.answer("a", [(5, 19, "PER")])
    project.answer("a", [(5, 10, "PER")], [(0, 10)])
    project.answer("a", [(11, 19, "PER")], [(11, 25)])
    assert project.answers()["a"].value == [(5, 19, "PER")]
    project.answer("a", [], [(11, 25)])
    assert project.answers()["a"].value == [(5, 10, "PER")]
