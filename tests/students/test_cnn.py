from dataclasses import replace

import numpy as np
import pytest

from dreamlabel import DreamlabelError
from dreamlabel.core.ragged import Ragged
from dreamlabel.core.tasks import get_task
from dreamlabel.encoders.static import WORDS, Words
from dreamlabel.loop.learner import Learner, engine_of
from dreamlabel.students import cnn, convolution
from dreamlabel.students.base import Represents, Syllabus


def documents(table, rows):
    texts = np.array([Words(table, np.array(own)) for own in rows], object)
    return Ragged.from_rows(np.zeros((len(rows), 1))).carrying({WORDS: texts})


def untrained(width):
    return cnn.CNN.untrained(Syllabus(get_task("classify"), "ab", 1, word_width=width))


def test_h_is_the_mean_over_a_texts_own_windows_whatever_lies_beside_it(rng, monkeypatch):
    monkeypatch.setattr(cnn, "BATCH_WORDS", 12)
    table, student = rng.normal(size=(9, 4)).astype(np.float32), untrained(4)
    student = replace(student, filters=rng.normal(size=student.filters.shape).astype(np.float32))
    rows = [rng.integers(0, 9, length) for length in (1, 30, 2, 3, 7, 1)]
    found = student.represent(documents(table, rows))
    assert isinstance(student, Represents) and found.shape == (6, 50)
    for own, hidden in zip(rows, found, strict=True):
        padded = np.pad(table[own], [(1, 1), (0, 0)])
        windows = np.array([[*padded[at : at + 3].ravel(), 1] for at in range(len(own))])
        np.testing.assert_allclose(hidden, np.maximum(windows @ student.filters, 0).mean(axis=0), atol=1e-5)


@pytest.mark.parametrize("is_multilabel", [False, True])
def test_the_gradient_matches_finite_differences(is_multilabel, rng):
    words = Ragged.stack([np.pad(rng.normal(size=(length, 2)), [(0, 1), (0, 0)]) for length in (1, 4, 3)])
    layers, level = [rng.normal(size=(7, 5)), rng.normal(size=(5, 3))], rng.normal(size=3)
    given = level, words, np.eye(3, dtype=bool), is_multilabel
    _, slopes = convolution.loss_and_slopes(layers, *given)
    for layer, slope in zip(layers, slopes, strict=True):
        assert slope.any()
        for place in np.ndindex(layer.shape):
            losses = []
            for step in 1e-6, -2e-6:
                layer[place] += step
                losses.append(convolution.loss_and_slopes(layers, *given)[0])
            layer[place] += 1e-6
            assert slope[place] == pytest.approx((losses[0] - losses[1]) / 2e-6, abs=1e-6)


def test_it_learns_word_order_which_a_mean_of_vectors_cannot_see(rng):
    classes = np.arange(120) % 2
    rows = [[*rng.integers(2, 8, 2), first, 1 - first, *rng.integers(2, 8, 2)] for first in classes]
    vectors, targets = documents(np.eye(8, dtype=np.float32), rows), Ragged.from_rows(np.eye(2)[classes] > 0)
    student = untrained(8)
    for count in range(1, 61):
        student = student.fit(vectors.take(np.arange(count)), targets.take(np.arange(count)), steps=2)
    assert (student.believe(vectors).best.values[60:] == classes[60:]).mean() > 0.95


@pytest.mark.parametrize("task", ["classify", "multilabel"])
def test_fitting_is_repeatable_and_leaves_the_old_student_alone(task, taught):
    learner = taught(task, "cnn", 20)
    student, vectors = (
        engine_of(learner).fitter.student(),
        engine_of(learner).pool.vectors.take(np.arange(20)),
    )
    targets = learner._fitter.lessons_of(range(20))[1]
    before = {name: tensor.copy() for name, tensor in student.tensors().items()}
    first, second = (student.fit(vectors, targets, steps=1).tensors() for _ in range(2))
    for name, tensor in before.items():
        assert np.array_equal(student.tensors()[name], tensor) and np.array_equal(first[name], second[name])
        assert not np.array_equal(first[name], tensor)


def test_an_encoder_without_word_vectors_is_refused_before_it_is_fetched():
    with pytest.raises(DreamlabelError, match=r"cnn reads word vectors.*someone/model"):
        Learner(["a", "b"], ["a", "b"], student="cnn", encoder="someone/model")
