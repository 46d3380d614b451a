import numpy as np
import pytest

from dreamlabel.core.items import Passage
from dreamlabel.core.words import split_words
from dreamlabel.loop.learner import Learner, engine_of
from dreamlabel.students.word_features import word_features


def named_features(words, at):
    word = words[at]
    found = {("lower", word.lower()), ("last 2", word[-2:]), ("last 3", word[-3:])}
    found |= {(0, test) for test in (str.isupper, str.istitle, str.isdigit) if test(word)}
    for step in -1, 1:
        if not 0 <= at + step < len(words):
            found.add((step, "edge"))
            continue
        other = words[at + step]
        found |= {(step, "lower", other.lower())}
        found |= {(step, test) for test in (str.isupper, str.istitle) if test(other)}
    return found


def test_two_words_share_as_many_columns_as_named_features():
    texts = ["Ana left the UN in 1990", "UN", "the Nana left 90 men", "A ana"]
    matrix = word_features([Passage(text, split_words(text)) for text in texts])
    named = [named_features(words, at) for words in map(str.split, texts) for at in range(len(words))]
    assert (matrix @ matrix.T).toarray().tolist() == [[len(one & other) for other in named] for one in named]


def test_the_tagger_finds_a_new_name_by_its_capital_and_neighbours():
    texts = [f"we met {name} today" for name in ("Ana", "Bo", "Cyd", "them", "nobody")]
    learner = Learner(texts, ["PER"], task="spans", student="feature-crf", encoder="offline")
    for index, text in enumerate(texts):
        learner.tell(index, [(7, len(text) - 6, "PER")] * text[7].isupper())
    assert learner.predict(["we met Xiu today", "we met us today"]) == [[(7, 10, "PER")], []]


@pytest.mark.parametrize(("task", "student"), [("classify", "cnn"), ("spans", "feature-crf")])
def test_the_papers_students_see_the_same_vectors_in_every_pool(task, student, examples):
    labels, texts, _ = examples[task]
    small, large = (
        Learner(texts[:n], labels, task=task, student=student, encoder="offline") for n in (2, 40)
    )
    small.add(texts[2:9])
    rows = engine_of(small).pool.vectors.values
    assert rows.any() and np.array_equal(rows, engine_of(large).pool.vectors.values[: len(rows)])
