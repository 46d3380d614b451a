import gzip

import numpy as np
import pytest
from safetensors.numpy import load_file
from sklearn.decomposition import PCA

from dreamlabel import DreamlabelError, Model
from dreamlabel.encoders import check_encoder_name, hub, load_encoder
from dreamlabel.encoders.cache import cached_arrays
from dreamlabel.encoders.piece_table import principal_components
from dreamlabel.loop.learner import Learner, engine_of

LINES = "good 1 0\nbad -1 0\nGood 0 1\ncafe\u0301 0 -1\n"


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "words.vec").write_text(LINES, "utf-8")
    return path


@pytest.fixture
def small_table(bert, monkeypatch):
    monkeypatch.setattr(hub, "find_commit", lambda name: "b" * 40)
    monkeypatch.setattr(hub, "download", lambda name, commit, recipe: bert)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", LINES.encode()),
        ("fasttext.vec", ("4 2\n" + LINES.replace("\n", " \n")).encode()),
        ("windows.txt", ("4 2\n" + LINES + "\n").replace("\n", "\r\n").encode("utf-8-sig")),
        ("tabs.vec.gz", gzip.compress(LINES.replace(" ", "\t").encode(), mtime=0)),
        ("phrases.txt", (LINES + "not so\u00a0bad 1 0\ngood 0 1\n").encode()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_word_gets_its_first_row_or_that_of_its_lower_case_or_zeros(name, content, tmp_path, passages):
    (path := tmp_path / name).write_bytes(content)
    for _ in "parsed", "cached":
        vectors = load_encoder(str(path), by_word=True).encode(passages("good Good BAD caf\u00e9 new"))
        assert vectors.values.tolist() == [[1, 0], [0, 1], [-1, 0], [0, -1], [0, 0]]


def test_a_document_is_the_mean_of_its_words(file, passages):
    vectors = load_encoder(str(file), by_word=False).encode(passages("good Good", "", "bad"))
    assert vectors.values.tolist() == [[0.5, 0.5], [0, 0], [-1, 0]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no word vector here"),
        (b"text,label\nhello,a\n", "line 1: no word vector here"),
        (b"0 2\n", "no words"),
        (b"3 2\na 1 0\n", "promises 3 words, but there are 1"),
        (b"a 1 0\nb 1\n", "line 2: expected a word and 2 numbers, but found 1"),
        (b"a 1 0\nb 1 2 3\n", "line 2: expected a word and 2 numbers, but found 3"),
        (b"a 1 0\nb 1 0,5\n", "line 2: '0,5' is not a number"),
        (b"a 1 0\nb nan 1e99\n", "line 2: holds NaN or infinity"),
        (b"1 2\na \x00\x00\x80\xbf\x00\x00\x80\x3f\n", "line 2: not UTF-8"),
        (b"999999999999 300\na 1\n", "over the limit"),
    ],
)
def test_a_file_that_is_not_word_vectors_is_refused_by_place(content, message, file):
    file.write_bytes(content)
    with pytest.raises(DreamlabelError, match=rf"words\.vec.*{message}"):
        check_encoder_name(file)


def test_a_saved_model_has_its_own_copy_of_the_file_and_notices_a_change_in_it(file, tmp_path):
    learner = Learner(["good good", "bad bad"] * 5, ["yes", "no"], student="cnn", encoder=file)
    for index in range(10):
        learner.tell(index, learner.labels[index % 2])
    learner.model().save(folder := tmp_path / "model")
    file.write_text(LINES.replace("-1 0", "1 1"), "utf-8")
    assert Model.load(folder).predict(["BAD bad", "GOOD good"]) == ["no", "yes"]
    file.replace(next(folder.rglob(file.name)))
    with pytest.raises(DreamlabelError, match="have changed"):
        Model.load(folder)


def test_the_reduction_agrees_with_scikit_learn(rng):
    table = rng.normal(size=(9000, 6)) @ rng.normal(size=(6, 6)) + 3
    found, expected = principal_components(table, 3), PCA(3).fit_transform(table)
    np.testing.assert_allclose(found * np.sign(found[0] * expected[0]), expected, atol=1e-8)


def test_a_default_word_vector_is_the_mean_of_its_reduced_pieces(small_table, bert, passages):
    from tokenizers import Tokenizer

    table = principal_components(
        load_file(bert / "model.safetensors")["embeddings.word_embeddings.weight"], 5
    )
    table /= np.sqrt(np.square(table).sum(axis=1).mean())
    place = Tokenizer.from_file(str(bert / "tokenizer.json")).token_to_id
    expected = [table[[place("B"), place("##o")]].mean(axis=0), table[place("[UNK]")]]
    vectors = load_encoder("word-vectors:5", by_word=True).encode(passages("Bo 😀"))
    np.testing.assert_allclose(vectors.values, expected, atol=2e-3)


@pytest.mark.parametrize(("task", "student"), [("classify", "cnn"), ("tags", "feature-crf")])
def test_the_papers_students_default_to_the_table_and_reload_it(task, student, small_table, tmp_path):
    learner = Learner(["a", "b"], ["x", "y"], task=task, student=student)
    for index, label in enumerate("xy"):
        learner.tell(index, [label] if task == "tags" else label)
    learner.model().save(tmp_path)
    assert engine_of(learner).pool.encoder.name == "word-vectors"
    found, expected = (each.predict_proba(["a", "b c"]) for each in (Model.load(tmp_path), learner))
    np.testing.assert_allclose(np.concatenate(found), np.concatenate(expected), atol=1e-6)


def test_the_width_is_part_of_the_name():
    names = [check_encoder_name(name) for name in ("Word-Vectors", "word-vectors:40", "word-vectors:200")]
    assert names == ["word-vectors", "word-vectors", "word-vectors:200"]
    for width in "", "0", "769", "wide":
        with pytest.raises(DreamlabelError, match="width from 1 to 768"):
            check_encoder_name(f"word-vectors:{width}")


def test_a_table_is_made_once_and_again_if_its_file_is_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("DREAMLABEL_CACHE", str(tmp_path))

    def table(value):
        return cached_arrays("key", lambda: {"table": np.array([value])})["table"].item()

    assert [table(1), table(2)] == [1, 1]
    [path] = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[:-1] + b"\x07")
    assert [table(3), table(4)] == [3, 3]
