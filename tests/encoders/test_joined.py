import shutil

import numpy as np
import pytest

from dreamlabel import DreamlabelError, Learner, Project
from dreamlabel.encoders import cached, check_encoder_name, load_encoder
from dreamlabel.encoders.pretrained import PretrainedEncoder
from dreamlabel.encoders.shapes import SHAPE_FLAGS


@pytest.fixture
def given(passages):
    return passages("Ana left Oslo", "ok", "the parcel is late, again")


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DREAMLABEL_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def vector_file(tmp_path):
    (tmp_path / "vectors.txt").write_text("Ana 1 0 2\nok 0 1 1\nlate 1 1 0\n")
    return tmp_path / "vectors.txt"


@pytest.mark.parametrize("by_word", [False, True])
def test_each_part_has_its_columns_and_the_flags_come_once(by_word, bert, vector_file, given):
    names = [str(vector_file), str(bert), "words"]
    static, network, words = (load_encoder(name, by_word=by_word).encode(given).values for name in names)
    encoder = load_encoder("+".join(names), by_word=by_word)
    assert np.array_equal(encoder.encode(given).values, np.hstack([static, network[:, :16], words]))
    assert encoder.flags == SHAPE_FLAGS * by_word
    again = load_encoder(encoder.name, by_word=by_word, revision=encoder.revision)
    assert np.array_equal(again.encode(given).values, encoder.encode(given).values)


def test_each_part_is_stored_by_its_full_name(own_bert, monkeypatch):
    monkeypatch.chdir(own_bert.parent)
    assert check_encoder_name("e5-small-v2+Words+model") == f"intfloat/e5-small-v2+words+{own_bert.resolve()}"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("words+", "neither an existing folder"),
        ("+words", "neither an existing folder"),
        ("words + offline", "neither an existing folder"),
        ("words+./gone", "no folder or file"),
        ("e5-small-v2+intfloat/e5-small-v2", "names a part twice"),
    ],
)
def test_a_wrong_part_is_refused(name, message):
    with pytest.raises(DreamlabelError, match=message):
        check_encoder_name(name)


def test_a_path_with_a_plus_is_one_encoder_and_cannot_be_joined(bert, tmp_path, given, monkeypatch):
    folder = shutil.copytree(bert, tmp_path / "c++" / "model")
    first = load_encoder(str(folder), by_word=False)
    assert load_encoder(first.name, by_word=False, revision=first.revision).encode(given).values.shape == (
        3,
        16,
    )
    monkeypatch.chdir(folder.parent)
    with pytest.raises(DreamlabelError, match="cannot be joined"):
        check_encoder_name("model+words")


def test_a_changed_part_is_refused(own_bert):
    encoder = load_encoder(f"words+{own_bert}", by_word=False)
    (own_bert / "modules.json").write_text("[]")
    with pytest.raises(DreamlabelError, match="have changed"):
        load_encoder(encoder.name, by_word=False, revision=encoder.revision)


@pytest.mark.parametrize("task", ["classify", "spans"])
def test_encoding_ahead_caches_each_network_for_any_company(
    task, bert, roberta, given, cache, tmp_path, monkeypatch
):
    with Project.create(tmp_path / "p", task, ["a", "b"], encoder=f"{bert}+words+{roberta}") as project:
        project.add([passage.text for passage in given])
        assert project.encode() == 3
    assert len(list(cache.iterdir())) == 2
    other = load_encoder(f"{roberta}+{bert}", by_word=task == "spans")
    expected = other.encode(given).values
    monkeypatch.delattr(PretrainedEncoder, "encode")
    assert np.array_equal(cached(other).encode(given).values, expected)


def test_own_words_are_whole_words_and_their_pairs(passages):
    encoder = load_encoder("words", by_word=False)
    texts = "dog bites man", "DOG bites man", "man bites dog", "dogs biter mane"
    text, *others = encoder.encode(passages(*texts)).values.astype(float)
    same, reordered, like = np.array(others) @ text
    assert same == pytest.approx(1, abs=1e-3) and 0.8 < reordered < 0.95 and like == 0


@pytest.mark.parametrize("task", ["classify", "multilabel", "spans", "tags"])
def test_a_joined_model_learns_and_is_a_warm_start(task, bert, examples, tmp_path):
    (labels, texts, answers), name = examples[task], f"{bert}+offline"
    learner = Learner(texts[:12], labels, task=task, encoder=name, strategy="margin")
    for index in range(12):
        learner.tell(index, answers[index])
    learner.model().save(tmp_path)
    warm = Learner(texts[12:15], labels, task=task, model=tmp_path, encoder=name, strategy="margin")
    found, expected = (np.vstack(each.predict_proba(texts[:5])) for each in (warm, learner))
    assert found == pytest.approx(expected, abs=1e-4) and np.ptp(expected, axis=0).max() > 0.5


def test_a_student_that_needs_one_vector_for_a_word_refuses_a_joined_encoder(vector_file):
    with pytest.raises(DreamlabelError, match="word vectors"):
        Learner(["ok", "late"], ["a", "b"], student="cnn", encoder=f"{vector_file}+words")
