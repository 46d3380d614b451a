"""The user's own function as the encoder."""

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import HashingVectorizer, TfidfVectorizer

from dreamlabel import DreamlabelError, Learner, Model, Project, lab
from dreamlabel.encoders import load_encoder
from dreamlabel.scenarios import ClassSelection, StreamLearner


def letters(texts):
    return HashingVectorizer(analyzer="char", ngram_range=(1, 3), n_features=96).transform(texts).toarray()


def letters_by_word(sentences):
    return [[[*letters([word])[0], word.istitle()] for word in words] for words in sentences]


FUNCTIONS = {"classify": letters, "multilabel": letters, "spans": letters_by_word, "tags": letters_by_word}


@pytest.fixture
def teach(examples):
    def teach(task, function, count=10):
        labels, texts, answers = examples[task]
        learner = Learner(texts[: count + 2], labels, task=task, encoder=function)
        for index in range(count):
            learner.tell(index, answers[index])
        return learner

    return teach


@pytest.mark.parametrize("task", FUNCTIONS)
def test_a_model_needs_its_function_again(task, teach, examples, tmp_path):
    function, (labels, texts, _) = FUNCTIONS[task], examples[task]
    learner = teach(task, function)
    assert sorted(learner.ask(2)) == [10, 11]
    learner.model().save(tmp_path)
    for opened in (
        Model.load(tmp_path, encoder=function),
        Learner(texts[20:22], labels, task=task, model=tmp_path, encoder=function),
    ):
        found, expected = (np.vstack(each.predict_proba(texts[:3])) for each in (opened, learner))
        assert found == pytest.approx(expected, abs=1e-4)
    for refused in lambda: Model.load(tmp_path), lambda: Learner(texts, labels, task=task, model=tmp_path):
        with pytest.raises(DreamlabelError, match=r"a function as its encoder.*encoder="):
            refused()


def test_another_function_is_refused_but_rounding_is_not(teach, tmp_path):
    (model := teach("classify", letters).model()).save(tmp_path)
    assert Model.load(tmp_path, encoder=lambda texts: letters(texts).round(3)).labels == model.labels
    for other in (
        lambda texts: letters(texts)[:, ::-1],
        lambda texts: np.pad(letters(texts), [(0, 0), (0, 1)]),
    ):
        with pytest.raises(DreamlabelError, match="other vectors"):
            Model.load(tmp_path, encoder=other)


def test_a_vectoriser_with_another_vocabulary_is_refused(teach, examples, tmp_path):
    texts = examples["classify"][1]
    first, second = (TfidfVectorizer(max_features=40).fit(own).transform for own in (texts[:30], texts[30:]))
    teach("classify", first).model().save(tmp_path)
    with pytest.raises(DreamlabelError, match="other vectors"):
        Model.load(tmp_path, encoder=second)


def test_a_function_cannot_stand_in_for_a_named_encoder(taught, examples, tmp_path):
    (model := taught("classify", count=10).model()).save(tmp_path)
    with pytest.raises(DreamlabelError, match="reads only offline"):
        Model.load(tmp_path, encoder=letters)
    with pytest.raises(DreamlabelError, match="reads the encoder offline"):
        Learner(examples["classify"][1], model.labels, model=model, encoder=letters)


def test_a_project_cannot_store_a_function(teach, tmp_path):
    with pytest.raises(DreamlabelError, match="not be stored"):
        Project.create(tmp_path / "p", labels=["a", "b"], encoder=letters)
    with pytest.raises(DreamlabelError, match="function"):
        Project.create(tmp_path / "p", model=teach("classify", letters).model())
    assert not (tmp_path / "p").exists()


@pytest.mark.parametrize(
    "wrap",
    [np.ndarray.tolist, iter, pd.DataFrame, csr_array, lambda rows: torch.tensor(rows).requires_grad_()],
)
def test_rows_may_come_in_any_container(wrap, passages):
    found = load_encoder(lambda texts: wrap(letters(texts)), by_word=False).encode(passages("a", "long one"))
    assert found.values == pytest.approx(letters(["a", "long one"]), abs=1e-3)


def test_a_text_without_words_needs_no_row(passages):
    found = load_encoder(letters_by_word, by_word=True).encode(passages("", "Ana left"))
    assert found.lengths.tolist() == [0, 2] and found.values[:, -1].tolist() == [1, 0]


@pytest.mark.parametrize(
    ("by_word", "function", "message"),
    [
        (False, lambda texts: None, "a row for each text, not None"),
        (False, lambda texts: texts, "a row for each text"),
        (False, lambda texts: [len(text) for text in texts], "a row for each text"),
        (False, lambda texts: [[] for _ in texts], "a row for each text"),
        (False, lambda texts: np.ones((7, 2)), "a row for each text"),
        (False, lambda texts: [np.ones(len(text)) for text in texts], "all with"),
        (False, lambda texts: np.full((len(texts), 2), np.nan), "missing, or too large"),
        (False, lambda texts: np.full((len(texts), 2), 1e6), "missing, or too large"),
        (True, lambda lists: np.ones((len(lists), 4)), "a row for each word"),
        (True, lambda lists: np.ones((len(lists), 512, 4)), "a row for each word"),
    ],
)
def test_a_wrong_result_is_refused(by_word, function, message, passages):
    with pytest.raises(DreamlabelError, match=message):
        load_encoder(function, by_word=by_word).encode(passages("a b", "c"))


def test_the_functions_own_error_reaches_its_author():
    with pytest.raises(ZeroDivisionError):
        Learner(["a", "b"], ["x", "y"], encoder=lambda texts: 1 / 0)


def test_the_scenarios_take_a_function(examples):
    labels, texts, answers = examples["classify"]
    stream = StreamLearner(texts[30:], labels, encoder=letters)
    for text, answer in zip(texts[:30], answers, strict=False):
        stream.tell(text, answer)
    for taught in stream, ClassSelection(texts[:30], answers[:30], encoder=letters):
        assert np.mean(np.array(taught.predict(texts[:30])) == answers[:30]) > 0.8


def test_a_simulation_compares_a_function_with_a_name(examples):
    _, texts, answers = examples["classify"]
    data = (texts[:30], answers[:30]), (texts[30:], answers[30:])
    both, alone = (
        lab.simulate(*data, "margin", encoder=encoder, budget=8, repeats=1, jobs=1)
        for encoder in (["offline", letters], letters)
    )
    assert np.array_equal(both["margin (letters)"].runs, alone["margin"].runs)
    assert both["margin (letters)"].picks != both["margin (offline)"].picks
